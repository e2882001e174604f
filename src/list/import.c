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
            return fail(error, ERROR_SYSTEM, "cannot make the directory %s: %s", directory, strerror(errno));
    }
    return true;
}

static bool store(struct list_command *command, const struct cpu_catalog *catalog, const char *directory)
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
        writer_printf(command->writer, "%s: %zu events and %zu metrics from %s, in %s\n", catalog->name,
                      catalog->events.count, catalog->metrics.count, catalog->source,
                      escape(arena, path, ESCAPE_CONTROLS));
    return is_stored;
}

bool list_import(struct list_command *command)
{
    struct arena *arena = command->arena;
    struct error *error = &command->error;
    const struct list_request *request = &command->request;
    struct import_source source;
    if (!import_open(&source, arena, request->import_source, error))
        return false;
    cpu_catalog_list catalogs = {0};
    EACH (cpu, source.cpus) {
        if (!request->pmu || !(names_match_loosely(request->pmu, "all") || names_match_loosely(request->pmu, cpu->name)))
            continue;
        struct cpu_catalog catalog;
        if (!import_read(&source, cpu, &catalog, error))
            return false;
        if (request->compact)
            import_make_compact(&catalog);
        APPEND(arena, catalogs, catalog);
    }
    const char *directory = catalog_store_user_directory(arena);
    if (!directory)
        return fail(error, ERROR_INVALID, "there is no place for the catalog: neither XDG_DATA_HOME nor HOME is set");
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
