/* Cutting a list of events into sets that fit the counters, and measuring each in turn. */
#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "check/cause.h"
#include "check/overhead/entries.h"
#include "check/overhead/trials.h"
#include "check/registers.h"
#include "machine/pmu.h"
#include "sys/process.h"
#include "vendor/libpfm.h"

/* Software events never run out of counters, and each one makes a read dearer. */
enum { FULL_SET = 16 };

struct sweep {
    struct arena *arena;
    struct overhead *overhead;
    const char *no_registers;
    string_list entries;
    size_t next;
    struct error *error;
};

static bool library_failed(struct error *error)
{
    return fail(error, ERROR_SYSTEM, "%s", ctr_error());
}

static int create(ctr_set **set, unsigned flags)
{
    const struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .flags = flags};
    return ctr_create(set, &options);
}

/* Adds entries until one finds no room, and returns how many values the set then has. */
static size_t fill(struct sweep *sweep, ctr_set *set, string_list *taken)
{
    size_t count = 0;
    for (; sweep->next < sweep->entries.count && count < FULL_SET; sweep->next++) {
        const char *entry = sweep->entries.items[sweep->next];
        const int result = ctr_add(set, entry);
        if (count && (result == -ENOSPC || result == -EMFILE))
            break;
        if (result < 0) {
            APPEND(sweep->arena, sweep->overhead->skipped_events,
                   (struct omission){entry, library_cause(sweep->arena)});
            continue;
        }
        count = (size_t)result;
        APPEND(sweep->arena, *taken, entry);
    }
    return count;
}

static bool measure_by_syscall(const struct sweep *sweep, const string_list *taken, size_t count,
                               struct batch *batch)
{
    ctr_set *set = NULL;
    const bool started = create(&set, CTR_SYSCALL_READS) == 0 &&
                         ctr_add(set, list_join(sweep->arena, *taken, ",")) == (int)count &&
                         ctr_start(set) == 0;
    if (started)
        trials_run(sweep->arena, sweep->overhead, set, count, false, batch);
    ctr_destroy(set);
    return started || library_failed(sweep->error);
}

static bool measure_next(struct sweep *sweep)
{
    ctr_set *set = NULL;
    string_list taken = {0};
    struct batch batch = {0};
    if (create(&set, 0) < 0)
        return library_failed(sweep->error);
    const size_t count = fill(sweep, set, &taken);
    const bool started = count && ctr_start(set) == 0;
    const bool in_user_space = ctr_read_path(set) == CTR_PATH_USER;
    if (started)
        trials_run(sweep->arena, sweep->overhead, set, count, true, &batch);
    ctr_destroy(set);
    if (!started)
        return !count || library_failed(sweep->error);
    if (!in_user_space)
        batch.reads[CTR_PATH_USER].obstacle =
            sweep->no_registers ? sweep->no_registers
                                : "that is for sets in which each event is one of the CPU's own "
                                  "counters, and never has to share it";
    else if (!measure_by_syscall(sweep, &taken, count, &batch))
        return false;
    APPEND(sweep->arena, sweep->overhead->batches, batch);
    return arena_ok(sweep->arena, sweep->error);
}

static bool measure(struct arena *arena, const struct check_request *request,
                    struct overhead *overhead, struct error *error)
{
    struct machine machine = {.arena = arena, .root = ""};
    struct catalog catalog = {.machine = &machine};
    struct sweep sweep = {arena, overhead, .error = error};
    *overhead = (struct overhead){request, .regions_are_counted = probes_regions_are_counted()};
    /* Left to the library, libpfm4 would take its options from the environment. */
    (void)libpfm_load();
    EACH (list, request->event_lists)
        if (!entries_add(&catalog, *list, &sweep.entries, &overhead->warnings, error))
            return false;
    if (!request->event_lists.count)
        sweep.entries = text_split(
            arena,
            machine_has_core_pmu(&machine) ? "instructions cycles" : "task-clock page-faults", " ");

    /* Moving would add its own cost, and a hybrid CPU's other cores have other counters. */
    overhead->cpu = sys_stay_on_cpu();
    const struct registers registers = registers_try(&machine);
    sweep.no_registers = registers.obstacle;
    overhead->probes = probes_list(arena, registers.obstacle);
    bool done = arena_ok(arena, error);
    while (done && sweep.next < sweep.entries.count)
        done = measure_next(&sweep);
    ctr_destroy(registers.key);
    return done && arena_ok(arena, error);
}

static bool has_costs(const struct overhead *overhead)
{
    EACH (batch, overhead->batches)
        EACH (event, batch->events)
            EACH (cost, event->costs)
                if (cost->stats.n)
                    return true;
    return false;
}

int overhead_run(const struct check_request *request, const struct writer *writer,
                 struct error *error)
{
    struct overhead overhead;
    if (!measure(writer->arena, request, &overhead, error))
        return EXIT_CHECK_ERROR;
    (request->json ? overhead_write_json : overhead_write_text)(writer, &overhead);
    return has_costs(&overhead) ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}
