#include "list/list.h"

#include <string.h>

#include "base/text.h"
#include "list/export.h"
#include "print/escape.h"

enum { LIST_VERSION = 1 };

void list_note(struct list_command *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    list_add_once(command->arena, &command->notes, arena_vprintf(command->arena, format, args));
    va_end(args);
}

table_list core_tables(struct arena *arena, table_list tables)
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

/* Reads the user's definitions and chooses the tables of cpu, or of the machine if cpu is NULL. */
static bool choose_cpu(struct list_context *context, const char *cpu, struct error *error)
{
    context->catalog.pmu = cpu;
    context->resolver = (struct resolver){
        .machine = &context->machine, .catalog = &context->catalog, .warnings = &context->warnings};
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

/* A list of vendor events keeps the machine's own CPU, in order to say which of them it has. */
static bool open_tables(struct list_command *command)
{
    const struct list_request *request = &command->request;
    struct catalog *catalog = &command->context.catalog;
    table_list from_files = {0};
    if (!read_catalogs(&command->context, command, &from_files, &command->error) ||
        !choose_cpu(&command->context, NULL, &command->error))
        return false;
    if (request->pmu)
        return catalog_select(catalog, request->pmu, &command->tables, &command->error);
    if (request->catalogs.count)
        command->tables = first_of_each_family(command->arena, from_files);
    else if (request->mode == LIST_PMUS)
        command->tables = first_of_each_family(command->arena, catalog_tables(catalog));
    else
        command->tables = catalog_cpu_tables(catalog);
    return true;
}

static bool list_export(struct list_command *command)
{
    if (!command->tables.count)
        return fail(&command->error, ERROR_INVALID, "there is no event table to export") ||
               with_hint(&command->error, "name one with --pmu; --pmus lists the choices");
    command->found = true;
    return catalog_write(command->tables, command->request.compact, command->writer->file,
                         &command->error);
}

/* Writes the names sorted, without duplicates. */
static void write_names(const struct writer *writer, string_list names)
{
    SORT(names, list_order);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0)
            writer_printf(writer, "%s\n", escape(writer->arena, names.items[i], ESCAPE_CONTROLS));
}

static void write_results(struct list_command *command)
{
    const struct list_request *request = &command->request;
    if (!request->names_only || request->mode == LIST_DECODE) {
        EACH (warning, command->context.catalog.warnings)
            list_note(command, "%s", *warning);
        EACH (warning, command->context.warnings)
            list_note(command, "%s", *warning);
    }
    write_names(command->writer, command->names);
    if (!request->json || request->mode == LIST_EXPORT)
        return;
    json_t *document = json_pack("{sssi}", "format", "ctrlist", "version", LIST_VERSION);
    json_put(&document, request->mode == LIST_PMUS ? "pmus" : "events",
             json_incref(command->json_items));
    json_put(&document, "notes", json_texts(command->arena, &command->notes));
    json_write(command->writer, document);
}

bool list_run(struct list_command *command)
{
    static bool (*const modes[])(struct list_command *) = {
        [LIST_EVENTS] = list_events, [LIST_PRESETS] = list_events, [LIST_METRICS] = list_events,
        [LIST_PMUS] = list_pmus,     [LIST_ENCODE] = list_encode,  [LIST_DECODE] = list_decode,
        [LIST_EXPORT] = list_export,
    };
    const enum list_mode mode = command->request.mode;
    if (mode == LIST_IMPORT)
        return list_import(command);
    const bool resolves = mode == LIST_PRESETS || mode == LIST_METRICS || mode == LIST_ENCODE;
    EACH (word, command->request.words)
        if (mode != LIST_ENCODE && !glob_check(*word, &command->error))
            return false;
    const bool opened = resolves
                            ? list_context_open(&command->context, command, NULL, &command->error)
                            : open_tables(command);
    if (!opened)
        return false;
    command->json_items = json_array();
    const bool done = modes[mode](command);
    if (done)
        write_results(command);
    json_decref(command->json_items);
    return done && arena_ok(command->arena, &command->error);
}
