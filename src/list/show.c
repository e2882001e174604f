#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "list/print.h"
#include "list/show.h"
#include "machine/pmu.h"
#include "print/escape.h"

struct text_listing {
    struct sheet sheet;
    struct arena *arena;
    const struct list_request *request;
    bool shows_state;
};

/* Outside a terminal there is no heading, so each line has every column. */
static struct sheet_row row_for(const struct text_listing *listing, const struct section *section,
                                const struct entry *entry)
{
    const bool whole = !listing->sheet.width;
    return (struct sheet_row){
        .cells = {entry->name, whole ? section->pmu : NULL,
                  entry->code || !whole ? entry->code : "-",
                  whole || listing->shows_state ? entry_state_name(entry->state) : NULL},
        .text = entry->description,
        .faint = listing->shows_state && entry->status.reason};
}

/* That there is no PMU is said once, in a note. */
static const char *reason_to_show(const struct text_listing *listing, const struct entry *entry)
{
    const char *reason = entry->status.reason;
    const bool wanted =
        entry->state == STATE_REFUSED || (listing->request->detailed && !entry->pmu_event);
    return wanted && entry->status.cause != CAUSE_NO_CORE_PMU ? reason : NULL;
}

/* A pipe gets one line an entry unless more was asked for, so there these follow the text. */
static void add_remark(struct text_listing *listing, struct sheet_row *row, const char *label,
                       const char *text)
{
    if (listing->sheet.width || listing->request->detailed)
        sheet_detail(&listing->sheet, row, label, text);
    else if (text)
        row->text = arena_printf(listing->arena, "%s%s[%s: %s]", row->text, *row->text ? " " : "",
                                 label, text);
}

static void add_native_details(struct text_listing *listing, struct sheet_row *row,
                               struct event_table *table, struct pmu_event *event)
{
    struct arena *arena = listing->arena;
    pmu_event_load_details(table, event);
    string_list alternates = {0};
    EACH (other, event->alternates)
        APPEND(arena, alternates,
               arena_printf(arena, "%s (%s)", (*other)->name, code_text(arena, (*other)->code)));
    sheet_detail(&listing->sheet, row, "counters", counters_text(arena, table, event->counters));
    sheet_detail(&listing->sheet, row, "alternates", list_join(arena, alternates, ", "));
    sheet_detail(&listing->sheet, row, "modifiers", pmu_event_modifiers_text(arena, event));
}

/* The tables' own numbers for unit masks are in no one format, so the whole encoding is shown. */
static const char *umask_code(struct arena *arena, struct event_table *table,
                              struct pmu_event *event, const struct umask *umask)
{
    struct pmu_event_code code;
    if (table_encode(table, event, umask->name, &code))
        return NULL;
    const char *config = code_text(arena, code.config[0]);
    return code.config[1] ? arena_printf(arena, "%s,%s", config, code_text(arena, code.config[1]))
                          : config;
}

static void add_umask(struct text_listing *listing, const struct section *section,
                      const struct entry *entry, const struct umask *umask)
{
    struct entry own = *entry;
    own.name = umask_name(listing->arena, entry->pmu_event, umask);
    own.code = umask_code(listing->arena, section->table, entry->pmu_event, umask);
    own.description = umask->is_default
                          ? arena_printf(listing->arena, "%s%s[default]", umask->description,
                                         *umask->description ? " " : "")
                          : umask->description;
    const struct sheet_row row = row_for(listing, section, &own);
    sheet_add(&listing->sheet, &row);
}

static void add_entry(struct text_listing *listing, const struct section *section,
                      const struct entry *entry)
{
    const bool detailed = listing->request->detailed;
    struct sheet_row row = row_for(listing, section, entry);
    add_remark(listing, &row, "formula", entry->formula);
    add_remark(listing, &row, "caveat", entry->caveat);
    add_remark(listing, &row, status_name(entry->status.code), reason_to_show(listing, entry));
    if (detailed) {
        sheet_detail(&listing->sheet, &row, "counts",
                     list_join(listing->arena, entry->evsels, ", "));
        sheet_detail(&listing->sheet, &row, "also called",
                     list_join(listing->arena, entry->aliases, ", "));
        sheet_detail(&listing->sheet, &row, "unit", entry->unit);
        sheet_detail(&listing->sheet, &row, "scale", entry->scale);
    }
    if (detailed && entry->pmu_event)
        add_native_details(listing, &row, section->table, entry->pmu_event);
    if (detailed || !entry->matched.count || entry->state == STATE_REFUSED)
        sheet_add(&listing->sheet, &row);

    EACH (umask, entry->matched)
        add_umask(listing, section, entry, *umask);
    if (detailed && entry->pmu_event && !entry->matched.count)
        EACH (umask, entry->pmu_event->umasks)
            add_umask(listing, section, entry, umask);
}

/* The events of a table share their modifiers, so those are explained once, after them. */
static void write_modifiers(struct text_listing *listing, const struct section *section)
{
    string_list seen = {0};
    EACH (entry, section->entries) {
        EACH (modifier, entry->pmu_event->modifiers) {
            if (!*modifier->description || !list_add_once(listing->arena, &seen, modifier->name))
                continue;
            const char *name = arena_printf(listing->arena, ":%s%s", modifier->name,
                                            modifier->is_flag ? "" : "=N");
            sheet_add(&listing->sheet,
                      &(struct sheet_row){.cells = {name}, .text = modifier->description});
        }
    }
    sheet_write(&listing->sheet, arena_printf(listing->arena, "Modifiers of %s", section->pmu));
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
    struct text_listing text = {.sheet = {.writer = answer->writer, .width = answer->width},
                                .arena = answer->writer->arena,
                                .request = answer->request,
                                .shows_state = listing->states_differ};
    EACH (section, listing->sections) {
        EACH (entry, section->entries)
            add_entry(&text, section, entry);
        sheet_write(&text.sheet, heading(text.arena, section));
        if (section->table && answer->request->detailed)
            write_modifiers(&text, section);
    }
}

void show_name_list(const struct writer *writer, string_list names)
{
    SORT(names, list_order);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0)
            writer_printf(writer, "%s\n", escape(writer->arena, names.items[i], ESCAPE_CONTROLS));
}

void show_names(const struct answer *answer, const struct listing *listing)
{
    struct arena *arena = answer->writer->arena;
    string_list names = {0};
    EACH (section, listing->sections) {
        EACH (entry, section->entries) {
            if (answer->request->check && entry->state != STATE_OPENABLE)
                continue;
            EACH (umask, entry->matched)
                APPEND(arena, names, umask_name(arena, entry->pmu_event, *umask));
            if (entry->matched.count)
                continue;
            APPEND(arena, names, entry->name);
            EACH (alias, entry->aliases)
                APPEND(arena, names, *alias);
            if (entry->pmu_event && pmu_event_load_details(section->table, entry->pmu_event))
                EACH (umask, entry->pmu_event->umasks)
                    APPEND(arena, names, umask_name(arena, entry->pmu_event, umask));
        }
    }
    show_name_list(answer->writer, names);
}
