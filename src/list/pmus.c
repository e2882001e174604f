/* ctrlist --pmus: lists the choices for --pmu. */
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"
#include "vendor/cpu_models.h"

/* A CPU or an uncore unit. It has a libpfm4 table, a catalog of perf's names, or both. */
struct pmu_choice {
    const char *name;
    const char *description;
    const char *vendor;
    string_list aliases;
    const struct cpu_model *model;   /* or NULL */
    const struct event_table *table; /* or NULL */
    struct list_context *cpu;        /* or NULL */
};

typedef ARRAY(struct pmu_choice) choice_list;

static struct pmu_choice table_choice(const struct event_table *table)
{
    return (struct pmu_choice){table_stem(table), table->description, table->vendor,
                               .table = table};
}

/* Linux's name for a CPU is left out where it is another alias without its hyphens. */
static string_list aliases_of(struct arena *arena, const struct cpu_model *model, const char *name)
{
    const string_list all = text_split(arena, model->aliases, " ");
    string_list aliases = {0};
    EACH (alias, all)
        if (strcmp(*alias, name) != 0)
            APPEND(arena, aliases, *alias);
    if (*model->catalog && cpu_model_named(model->catalog) == model &&
        strcmp(model->catalog, name) != 0 &&
        !FIND(alias, all, names_match_loosely(*alias, model->catalog)))
        APPEND(arena, aliases, model->catalog);
    return aliases;
}

static void add_model(const struct list_command *command, const struct cpu_model *model,
                      choice_list *choices)
{
    struct event_table **table =
        FIND(own, command->tables, text_equal_nocase((*own)->name, model->table));
    struct list_context **cpu =
        FIND(own, command->cpus,
             *model->catalog && strcmp(list_context_catalog(*own), model->catalog) == 0);
    const bool owns_table = table && cpu_model_named(model->table) == model;
    const bool shares_table = table && !list_names_tables(&command->request);
    if (!cpu && !owns_table && !shares_table)
        return;
    const char *name = model_choice_name(command->arena, model);
    APPEND(command->arena, *choices,
           (struct pmu_choice){name, owns_table ? (*table)->description : model->title,
                               model->vendor, aliases_of(command->arena, model, name), model,
                               table ? *table : NULL, cpu ? *cpu : NULL});
}

/* The CPUs that we know by name come first, and then those that only a table or a catalog knows. */
static choice_list cpu_choices(const struct list_command *command)
{
    choice_list choices = {0};
    for (size_t i = 0; i < cpu_model_count; i++)
        add_model(command, &cpu_models[i], &choices);
    EACH (table, command->tables)
        if ((*table)->is_core && !FIND(choice, choices, choice->table == *table))
            APPEND(command->arena, choices, table_choice(*table));
    EACH (cpu, command->cpus) {
        const struct cpu *identity = catalog_cpu(&(*cpu)->catalog);
        if (!(*cpu)->catalog.model)
            APPEND(command->arena, choices,
                   (struct pmu_choice){identity->table, identity->title, identity->vendor,
                                       .cpu = *cpu});
    }
    return choices;
}

static bool choice_matches(pattern_list *patterns, const struct pmu_choice *choice)
{
    bool matches =
        patterns_match(patterns, NULL, choice->name, choice->description) ||
        patterns_match(patterns, NULL, choice->table ? choice->table->name : "", choice->vendor) ||
        patterns_match(patterns, NULL, choice->cpu ? list_context_catalog(choice->cpu) : "", "");
    EACH (alias, choice->aliases)
        matches |= patterns_match(patterns, NULL, *alias, "");
    return matches;
}

static const char *state_of(struct list_context *own, const struct pmu_choice *choice)
{
    catalog_cpu(&own->catalog);
    bool is_present = machine_has_core_pmu(&own->machine);
    if (choice->model && own->catalog.model)
        is_present &= choice->model == own->catalog.model;
    else if (choice->table)
        is_present = list_context_has_table(own, choice->table);
    else
        is_present &= list_context_has_catalog(own, choice->cpu);
    return entry_state_name(is_present ? STATE_PRESENT : STATE_KNOWN);
}

static size_t perf_name_count(const struct pmu_choice *choice)
{
    return choice->cpu ? catalog_events(&choice->cpu->catalog).count : 0;
}

static size_t event_count(const struct pmu_choice *choice)
{
    return choice->table ? choice->table->event_count : perf_name_count(choice);
}

/* Returns NULL if the choice has no catalog, or none that could be read. */
static const char *catalog_path(const struct pmu_choice *choice)
{
    const struct catalog_reader *reader =
        choice->cpu ? catalog_reader(&choice->cpu->catalog) : NULL;
    return reader ? reader->path : NULL;
}

static const char *table_source(const struct event_table *table)
{
    return table->file ? table->file : "libpfm4";
}

static void add_names(struct list_command *command, const struct pmu_choice *choice)
{
    APPEND(command->arena, command->names, choice->name);
    EACH (alias, choice->aliases)
        APPEND(command->arena, command->names, *alias);
    if (*choice->vendor && !command->request.words.count && !command->request.pmu)
        APPEND(command->arena, command->names, choice->vendor);
}

static json_t *choice_json(struct list_command *command, const struct pmu_choice *choice)
{
    struct arena *arena = command->arena;
    const struct event_table *table = choice->table;
    json_t *object = named_json(arena, choice->name, choice->description);
    json_put(&object, "aliases", json_texts(arena, &choice->aliases));
    json_put_text(arena, &object, "vendor", choice->vendor);
    json_put_text(arena, &object, "kind", !table || table->is_core ? "core" : "uncore");
    json_put_text(arena, &object, "kernel_pmu", table ? table->family : "");
    json_put_text(arena, &object, "state", state_of(&command->context, choice));
    json_put(&object, "event_count", json_integer((json_int_t)event_count(choice)));
    json_put(&object, "general_counters", json_integer(table ? table->general_counters : 0));
    json_put(&object, "fixed_counters", json_integer(table ? table->fixed_counters : 0));
    json_put_text(arena, &object, "source", table ? table_source(table) : catalog_path(choice) ?: "");
    if (!choice->cpu)
        return object;
    json_put(&object, "catalog_event_count", json_integer((json_int_t)perf_name_count(choice)));
    json_put(&object, "metric_count",
             json_integer((json_int_t)catalog_metrics(&choice->cpu->catalog).count));
    json_put_text(arena, &object, "catalog", list_context_catalog(choice->cpu));
    json_put_text(arena, &object, "catalog_source", catalog_path(choice));
    return object;
}

static void add_details(struct list_command *command, const struct pmu_choice *choice)
{
    struct arena *arena = command->arena;
    const struct event_table *table = choice->table;
    if (table && (table->general_counters || table->fixed_counters))
        list_add_detail(command, "counters",
                        arena_printf(arena, "%d general, %d fixed", table->general_counters,
                                     table->fixed_counters));
    if (table) {
        list_add_detail(command, "kernel PMU", table->family);
        list_add_detail(command, "from", table_source(table));
    }
    if (catalog_path(choice))
        list_add_detail(
            command, "perf's names",
            arena_printf(arena, "%zu events and %zu metrics, from %s", perf_name_count(choice),
                         catalog_metrics(&choice->cpu->catalog).count, catalog_path(choice)));
}

static void add_line(struct list_command *command, const struct pmu_choice *choice)
{
    struct arena *arena = command->arena;
    const char *cells[LIST_CELLS] = {choice->name, arena_printf(arena, "%zu", event_count(choice)),
                                     state_of(&command->context, choice)};
    const char *description = choice->description;
    if (choice->aliases.count)
        description =
            arena_printf(arena, "%s (%s)", description, list_join(arena, choice->aliases, ", "));
    if (choice->table && choice->cpu)
        description = arena_printf(arena, "%s [and %zu of perf's names]", description,
                                   perf_name_count(choice));
    list_add_line(command, COLOR_PLAIN, cells, description);
    if (command->request.detailed)
        add_details(command, choice);
}

static void add_choice(struct list_command *command, pattern_list *patterns,
                       struct pmu_choice choice)
{
    if (!choice_matches(patterns, &choice))
        return;
    command->found = true;
    if (command->request.names_only)
        add_names(command, &choice);
    else if (command->request.json)
        json_push(&command->json_items, choice_json(command, &choice));
    else
        add_line(command, &choice);
}

bool list_pmus(struct list_command *command)
{
    const struct list_request *request = &command->request;
    pattern_list patterns = patterns_make(command->arena, &request->words);
    const choice_list cpus = cpu_choices(command);
    EACH (choice, cpus)
        add_choice(command, &patterns, *choice);
    list_write_table(command,
                     "CPUs, and how many events each has; --pmu also takes a vendor, or all");
    EACH (table, command->tables)
        if (!(*table)->is_core)
            add_choice(command, &patterns, table_choice(*table));
    list_write_table(command, "Uncore units, which also come with their CPU");
    if (request->names_only && !request->words.count && !request->pmu)
        APPEND(command->arena, command->names, "all");
    if (!command->found && !request->names_only)
        list_note(command, "no PMU matches; --pmus alone lists them all");
    return true;
}
