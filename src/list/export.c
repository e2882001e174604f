/* ctrlist --export: writes tables as a version 1 catalog, or a CPU's catalog as one of version 2.
 */
#include "list/export.h"

#include "list/print.h"
#include "vendor/catalog_file.h"
#include "vendor/import/source.h"

static json_t *write_named(struct arena *arena, bool compact, const char *name,
                           const char *description)
{
    return named_json(arena, name, compact || !*description ? NULL : description);
}

static json_t *write_config(const struct pmu_event_code *code)
{
    size_t count = PMU_EVENT_WORDS;
    while (count > 1 && !code->config[count - 1])
        count--;
    json_t *words = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(&words, json_hex(code->config[i]));
    return words;
}

static json_t *write_umasks(bool compact, struct event_table *table, struct pmu_event *event)
{
    json_t *list = json_array();
    EACH (umask, event->umasks) {
        struct pmu_event_code code;
        json_t *object = write_named(table->arena, compact, umask->name, umask->description);
        json_put(&object, "code", json_hex(umask->code));
        if (umask->is_default)
            json_put(&object, "default", json_true());
        json_put(&object, "config",
                 table_encode(table, event, umask->name, &code) ? json_null()
                                                                : write_config(&code));
        json_push(&list, object);
    }
    return list;
}

static json_t *write_modifiers(struct arena *arena, bool compact, const struct pmu_event *event)
{
    json_t *list = json_array();
    EACH (modifier, event->modifiers) {
        json_t *object = write_named(arena, compact, modifier->name, modifier->description);
        json_put(&object, "flag", json_boolean(modifier->is_flag));
        json_push(&list, object);
    }
    return list;
}

static json_t *write_event(bool compact, struct event_table *table, struct pmu_event *event)
{
    struct pmu_event_code code;
    json_t *object = write_named(table->arena, compact, event->name, event->description);
    json_put(&object, "code", json_hex(event->code));
    if (table_encode(table, event, "", &code))
        json_put(&object, "config", json_null());
    else if (code.config[0] != event->code || code.config[1] || code.config[2])
        json_put(&object, "config", write_config(&code));
    if (event->umasks.count)
        json_put(&object, "umasks", write_umasks(compact, table, event));
    if (event->modifiers.count)
        json_put(&object, "modifiers", write_modifiers(table->arena, compact, event));
    return object;
}

static json_t *write_table(bool compact, struct event_table *table)
{
    json_t *object = json_pack("{s:s, s:o, s:s, s:b, s:s, s:i, s:i, s:b}", "name", table->name,
                               "description", json_text(table->arena, table->description), "vendor",
                               table->vendor, "core", table->is_core, "family", table->family,
                               "general_counters", table->general_counters, "fixed_counters",
                               table->fixed_counters, "compact", compact || table->is_compact);
    if (table->box != NO_BOX) {
        json_put(&object, "box", json_integer(table->box));
        json_put(&object, "box_count", json_integer(table->box_count));
    }
    json_t *list = json_array();
    const pmu_event_list *events = table_events(table);
    EACH (event, *events)
        json_push(&list, write_event(compact, table, event));
    json_put(&object, "events", list);
    if (!table->arena->failed)
        return object;
    json_decref(object);
    return NULL;
}

bool catalog_write(table_list tables, bool compact, FILE *stream, struct error *error)
{
    json_t *list = json_array();
    EACH (table, tables)
        json_push(&list, write_table(compact, *table));
    json_t *root = json_pack("{s:s, s:i}", "format", CATALOG_FORMAT, "version", CATALOG_VERSION);
    json_put(&root, "tables", list);
    const bool is_whole = root && (json_dumpf(root, stream, JSON_INDENT(1)) == 0 || ferror(stream));
    json_decref(root);
    if (!is_whole)
        return fail_memory(error);
    (void)fputc('\n', stream);
    return true;
}

/* The layers of the catalog, such as an import over the shipped one, become one file. */
static bool write_catalog(struct list_command *command, struct catalog *cpu)
{
    struct catalog_reader *reader = catalog_reader(cpu);
    struct cpu_catalog whole = reader->catalog;
    if (!cpu_catalog_events(reader, &whole.events, &command->error) ||
        !cpu_catalog_metrics(reader, &whole.metrics, &command->error))
        return false;
    if (command->request.compact)
        import_make_compact(&whole);
    FILE *file = command->writer->file;
    return cpu_catalog_write(&whole, file) || ferror(file) || fail_memory(&command->error);
}

bool list_export(struct list_command *command)
{
    const struct list_request *request = &command->request;
    const bool takes_catalog = request->exports_catalog || !command->tables.count;
    command->found = true;
    if (!takes_catalog)
        return catalog_write(command->tables, request->compact, command->writer->file,
                             &command->error);
    if (command->cpus.count == 1 && catalog_reader(&command->cpus.items[0]->catalog))
        return write_catalog(command, &command->cpus.items[0]->catalog);
    if (command->cpus.count > 1)
        return fail(&command->error, ERROR_INVALID,
                    "a catalog of perf's names holds one CPU, and these are %zu",
                    command->cpus.count) ||
               with_hint(&command->error, "name one with --pmu; --pmus lists the choices");
    return fail(&command->error, ERROR_INVALID, "there is no %s to export",
                request->exports_catalog ? "catalog of perf's names" : "event table") ||
           with_hint(&command->error, "name one with --pmu; --pmus lists the choices");
}
