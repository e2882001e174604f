/* Opens the machines that ctrlist looks names up in, and chooses the tables and catalogs to list.
 */
#include <string.h>

#include "base/text.h"
#include "list/list.h"
#include "vendor/catalog_store.h"
#include "vendor/cpu_models.h"

static table_list core_tables(struct arena *arena, table_list tables)
{
    table_list cores = {0};
    EACH (table, tables)
        if ((*table)->is_core)
            APPEND(arena, cores, *table);
    return cores;
}

/* Opens the machine and reads the files of --catalog, whose tables are added to from_files. */
static bool read_catalogs(struct list_context *context, struct list_command *command,
                          table_list *from_files, struct error *error)
{
    *context = (struct list_context){.request = &command->request,
                                     .arena = command->arena,
                                     .catalog = {.machine = &context->machine}};
    if (!machine_open(&context->machine, command->arena, command->request.sysroot, error))
        return false;
    EACH (path, command->request.catalogs) {
        table_list tables = {0};
        if (!catalog_read(&context->catalog, *path, &tables, error))
            return false;
        EACH (table, tables)
            APPEND(command->arena, *from_files, *table);
    }
    return true;
}

static struct resolver resolver_of(struct list_context *context)
{
    return (struct resolver){
        .machine = &context->machine, .catalog = &context->catalog, .warnings = &context->warnings};
}

/* Reads the user's definitions and chooses the tables of cpu, or of the machine if cpu is NULL. */
static bool choose_cpu(struct list_context *context, const char *cpu, struct error *error)
{
    context->catalog.pmu = cpu;
    context->resolver = resolver_of(context);
    EACH (path, context->request->definition_files)
        if (!definitions_read(context->arena, *path, &context->resolver.definitions, error))
            return false;
    return catalog_choose(&context->catalog, error);
}

bool list_context_open(struct list_context *context, struct list_command *command, const char *cpu,
                       struct error *error)
{
    table_list from_files = {0};
    if (!read_catalogs(context, command, &from_files, error))
        return false;
    const table_list cores = core_tables(command->arena, from_files);
    if (!cpu)
        cpu = command->request.pmu;
    if (!cpu && cores.count == 1)
        cpu = cores.items[0]->name;
    if (!cpu && context->catalog.given.count == 1)
        cpu = context->catalog.given.items[0]->catalog.name;
    return choose_cpu(context, cpu, error);
}

bool list_context_has_table(struct list_context *context, const struct event_table *table)
{
    if (table->is_core ? !machine_has_core_pmu(&context->machine)
                       : !machine_family(&context->machine, table->family).count)
        return false;
    return tables_have_family(catalog_cpu_tables(&context->catalog), table);
}

bool list_context_resolve(struct list_context *context, const char *text, unsigned domain,
                          event_list *events, struct error *error)
{
    context->resolver.domain = domain;
    *events = (event_list){0};
    return resolve_text(&context->resolver, text, events, error);
}

const char *list_context_catalog(struct list_context *context)
{
    const struct catalog_reader *reader = catalog_reader(&context->catalog);
    return reader ? reader->catalog.name : "";
}

const char *model_choice_name(struct arena *arena, const struct cpu_model *model)
{
    if (cpu_model_named(model->table) == model)
        return model->table;
    return arena_slice(arena, model->aliases, strcspn(model->aliases, " "));
}

const char *cpu_choice_name(struct catalog *catalog)
{
    const struct cpu *cpu = catalog_cpu(catalog);
    return catalog->model ? model_choice_name(catalog->machine->arena, catalog->model) : cpu->table;
}

bool list_context_has_catalog(struct list_context *context, struct list_context *other)
{
    const char *name = list_context_catalog(context);
    return *name && strcmp(name, list_context_catalog(other)) == 0;
}

/* Makes a machine of that CPU, which serves only to read and encode its catalog; or gives NULL. */
static struct list_context *imagine(const struct list_context *own, const char *cpu,
                                    struct error *error)
{
    struct list_context *context = NEW(own->arena, struct list_context, 1);
    if (!context) {
        (void)fail_memory(error);
        return NULL;
    }
    *context = (struct list_context){
        .request = own->request,
        .arena = own->arena,
        .catalog = {.machine = &context->machine, .pmu = cpu, .given = own->catalog.given}};
    context->resolver = resolver_of(context);
    const bool is_open = machine_open(&context->machine, own->arena, NULL, error) &&
                         catalog_choose(&context->catalog, error);
    return is_open ? context : NULL;
}

static void add_cpu(context_list *cpus, struct list_context *cpu)
{
    if (cpu && !FIND(earlier, *cpus, list_context_has_catalog(*earlier, cpu)))
        APPEND(cpu->arena, *cpus, cpu);
}

static context_list given_cpus(struct list_context *own)
{
    struct error ignored;
    context_list cpus = {0};
    EACH (given, own->catalog.given)
        add_cpu(&cpus, imagine(own, (*given)->catalog.name, &ignored));
    return cpus;
}

context_list list_vendor_cpus(struct list_context *own, const char *vendor)
{
    struct error ignored;
    context_list all = given_cpus(own);
    const string_list names = catalog_store_names(own->arena);
    EACH (name, names)
        add_cpu(&all, imagine(own, *name, &ignored));
    context_list cpus = {0};
    EACH (cpu, all)
        if (!*vendor || strcmp(catalog_cpu(&(*cpu)->catalog)->vendor, vendor) == 0)
            APPEND(own->arena, cpus, *cpu);
    return cpus;
}

static bool may_be_cpu(struct catalog *catalog, const char *name)
{
    return cpu_model_named(name) ||
           (!catalog_table_loosely(catalog, name) && !machine_family(catalog->machine, name).count);
}

/* A CPU needs only one of the two sources of names. A table that is no CPU's comes alone. */
static bool choose_named(struct list_command *command, const char *name)
{
    struct catalog *catalog = &command->context.catalog;
    const char *vendor = catalog_group_named(name);
    if (vendor) {
        command->cpus = list_vendor_cpus(&command->context, vendor);
    } else if (may_be_cpu(catalog, name)) {
        struct list_context *cpu = imagine(&command->context, name, &command->error);
        if (!cpu)
            return false;
        if (catalog_reader(&cpu->catalog))
            add_cpu(&command->cpus, cpu);
        name = catalog_cpu(&cpu->catalog)->table;
    }
    return catalog_select(catalog, name, &command->tables, &command->error) || command->cpus.count;
}

/* A list of vendor events keeps the machine's own CPU, in order to say which of them it has. */
bool list_choose_sources(struct list_command *command)
{
    const struct list_request *request = &command->request;
    struct list_context *own = &command->context;
    table_list from_files = {0};
    if (!read_catalogs(own, command, &from_files, &command->error) ||
        !choose_cpu(own, NULL, &command->error))
        return false;
    if (request->pmu)
        return choose_named(command, request->pmu);
    if (request->catalogs.count) {
        command->tables = first_of_each_family(command->arena, from_files);
        command->cpus = given_cpus(own);
    } else if (request->mode == LIST_PMUS) {
        command->tables = first_of_each_family(command->arena, catalog_tables(&own->catalog));
        command->cpus = list_vendor_cpus(own, "");
    } else {
        command->tables = catalog_cpu_tables(&own->catalog);
        if (catalog_reader(&own->catalog))
            add_cpu(&command->cpus, own);
    }
    return true;
}
