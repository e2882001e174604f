/* ctrlist --import: makes catalogs of the user's copy of the vendors' tables, and stores them. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "list/list.h"
#include "print/escape.h"
#include "print/output.h"
#include "vendor/catalog_store.h"
#include "vendor/cpu_models.h"
#include "vendor/import/source.h"

typedef ARRAY(struct cpu_catalog) cpu_catalog_list;

static bool make_directories(struct arena *arena, const char *path, struct error *error)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *directory = arena_slice(arena, path, (size_t)(end - path));
        if (mkdir(directory, ACCESSPERMS) != 0 && errno != EEXIST)
            return fail(error, ERROR_SYSTEM, "cannot make the directory %s: %s", directory,
                        strerror(errno));
    }
    return true;
}

static bool store(struct list_command *command, const struct cpu_catalog *catalog,
                  const char *directory)
{
    struct arena *arena = command->arena;
    struct error *error = &command->error;
    const char *path = catalog_store_path(arena, directory, catalog->name);
    struct output output = {0};
    const bool is_stored = output_open(&output, arena, (struct destination){.path = path}, error) &&
                           (cpu_catalog_write(catalog, output.writer.file) || fail_memory(error)) &&
                           output_deliver(&output, error);
    output_close(&output);
    if (is_stored)
        writer_printf(command->writer, "%s: %zu events and %zu metrics from %s, in %s\n",
                      catalog->name, catalog->events.count, catalog->metrics.count, catalog->source,
                      escape(arena, path, ESCAPE_CONTROLS));
    return is_stored;
}

static bool add_catalog(struct list_command *command, struct import_source *source,
                        const struct import_cpu *cpu, cpu_catalog_list *catalogs)
{
    struct cpu_catalog catalog;
    if (!cpu || !import_read(source, cpu, &catalog, &command->error))
        return false;
    /* A compact catalog is made to take the place of a shipped one. */
    if (command->request.compact)
        import_make_compact(&catalog);
    else if (!import_compare_with_shipped(source, &catalog, &command->error))
        return false;
    return APPEND(command->arena, *catalogs, catalog) || fail_memory(&command->error);
}

static bool read_catalogs(struct list_command *command, struct import_source *source,
                          cpu_catalog_list *catalogs)
{
    const struct list_request *request = &command->request;
    struct error *error = &command->error;
    if (!request->pmu) {
        struct machine machine;
        return machine_open(&machine, command->arena, request->sysroot, error) &&
               add_catalog(command, source, import_cpu_of_machine(source, &machine, error),
                           catalogs);
    }
    if (!names_match_loosely(request->pmu, "all"))
        return add_catalog(command, source, import_cpu_named(source, request->pmu, error),
                           catalogs);
    if (source->is_for_any_cpu)
        return fail(error, ERROR_INVALID,
                    "perf's list is about one CPU, so it cannot be imported with --pmu all");
    EACH (cpu, source->cpus)
        if (!add_catalog(command, source, cpu, catalogs))
            return false;
    return true;
}

/* All is read before anything is stored, so a damaged source leaves the earlier catalogs alone. */
bool list_import(struct list_command *command)
{
    struct arena *arena = command->arena;
    struct error *error = &command->error;
    struct import_source source;
    cpu_catalog_list catalogs = {0};
    if (!import_open(&source, arena, command->request.import_source, error) ||
        !read_catalogs(command, &source, &catalogs) || !arena_ok(arena, error))
        return false;
    const char *directory = catalog_store_user_directory(arena);
    if (!directory)
        return fail(error, ERROR_INVALID,
                    "there is no place for the catalog: neither XDG_DATA_HOME nor HOME is set");
    if (!make_directories(arena, directory, error))
        return false;
    EACH (catalog, catalogs)
        if (!store(command, catalog, directory))
            return false;
    EACH (note, source.notes)
        list_note(command, "%s", *note);
    command->found = catalogs.count > 0;
    return arena_ok(arena, error);
}
