#include "targets.h"

#include <err.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shell_split.h"
#include "base/text.h"
#include "explain/plan.h"
#include "job/rows.h"
#include "list/export.h"
#include "metric/references.h"
#include "metric/resolve.h"
#include "result/comparison.h"
#include "vendor/catalog_file.h"

#define PMUS "/sys/bus/event_source/devices/"

static char root[] = "/tmp/ctrstat-fuzz.XXXXXX";
FILE *sink;

void require(bool holds, const char *rule)
{
    if (holds)
        return;
    warnx("broken rule: %s", rule);
    abort();
}

const char *put_file(const char *name, const char *text, size_t size)
{
    static char path[256];
    (void)snprintf(path, sizeof path, "%s%s", root, name);
    FILE *file = fopen(path, "we");
    for (char *slash = path + strlen(root); !file && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
        file = fopen(path, "we");
    }
    if (!file || fwrite(text, 1, size, file) != size || fclose(file) != 0)
        err(2, "%s", path);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_machine(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void make_machine(void)
{
    static const char *const files[][2] = {
        {"/proc/cpuinfo", "vendor_id : GenuineIntel\ncpu family : 6\nmodel : 63\n"},
        {"/proc/sys/kernel/perf_event_paranoid", "-1"},
        {"/sys/devices/system/cpu/online", "0-3"},
        {PMUS "cpu/type", "4"},
        {PMUS "cpu/format/event", "config:0-7"},
        {PMUS "cpu/format/umask", "config:8-15"},
        {PMUS "cpu/events/ticks", "event=0x3c"},
        {PMUS "uncore_cbox_0/type", "11"},
        {PMUS "uncore_cbox_0/cpumask", "0,2"},
        {PMUS "uncore_cbox_0/format/event", "config:0-7"},
        {PMUS "box/type", "12"},
        {"/catalog",
         "{\"format\": \"ctrstat-catalog\", \"version\": 1, \"tables\": [{\"name\": \"hsw_ep\","
         "\"vendor\": \"intel\", \"core\": true, \"family\": \"cpu\", \"general_counters\": 4,"
         "\"events\": [{\"name\": \"LOADS\", \"code\": \"0xd1\", \"config\": null, \"umasks\": ["
         "{\"name\": \"NEAR\", \"code\": \"0x1\", \"config\": [\"0x1d1\"]}]}]}]}"},
    };
    if (!mkdtemp(root) || atexit(remove_machine) != 0 || !(sink = fopen("/dev/null", "we")))
        err(2, "%s", root);
    for (size_t i = 0; i < LENGTH(files); i++)
        put_file(files[i][0], files[i][1], strlen(files[i][1]));
}

bool is_explained(bool is_taken, const struct error *error)
{
    require(is_taken || *error->message, "a refusal has a message");
    require(is_taken || !error->location.text ||
                error->location.offset <= strlen(error->location.text),
            "a caret stands inside the text");
    return is_taken;
}

/* Reading the vendors' tables takes far longer than a parse, so many inputs share one machine. */
static struct job *lasting_job(void)
{
    static struct arena arena;
    static struct job job;
    static unsigned uses;
    if (uses++ % 512 == 0) {
        arena_free(&arena);
        job = (struct job){.machine = {.arena = &arena, .root = root}};
        job.catalog.machine = &job.machine;
        table_list tables;
        struct error error;
        require(
            catalog_read(&job.catalog, arena_printf(&arena, "%s/catalog", root), &tables, &error),
            "the catalog is valid");
    }
    job.events = (event_list){0};
    job.warnings = (string_list){0};
    return &job;
}

static bool plan_events(struct job *job, definition_list definitions, const char *text,
                        struct error *error)
{
    struct arena *arena = job->machine.arena;
    const struct resolver resolver = {&job->machine, &job->catalog, definitions,
                                      .warnings = &job->warnings};
    const struct plan_request wanted = {&job->events, &job->catalog,
                                        .multiplex = (enum multiplex_mode)(strlen(text) % 4)};
    const struct writer writer = {.file = sink, .arena = arena};
    struct spec_list specs = {0};
    struct aggregation aggregation;
    if (!definitions_check(&resolver, error) ||
        !spec_parse(arena, (struct source_location){"-e", arena_copy(arena, text), 0}, &specs,
                    error) ||
        !resolve_events(&resolver, &specs, &job->events, error))
        return false;
    /* Planning hundreds of events is slow, and is no parsing. */
    if (job->events.count > 32)
        return true;
    job->plan = plan_make(arena, &wanted, error);
    if (!job->plan || !rows_specify(job, NULL, true, &aggregation, error))
        return false;
    explain_plan_text(&writer, job, NULL);
    struct reading *snapshot = NEW(arena, struct reading, plan_snapshot_size(job->plan));
    for (size_t slot = 0; slot < plan_snapshot_size(job->plan); slot++)
        snapshot[slot] = (struct reading){slot * 7, 2, .running_ns = 1 + slot % 2};
    aggregate_rows(&aggregation, NULL, snapshot,
                   NEW(arena, struct row, aggregation.row_specs.count));
    return true;
}

static bool run_events(const char *text, size_t size)
{
    struct error error = {0};
    (void)size;
    return is_explained(plan_events(lasting_job(), (definition_list){0}, text, &error), &error);
}

static bool plan_definitions(struct job *job, definition_list definitions, struct error *error)
{
    return !definitions.count ||
           plan_events(job, definitions, definitions.items[definitions.count - 1].name, error);
}

/* A line for each --define. */
static bool run_formulas(const char *text, size_t size)
{
    struct error error = {0};
    struct job *job = lasting_job();
    const string_list lines = text_split(job->machine.arena, text, "\n");
    definition_list definitions = {0};
    bool is_taken = size > 0;
    EACH (line, lines)
        is_taken = is_taken && definition_parse(job->machine.arena, *line, &definitions, &error);
    return size > 0 && is_explained(is_taken && plan_definitions(job, definitions, &error), &error);
}

static bool run_event_files(const char *text, size_t size)
{
    struct error error = {0};
    struct job *job = lasting_job();
    definition_list definitions = {0};
    return is_explained(definitions_read(job->machine.arena, put_file("/input", text, size),
                                         &definitions, &error) &&
                            plan_definitions(job, definitions, &error),
                        &error);
}

static bool run_cpus(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    struct cpuset set = {0};
    struct cpuset again = {0};
    (void)size;
    if (!is_explained(cpuset_parse(&set, (struct source_location){"-C", text, 0}, NULL, &error),
                      &error))
        return false;
    require(cpuset_parse(&again, (struct source_location){"-C", cpuset_text(&set, &arena), 0}, NULL,
                         &error) &&
                memcmp(&set, &again, sizeof set) == 0,
            "a CPU list reads back as itself");
    return true;
}

/* A line for each of a PMU's files. */
static bool run_sysfs(const char *text, size_t size)
{
    static const char *const names[] = {PMUS "box/format/a",      PMUS "box/format/b",
                                        PMUS "box/events/e",      PMUS "box/events/e.scale",
                                        PMUS "box/events/e.unit", PMUS "box/cpumask",
                                        PMUS "box/type"};
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    struct job job = {.machine = {.arena = &arena, .root = root}};
    job.catalog.machine = &job.machine;
    const char *end = text + size;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *next = memchr(text, '\n', (size_t)(end - text));
        put_file(names[i], text, (size_t)((next ? next : end) - text));
        text = next ? next + 1 : end;
    }
    return is_explained(plan_events(&job, (definition_list){0}, "box/e/,box/a=3,b=1/", &error),
                        &error);
}

static bool run_catalogs(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    table_list tables;
    if (!is_explained(catalog_file_read(&arena, put_file("/input", text, size), &tables, &error),
                      &error))
        return false;
    EACH (table, tables) {
        EACH (event, *table_events(*table))
            table_variants(*table, pmu_event_load_details(*table, event));
        table_decode(*table, 0x1d1);
    }
    require(catalog_write(tables, false, sink, &error), "a catalog that was read can be written");
    return true;
}

/* The commands of --compare, and the limits of a gate. */
static bool run_words(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    struct limit limit;
    (void)size;
    const bool is_limit = is_explained(limit_parse(&arena, text, &limit, &error), &error);
    return is_explained(shell_split(&arena, (struct source_location){"", text, 0}, &error),
                        &error) ||
           is_limit;
}

const struct target targets[] = {{"catalogs", run_catalogs},
                                 {"cpus", run_cpus},
                                 {"elf-files", run_elf_files},
                                 {"event-files", run_event_files},
                                 {"events", run_events},
                                 {"formulas", run_formulas},
                                 {"jit-maps", run_jit_maps},
                                 {"reports", run_reports},
                                 {"merges", run_merges},
                                 {"linux-tables", run_linux_tables},
                                 {"perfmon", run_perfmon},
                                 {"perf-lists", run_perf_lists},
                                 {"cpu-catalogs", run_cpu_catalogs},
                                 {"perf-stat", run_reports},
                                 {"recorded", run_recorded},
                                 {"sysfs", run_sysfs},
                                 {"words", run_words}};
const size_t target_count = LENGTH(targets);

bool target_feed(const struct target *target, const uint8_t *data, size_t size)
{
    if (!sink)
        make_machine();
    char *text = calloc(size + 1, 1);
    if (!text)
        err(2, "input");
    const bool is_taken = target->run(size ? memcpy(text, data, size) : text, size);
    free(text);
    return is_taken;
}
