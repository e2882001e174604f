#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "list/sheet.h"
#include "list/show.h"
#include "machine/pmu.h"
#include "print/escape.h"

struct writer {
    struct sheet sheet;
    struct arena *arena;
    const struct list_request *request;
    bool shows_state;
};

/* Outside a terminal there is no heading, so each line has every column. */
static struct sheet_row row_for(const struct writer *writer, const struct section *section,
                                const struct entry *entry)
{
    const bool whole = !writer->sheet.width;
    return (struct sheet_row){
        .cells = {entry->name, whole ? section->pmu : NULL,
                  entry->code || !whole ? entry->code : "-",
                  whole || writer->shows_state ? entry_state_name(entry->state) : NULL},
        .text = entry->description,
        .faint = writer->shows_state && entry->verdict.reason};
}

/* That there is no PMU is said once, in a note. */
static const char *reason_to_show(const struct writer *writer, const struct entry *entry)
{
    const char *reason = entry->verdict.reason;
    const bool wanted =
        entry->state == STATE_REFUSED || (writer->request->detailed && !entry->native);
    return reason && wanted && !strstr(reason, no_core_pmu_reason) ? reason : NULL;
}

/* A pipe gets one line an entry unless more was asked for, so there these follow the text. */
static void add_remark(struct writer *writer, struct sheet_row *row, const char *label,
                       const char *text)
{
    if (writer->sheet.width || writer->request->detailed)
        sheet_detail(&writer->sheet, row, label, text);
    else if (text)
        row->text = arena_printf(writer->arena, "%s%s[%s: %s]", row->text, *row->text ? " " : "",
                                 label, text);
}

static void add_native_details(struct writer *writer, struct sheet_row *row, struct table *table,
                               struct native *event)
{
    struct arena *arena = writer->arena;
    native_detail(table, event);
    string_list alternates = {0};
    EACH (other, event->alternates)
        APPEND(arena, alternates,
               arena_printf(arena, "%s (%s)", (*other)->name, code_text(arena, (*other)->code)));
    sheet_detail(&writer->sheet, row, "counters", counters_text(arena, table, event->counters));
    sheet_detail(&writer->sheet, row, "alternates", list_join(arena, alternates, ", "));
    sheet_detail(&writer->sheet, row, "modifiers", native_modifiers_text(arena, event));
}

/* The tables' own numbers for unit masks are in no one format, so the whole encoding is shown. */
static const char *umask_code(struct arena *arena, struct table *table, struct native *event,
                              const struct umask *umask)
{
    struct native_code code;
    if (table_encode(table, event, umask->name, &code))
        return NULL;
    const char *config = code_text(arena, code.config[0]);
    return code.config[1] ? arena_printf(arena, "%s,%s", config, code_text(arena, code.config[1]))
                          : config;
}

static void add_umask(struct writer *writer, const struct section *section,
                      const struct entry *entry, const struct umask *umask)
{
    struct entry own = *entry;
    own.name = umask_name(writer->arena, entry->native, umask);
    own.code = umask_code(writer->arena, section->table, entry->native, umask);
    own.description = umask->is_default
                          ? arena_printf(writer->arena, "%s%s[default]", umask->description,
                                         *umask->description ? " " : "")
                          : umask->description;
    const struct sheet_row row = row_for(writer, section, &own);
    sheet_add(&writer->sheet, &row);
}

static void add_entry(struct writer *writer, const struct section *section,
                      const struct entry *entry)
{
    const bool detailed = writer->request->detailed;
    struct sheet_row row = row_for(writer, section, entry);
    add_remark(writer, &row, "formula", entry->formula);
    add_remark(writer, &row, "caveat", entry->caveat);
    add_remark(writer, &row, status_name(entry->verdict.status), reason_to_show(writer, entry));
    if (detailed) {
        sheet_detail(&writer->sheet, &row, "counts", list_join(writer->arena, entry->terms, ", "));
        sheet_detail(&writer->sheet, &row, "also called",
                     list_join(writer->arena, entry->aliases, ", "));
        sheet_detail(&writer->sheet, &row, "unit", entry->unit);
        sheet_detail(&writer->sheet, &row, "scale", entry->scale);
    }
    if (detailed && entry->native)
        add_native_details(writer, &row, section->table, entry->native);
    if (detailed || !entry->matched.count || entry->state == STATE_REFUSED)
        sheet_add(&writer->sheet, &row);

    EACH (umask, entry->matched)
        add_umask(writer, section, entry, *umask);
    if (detailed && entry->native && !entry->matched.count)
        EACH (umask, entry->native->umasks)
            add_umask(writer, section, entry, umask);
}

/* The events of a table share their modifiers, so those are explained once, after them. */
static void write_modifiers(struct writer *writer, const struct section *section)
{
    string_list seen = {0};
    EACH (entry, section->entries) {
        EACH (modifier, entry->native->modifiers) {
            if (!*modifier->description || !list_add_once(writer->arena, &seen, modifier->name))
                continue;
            const char *name =
                arena_printf(writer->arena, ":%s%s", modifier->name, modifier->is_flag ? "" : "=N");
            sheet_add(&writer->sheet,
                      &(struct sheet_row){.cells = {name}, .text = modifier->description});
        }
    }
    sheet_write(&writer->sheet, arena_printf(writer->arena, "Modifiers of %s", section->pmu));
}

static const char *heading(struct arena *arena, const struct section *section)
{
    size_t count = 0;
    EACH (entry, section->entries)
        count += entry->matched.count ? entry->matched.count : 1;
    const char *boxes =
        section->boxes.count > 1 ? arena_printf(arena, " on %zu boxes", section->boxes.count) : "";
    const bool compact = section->table && section->table->is_compact;
    return arena_printf(arena, "%s (%zu%s%s)", section->title, count, boxes,
                        compact ? "; this catalog has no descriptions" : "");
}

void show_text(const struct answer *answer, const struct listing *listing)
{
    struct writer writer = {.sheet = {.page = answer->page, .width = answer->width},
                            .arena = answer->page->arena,
                            .request = answer->request,
                            .shows_state = listing->states_differ};
    EACH (section, listing->sections) {
        EACH (entry, section->entries)
            add_entry(&writer, section, entry);
        sheet_write(&writer.sheet, heading(writer.arena, section));
        if (section->table && answer->request->detailed)
            write_modifiers(&writer, section);
    }
}

void show_name_list(const struct page *page, string_list names)
{
    SORT(names, list_order);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0)
            page_printf(page, "%s\n", escape(page->arena, names.items[i], ESCAPE_CONTROLS));
}

void show_names(const struct answer *answer, const struct listing *listing)
{
    struct arena *arena = answer->page->arena;
    string_list names = {0};
    EACH (section, listing->sections) {
        EACH (entry, section->entries) {
            if (answer->request->check && entry->state != STATE_OPENABLE)
                continue;
            EACH (umask, entry->matched)
                APPEND(arena, names, umask_name(arena, entry->native, *umask));
            if (entry->matched.count)
                continue;
            APPEND(arena, names, entry->name);
            EACH (alias, entry->aliases)
                APPEND(arena, names, *alias);
            if (entry->native && native_detail(section->table, entry->native))
                EACH (umask, entry->native->umasks)
                    APPEND(arena, names, umask_name(arena, entry->native, umask));
        }
    }
    show_name_list(answer->page, names);
}
