/* The importers, and the reader of the catalogs that they make. */
#include <string.h>

#include "base/text.h"
#include "targets.h"
#include "vendor/cpu_catalog_file.h"
#include "vendor/import/source.h"

enum { SAMPLED_EVENTS = 16, SAMPLED_CPUS = 4 };

/* Form feeds divide the input among the files. Returns the directory of the first. */
static const char *put_files(struct arena *arena, const char *const *names, size_t count,
                             const char *text, size_t size)
{
    const char *directory = NULL;
    const char *end = text + size;
    for (size_t i = 0; i < count; i++) {
        const char *next = memchr(text, '\f', (size_t)(end - text));
        const char *path = put_file(names[i], text, (size_t)((next ? next : end) - text));
        if (!directory)
            directory = arena_slice(arena, path, (size_t)(strrchr(path, '/') - path));
        text = next ? next + 1 : end;
    }
    return directory;
}

static void require_round_trip(struct arena *arena, const struct cpu_catalog *catalog)
{
    struct error error = {0};
    const char *path = arena_copy(arena, put_file("/written", "", 0));
    FILE *file = fopen(path, "we");
    require(file && cpu_catalog_write(catalog, file) && fclose(file) == 0,
            "a catalog can be written");
    struct catalog_reader *reader = cpu_catalog_open(arena, path, &error);
    require(reader, "a written catalog opens");
    catalog_event_list events;
    for (size_t i = 0; i < catalog->events.count && i < SAMPLED_EVENTS; i++) {
        const struct catalog_event *event = &catalog->events.items[i];
        require(cpu_catalog_find(reader, event->name, &events, &error) &&
                    FIND(found, events, strcmp(found->terms, event->terms) == 0),
                "a search finds each event");
    }
    catalog_metric_list metrics;
    require(cpu_catalog_metrics(reader, &metrics, &error) &&
                metrics.count == catalog->metrics.count,
            "every metric reads back");
    require(cpu_catalog_events(reader, &events, &error) && events.count == catalog->events.count,
            "every event reads back");
}

static bool import(struct arena *arena, const char *path)
{
    struct error error = {0};
    struct import_source source;
    if (!is_explained(import_open(&source, arena, path, &error), &error))
        return false;
    if (source.is_for_any_cpu)
        import_add_cpu(&source, "skylakex", "x86");
    for (size_t i = 0; i < source.cpus.count && i < SAMPLED_CPUS; i++) {
        struct cpu_catalog catalog;
        if (!is_explained(import_read(&source, &source.cpus.items[i], &catalog, &error), &error))
            return false;
        EACH (id, catalog.ids)
            cpu_catalog_id_matches(catalog.arch, *id, "GenuineIntel-6-55-4");
        require_round_trip(arena, &catalog);
    }
    return true;
}

bool run_linux_tables(const char *text, size_t size)
{
    static const char *const names[] = {"/linux/x86/mapfile.csv", "/linux/x86/common.json",
                                        "/linux/x86/skylakex/events.json"};
    SCOPED_ARENA arena = {0};
    return import(&arena, put_files(&arena, names, LENGTH(names), text, size));
}

bool run_perfmon(const char *text, size_t size)
{
    static const char *const names[] = {"/perfmon/mapfile.csv", "/perfmon/A/toy_events.json",
                                        "/perfmon/A/toy_metrics.json",
                                        "/perfmon/A/toy_latency.json"};
    SCOPED_ARENA arena = {0};
    return import(&arena, put_files(&arena, names, LENGTH(names), text, size));
}

bool run_perf_lists(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    return import(&arena, arena_copy(&arena, put_file("/input", text, size)));
}

bool run_cpu_catalogs(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    struct catalog_reader *reader =
        cpu_catalog_open(&arena, put_file("/input", text, size), &error);
    struct cpu_catalog catalog = reader ? reader->catalog : (struct cpu_catalog){0};
    const bool is_taken = reader &&
                          cpu_catalog_find(reader, "toy.loads", &catalog.events, &error) &&
                          cpu_catalog_metrics(reader, &catalog.metrics, &error) &&
                          cpu_catalog_events(reader, &catalog.events, &error);
    if (is_taken)
        require_round_trip(&arena, &catalog);
    return is_explained(is_taken, &error);
}
