/* ctrlist --pmus: lists the choices for --pmu. */
#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"

static bool table_matches(pattern_list *patterns, const struct event_table *table,
                          string_list aliases)
{
    bool matches = patterns_match(patterns, NULL, table_stem(table), table->description) ||
                   patterns_match(patterns, NULL, table->name, table->vendor);
    EACH (alias, aliases)
        matches |= patterns_match(patterns, NULL, *alias, "");
    return matches;
}

static void add_names(struct list_command *command, const struct event_table *table,
                      string_list aliases)
{
    APPEND(command->arena, command->names, table_stem(table));
    EACH (alias, aliases)
        APPEND(command->arena, command->names, *alias);
    if (*table->vendor && !command->request.words.count && !command->request.pmu)
        APPEND(command->arena, command->names, table->vendor);
}

static void add_pmu(struct list_command *command, pattern_list *patterns,
                    const struct event_table *table)
{
    struct arena *arena = command->arena;
    const string_list aliases = catalog_aliases(arena, table);
    if (!table_matches(patterns, table, aliases))
        return;
    command->found = true;
    const bool is_present = list_context_has_table(&command->context, table);
    const char *state = entry_state_name(is_present ? STATE_PRESENT : STATE_KNOWN);
    const char *source = table->file ? table->file : "libpfm4";
    if (command->request.names_only) {
        add_names(command, table, aliases);
        return;
    }
    if (command->request.json) {
        json_t *object = named_json(arena, table_stem(table), table->description);
        json_put(&object, "aliases", json_texts(arena, &aliases));
        json_put_text(arena, &object, "vendor", table->vendor);
        json_put_text(arena, &object, "kind", table->is_core ? "core" : "uncore");
        json_put_text(arena, &object, "kernel_pmu", table->family);
        json_put_text(arena, &object, "state", state);
        json_put(&object, "event_count", json_integer((json_int_t)table->event_count));
        json_put(&object, "general_counters", json_integer(table->general_counters));
        json_put(&object, "fixed_counters", json_integer(table->fixed_counters));
        json_put_text(arena, &object, "source", source);
        json_push(&command->json_items, object);
        return;
    }
    const char *cells[LIST_CELLS] = {table_stem(table),
                                     arena_printf(arena, "%zu", table->event_count), state};
    const char *description = table->description;
    if (aliases.count)
        description = arena_printf(arena, "%s (%s)", description, list_join(arena, aliases, ", "));
    list_add_line(command, COLOR_PLAIN, cells, description);
    if (!command->request.detailed)
        return;
    if (table->general_counters || table->fixed_counters)
        list_add_detail(command, "counters",
                        arena_printf(arena, "%d general, %d fixed", table->general_counters,
                                     table->fixed_counters));
    list_add_detail(command, "kernel PMU", table->family);
    list_add_detail(command, "from", source);
}

bool list_pmus(struct list_command *command)
{
    const struct list_request *request = &command->request;
    pattern_list patterns = patterns_make(command->arena, &request->words);
    /* Text has the CPUs first and the uncore units after them. JSON keeps the catalog's order. */
    EACH (table, command->tables)
        if ((*table)->is_core || request->json)
            add_pmu(command, &patterns, *table);
    list_write_table(command,
                     "CPUs, and how many events each has; --pmu also takes a vendor, or all");
    EACH (table, command->tables)
        if (!(*table)->is_core && !request->json)
            add_pmu(command, &patterns, *table);
    list_write_table(command, "Uncore units, which also come with their CPU");
    if (request->names_only && !request->words.count && !request->pmu)
        APPEND(command->arena, command->names, "all");
    if (!command->found && !request->names_only)
        list_note(command, "no PMU matches; --pmus alone lists them all");
    return true;
}
