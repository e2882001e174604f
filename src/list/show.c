/* Writes a listing as text or as bare names, and leaves JSON to show_json.c. */
#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"

const char *entry_kind_name(enum list_entry_kind kind)
{
    static const char *const names[] = {
        [ENTRY_PRESET] = "preset",         [ENTRY_METRIC] = "metric", [ENTRY_USER] = "user",
        [ENTRY_GENERIC] = "generic",       [ENTRY_SYSFS] = "sysfs",   [ENTRY_NATIVE] = "native",
        [ENTRY_TRACEPOINT] = "tracepoint", [ENTRY_GROUP] = "group"};
    return names[kind];
}

const char *entry_state_name(enum list_entry_state state)
{
    static const char *const names[] = {[STATE_KNOWN] = "known",
                                        [STATE_PRESENT] = "present",
                                        [STATE_OPENABLE] = "openable",
                                        [STATE_REFUSED] = "refused"};
    return names[state];
}

const char *umask_name(struct arena *arena, const struct pmu_event *event,
                       const struct umask *umask)
{
    return text_join(arena, (const char *[]){event->name, umask->name}, 2, ":");
}

const char *section_place(const struct list_section *section)
{
    return section->cpu ? catalog_place(section->cpu, section->pmu) : section->pmu;
}

/* Outside a terminal there are no headings, so each line has every column. */
static void add_line(struct list_command *command, const struct listing *listing,
                     const struct list_section *section, const struct list_entry *entry)
{
    const bool is_piped = !command->terminal_width;
    const char *code = entry->catalog_event && entry->code
                           ? config_text(command->arena, entry->config)
                           : entry->code;
    const char *cells[LIST_CELLS] = {
        entry->name, is_piped ? section_place(section) : NULL, is_piped && !code ? "-" : code,
        is_piped || listing->shows_states ? entry_state_name(entry->state) : NULL};
    const bool is_faint = listing->shows_states && entry->status.reason;
    list_add_line(command, is_faint ? COLOR_FAINT : COLOR_PLAIN, cells, entry->description);
}

static const char *with_remark(struct arena *arena, const char *description, const char *remark)
{
    return arena_printf(arena, "%s%s[%s]", description, *description ? " " : "", remark);
}

/* A pipe gets one line for each entry, unless --long is given, so remarks join the description. */
static void add_line_and_remarks(struct list_command *command, const struct listing *listing,
                                 const struct list_section *section, struct list_entry entry)
{
    const bool detailed = command->request.detailed;
    const bool is_one_line = !command->terminal_width && !detailed;
    /* A missing core PMU is reported once, in a note. */
    const bool shows_reason =
        entry.status.cause != CAUSE_NO_CORE_PMU &&
        (entry.state == STATE_REFUSED || (detailed && section->kind != ENTRY_NATIVE));
    const char *members =
        entry.members.count ? list_join(command->arena, entry.members, ", ") : NULL;
    /* An imported formula can fill a screen. */
    const char *shown_formula = detailed || !section->cpu ? entry.formula : NULL;
    const char *labels[] = {"for", "formula", "members", "caveat", status_name(entry.status.code)};
    const char *texts[] = {entry.core_type, shown_formula, members, entry.caveat,
                           shows_reason ? entry.status.reason : NULL};
    if (entry.libpfm_code)
        entry.description =
            with_remark(command->arena, entry.description,
                        arena_printf(command->arena, "libpfm4 has %s", entry.libpfm_code));
    if (entry.catalog_event && entry.catalog_event->is_deprecated)
        entry.description = with_remark(command->arena, entry.description, "deprecated");
    if (entry.catalog_event && entry.catalog_event->is_experimental)
        entry.description = with_remark(command->arena, entry.description, "experimental");
    for (size_t i = 0; is_one_line && i < LENGTH(texts); i++)
        if (texts[i])
            entry.description =
                with_remark(command->arena, entry.description,
                            arena_printf(command->arena, "%s: %s", labels[i], texts[i]));
    add_line(command, listing, section, &entry);
    for (size_t i = 0; !is_one_line && i < LENGTH(texts); i++)
        list_add_detail(command, labels[i], texts[i]);
}

static void add_details(struct list_command *command, const struct list_section *section,
                        const struct list_entry *entry)
{
    struct arena *arena = command->arena;
    list_add_detail(command, "counts", list_join(arena, entry->evsels, ", "));
    list_add_detail(command, "also called", list_join(arena, entry->aliases, ", "));
    list_add_detail(command, "unit", entry->unit);
    list_add_detail(command, "scale", entry->scale);
    list_add_detail(command, "threshold", entry->threshold);
    if (entry->level)
        list_add_detail(command, "top-down level",
                        arena_printf(arena, "%d%s%s", entry->level, entry->parent ? ", under " : "",
                                     entry->parent ? entry->parent : ""));
    list_add_detail(command, "groups", list_join(arena, entry->groups, ", "));
    if (entry->catalog_event) {
        const char *vendor = catalog_cpu(&section->cpu->catalog)->vendor;
        list_add_detail(command, "fields", entry->catalog_event->terms);
        list_add_detail(command, "counters", counters_text(arena, vendor, entry->counters));
    }
    if (!entry->pmu_event)
        return;
    struct event_table *table = section->table;
    const struct pmu_event *event = pmu_event_load_details(table, entry->pmu_event);
    string_list alternates = {0};
    EACH (other, event->alternates)
        APPEND(arena, alternates,
               arena_printf(arena, "%s (%s)", (*other)->name, code_text(arena, (*other)->code)));
    list_add_detail(command, "counters", counters_text(arena, table->vendor, entry->counters));
    list_add_detail(command, "alternates", list_join(arena, alternates, ", "));
    list_add_detail(command, "modifiers", pmu_event_modifiers_text(arena, event));
}

/* Tables number their unit masks in different ways, so the whole config is shown instead. */
static const char *umask_code(struct arena *arena, struct event_table *table,
                              struct pmu_event *event, const struct umask *umask)
{
    struct pmu_event_code code;
    return table_encode(table, event, umask->name, &code) ? NULL : config_text(arena, code.config);
}

static void add_umask(struct list_command *command, const struct listing *listing,
                      const struct list_section *section, struct list_entry entry,
                      const struct umask *umask)
{
    entry.name = umask_name(command->arena, entry.pmu_event, umask);
    entry.code = umask_code(command->arena, section->table, entry.pmu_event, umask);
    entry.description = umask->description;
    if (umask->is_default)
        entry.description = with_remark(command->arena, umask->description, "default");
    add_line(command, listing, section, &entry);
}

static void add_lines(struct list_command *command, const struct listing *listing,
                      const struct list_section *section, const struct list_entry *entry)
{
    const bool detailed = command->request.detailed;
    if (detailed || !entry->matched.count || entry->state == STATE_REFUSED)
        add_line_and_remarks(command, listing, section, *entry);
    if (detailed)
        add_details(command, section, entry);
    EACH (umask, entry->matched)
        add_umask(command, listing, section, *entry, *umask);
    if (detailed && entry->pmu_event && !entry->matched.count)
        EACH (umask, entry->pmu_event->umasks)
            add_umask(command, listing, section, *entry, umask);
}

/* The events of a table share their modifiers, so each modifier is explained once, at the end. */
static void write_modifiers(struct list_command *command, const struct list_section *section)
{
    struct arena *arena = command->arena;
    string_list seen = {0};
    EACH (entry, section->entries) {
        EACH (modifier, entry->pmu_event->modifiers) {
            if (!*modifier->description || !list_add_once(arena, &seen, modifier->name))
                continue;
            const char *cells[LIST_CELLS] = {
                arena_printf(arena, ":%s%s", modifier->name, modifier->is_flag ? "" : "=N")};
            list_add_line(command, COLOR_PLAIN, cells, modifier->description);
        }
    }
    list_write_table(command, arena_printf(arena, "Modifiers of %s", section->pmu));
}

static const char *heading(struct arena *arena, const struct list_section *section)
{
    size_t count = 0;
    EACH (entry, section->entries)
        count += entry->matched.count ? entry->matched.count : 1;
    const char *boxes =
        section->boxes.count > 1 ? arena_printf(arena, " on %zu boxes", section->boxes.count) : "";
    return arena_printf(arena, "%s (%zu%s%s)", section->title, count, boxes,
                        section->is_compact ? "; this catalog has no descriptions" : "");
}

static void add_names(struct list_command *command, struct event_table *table,
                      const struct list_entry *entry)
{
    struct arena *arena = command->arena;
    EACH (umask, entry->matched)
        APPEND(arena, command->names, umask_name(arena, entry->pmu_event, *umask));
    if (entry->matched.count)
        return;
    APPEND(arena, command->names, entry->name);
    EACH (alias, entry->aliases)
        APPEND(arena, command->names, *alias);
    if (entry->pmu_event && pmu_event_load_details(table, entry->pmu_event))
        EACH (umask, entry->pmu_event->umasks)
            APPEND(arena, command->names, umask_name(arena, entry->pmu_event, umask));
}

void listing_write(struct list_command *command, const struct listing *listing)
{
    const struct list_request *request = &command->request;
    EACH (section, listing->sections) {
        EACH (entry, section->entries) {
            if (request->json)
                json_push(&command->json_items, entry_json(command->arena, section, entry));
            else if (!request->names_only)
                add_lines(command, listing, section, entry);
            else if (!request->check || entry->state == STATE_OPENABLE)
                add_names(command, section->table, entry);
        }
        list_write_table(command, heading(command->arena, section));
        if (section->table && request->detailed && !request->json)
            write_modifiers(command, section);
    }
}
