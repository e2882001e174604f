/* Writes a listing as text, as bare names or as JSON. */
#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"

const char *entry_kind_name(enum list_entry_kind kind)
{
    static const char *const names[] = {
        [ENTRY_PRESET] = "preset",        [ENTRY_METRIC] = "metric", [ENTRY_USER] = "user",
        [ENTRY_GENERIC] = "generic",      [ENTRY_SYSFS] = "sysfs",   [ENTRY_NATIVE] = "native",
        [ENTRY_TRACEPOINT] = "tracepoint"};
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

/* Outside a terminal there are no headings, so each line has every column. */
static void add_line(struct list_command *command, const struct listing *listing,
                     const struct list_section *section, const struct list_entry *entry)
{
    const bool is_piped = !command->terminal_width;
    const char *cells[LIST_CELLS] = {
        entry->name, is_piped ? section->pmu : NULL, is_piped && !entry->code ? "-" : entry->code,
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
    const bool shows_reason = entry.status.cause != CAUSE_NO_CORE_PMU &&
                              (entry.state == STATE_REFUSED || (detailed && !entry.pmu_event));
    const char *labels[] = {"formula", "caveat", status_name(entry.status.code)};
    const char *texts[] = {entry.formula, entry.caveat, shows_reason ? entry.status.reason : NULL};
    for (size_t i = 0; is_one_line && i < LENGTH(texts); i++)
        if (texts[i])
            entry.description =
                with_remark(command->arena, entry.description,
                            arena_printf(command->arena, "%s: %s", labels[i], texts[i]));
    add_line(command, listing, section, &entry);
    for (size_t i = 0; !is_one_line && i < LENGTH(texts); i++)
        list_add_detail(command, labels[i], texts[i]);
}

static void add_details(struct list_command *command, struct event_table *table,
                        const struct list_entry *entry)
{
    struct arena *arena = command->arena;
    list_add_detail(command, "counts", list_join(arena, entry->evsels, ", "));
    list_add_detail(command, "also called", list_join(arena, entry->aliases, ", "));
    list_add_detail(command, "unit", entry->unit);
    list_add_detail(command, "scale", entry->scale);
    if (!entry->pmu_event)
        return;
    const struct pmu_event *event = pmu_event_load_details(table, entry->pmu_event);
    string_list alternates = {0};
    EACH (other, event->alternates)
        APPEND(arena, alternates,
               arena_printf(arena, "%s (%s)", (*other)->name, code_text(arena, (*other)->code)));
    list_add_detail(command, "counters", counters_text(arena, table, event->counters));
    list_add_detail(command, "alternates", list_join(arena, alternates, ", "));
    list_add_detail(command, "modifiers", pmu_event_modifiers_text(arena, event));
}

/* Tables number their unit masks in different ways, so the whole config is shown instead. */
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
        add_details(command, section->table, entry);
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
    const bool compact = section->table && section->table->is_compact;
    return arena_printf(arena, "%s (%zu%s%s)", section->title, count, boxes,
                        compact ? "; this catalog has no descriptions" : "");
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

static void put_native(struct arena *arena, json_t **object, struct event_table *table,
                       const struct list_entry *entry)
{
    const struct pmu_event *event = pmu_event_load_details(table, entry->pmu_event);
    json_t *umasks = json_array();
    EACH (umask, event->umasks) {
        json_t *item = named_json(arena, umask->name, umask->description);
        json_put(&item, "code", json_hex(umask->code));
        struct pmu_event_code code;
        if (!table_encode(table, entry->pmu_event, umask->name, &code)) {
            json_put(&item, "config", json_hex(code.config[0]));
            json_put(&item, "config1", json_hex(code.config[1]));
        }
        json_put(&item, "default", json_boolean(umask->is_default));
        json_push(&umasks, item);
    }
    json_t *modifiers = json_array();
    EACH (modifier, event->modifiers) {
        json_t *item = named_json(arena, modifier->name, modifier->description);
        json_put(&item, "flag", json_boolean(modifier->is_flag));
        json_push(&modifiers, item);
    }
    string_list matched = {0};
    EACH (umask, entry->matched)
        APPEND(arena, matched, (*umask)->name);
    const string_list alternates = alternate_names(arena, event);

    json_put_text(arena, object, "code", entry->code);
    json_put(object, "counters", counters_json(table, event->counters));
    json_put(object, "alternates", json_texts(arena, &alternates));
    json_put(object, "umasks", umasks);
    json_put(object, "modifiers", modifiers);
    if (matched.count)
        json_put(object, "matched_umasks", json_texts(arena, &matched));
}

static json_t *entry_json(struct arena *arena, const struct list_section *section,
                          const struct list_entry *entry)
{
    json_t *object = named_json(arena, entry->name, entry->description);
    json_put_text(arena, &object, "kind", entry_kind_name(section->kind));
    json_put_text(arena, &object, "pmu", section->pmu);
    json_put_text(arena, &object, "state", entry_state_name(entry->state));
    json_put(&object, "available", json_boolean(!entry->status.reason));
    if (entry->status.reason) {
        json_put_text(arena, &object, "status", status_name(entry->status.code));
        json_put_text(arena, &object, "reason", entry->status.reason);
    }
    json_put_text(arena, &object, "unit", entry->unit);
    json_put_text(arena, &object, "scale", entry->scale);
    if (entry->aliases.count)
        json_put(&object, "aliases", json_texts(arena, &entry->aliases));
    if (section->boxes.count)
        json_put(&object, "boxes", json_texts(arena, &section->boxes));
    if (entry->pmu_event)
        put_native(arena, &object, section->table, entry);
    if (section->kind == ENTRY_PRESET || section->kind == ENTRY_METRIC ||
        section->kind == ENTRY_USER) {
        json_put(&object, "formula",
                 entry->formula ? json_text(arena, entry->formula) : json_null());
        json_put(&object, "terms", json_texts(arena, &entry->evsels));
        json_put_text(arena, &object, "caveat", entry->caveat);
    }
    return object;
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
