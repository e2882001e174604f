/* ctrlist --pmus: lists the choices for --pmu. */
#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"

struct pmu_choice {
    const char *name;
    const struct event_table *table;
    string_list aliases;
    enum list_entry_state state;
};

typedef ARRAY(struct pmu_choice) choice_list;

static const char *source_of(const struct event_table *table)
{
    return table->file ? table->file : "libpfm4";
}

static choice_list gather_choices(struct list_context *context, const table_list *tables)
{
    pattern_list patterns = patterns_make(context->arena, &context->request->words);
    choice_list choices = {0};
    EACH (item, *tables) {
        const struct event_table *table = *item;
        const struct pmu_choice choice = {
            table_stem(table), table, catalog_aliases(context->arena, table),
            list_context_has_table(context, table) ? STATE_PRESENT : STATE_KNOWN};
        bool wanted = patterns_match(&patterns, NULL, choice.name, table->description) ||
                      patterns_match(&patterns, NULL, table->name, table->vendor);
        EACH (alias, choice.aliases)
            wanted |= patterns_match(&patterns, NULL, *alias, "");
        if (wanted)
            APPEND(context->arena, choices, choice);
    }
    return choices;
}

static void write_names(const struct list_command *command, const choice_list *choices)
{
    struct arena *arena = command->arena;
    const bool narrowed = command->request.words.count || command->request.pmu;
    string_list names = {0};
    EACH (choice, *choices) {
        APPEND(arena, names, choice->name);
        EACH (alias, choice->aliases)
            APPEND(arena, names, *alias);
        if (!narrowed && *choice->table->vendor)
            APPEND(arena, names, choice->table->vendor);
    }
    if (!narrowed)
        APPEND(arena, names, "all");
    list_write_names(command->writer, names);
}

static void write_json(const struct list_command *command, const choice_list *choices)
{
    struct arena *arena = command->arena;
    json_t *array = json_array();
    EACH (choice, *choices) {
        const struct event_table *table = choice->table;
        json_t *object = named_json(arena, choice->name, table->description);
        json_put(&object, "aliases", json_texts(arena, &choice->aliases));
        json_put_text(arena, &object, "vendor", table->vendor);
        json_put_text(arena, &object, "kind", table->is_core ? "core" : "uncore");
        json_put_text(arena, &object, "kernel_pmu", table->family);
        json_put_text(arena, &object, "state", entry_state_name(choice->state));
        json_put(&object, "event_count", json_integer((json_int_t)table->event_count));
        json_put(&object, "general_counters", json_integer(table->general_counters));
        json_put(&object, "fixed_counters", json_integer(table->fixed_counters));
        json_put_text(arena, &object, "source", source_of(table));
        json_push(&array, object);
    }
    list_write_document(command, "pmus", array);
}

static void write_table(struct list_command *command, const choice_list *choices, bool is_core,
                        const char *heading)
{
    struct arena *arena = command->arena;
    EACH (choice, *choices) {
        const struct event_table *table = choice->table;
        if (table->is_core != is_core)
            continue;
        const char *cells[LIST_CELLS] = {choice->name,
                                         arena_printf(arena, "%zu", table->event_count),
                                         entry_state_name(choice->state)};
        const char *aliases = list_join(arena, choice->aliases, ", ");
        list_add_line(command, COLOR_PLAIN, cells,
                      *aliases ? arena_printf(arena, "%s (%s)", table->description, aliases)
                               : table->description);
        if (!command->request.detailed)
            continue;
        if (table->general_counters || table->fixed_counters)
            list_add_detail(command, "counters",
                            arena_printf(arena, "%d general, %d fixed", table->general_counters,
                                         table->fixed_counters));
        list_add_detail(command, "kernel PMU", table->family);
        list_add_detail(command, "from", source_of(table));
    }
    list_write_table(command, heading);
}

bool list_pmus(struct list_command *command)
{
    const choice_list choices = gather_choices(&command->context, &command->tables);
    command->found = choices.count > 0;
    if (command->request.names_only) {
        write_names(command, &choices);
        return true;
    }
    if (!command->found)
        list_note(command, "no PMU matches; --pmus alone lists them all");
    list_note_warnings(command);
    if (command->request.json) {
        write_json(command, &choices);
        return true;
    }
    write_table(command, &choices, true,
                "CPUs, and how many events each has; --pmu also takes a vendor, or all");
    write_table(command, &choices, false, "Uncore units, which also come with their CPU");
    return true;
}
