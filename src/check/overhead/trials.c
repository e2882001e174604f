/* The probes that every architecture has, and the trials that run each probe on one event set. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/environment.h"
#include "check/overhead/overhead.h"
#include "result/statistics.h"
#include "sys/process.h"

static const char region_name[] = "ctrcheck-overhead";

static void nothing(const struct probe_buffers *buffers, uint32_t unused)
{
    BETWEEN_READS(buffers, (void)unused);
}

static void nested_read(const struct probe_buffers *buffers, uint32_t unused)
{
    (void)unused;
    BETWEEN_READS(buffers, ctr_read(buffers->set, buffers->inside, buffers->count));
}

static void region(const struct probe_buffers *buffers, uint32_t unused)
{
    (void)unused;
    BETWEEN_READS(buffers, ctr_region_begin(region_name); ctr_region_end(region_name));
}

void probes_add_calls(struct overhead *overhead)
{
    const char *shm = secure_getenv(REGIONS_VARIABLE);
    overhead->regions_are_counted = shm && *shm;
    struct overhead_probe probes[] = {
        {"read", "two reads", nothing, .on_both_paths = true},
        {"nested-read", "nested read", nested_read, .on_both_paths = true},
        {"region", shm && *shm ? "region, counted" : "region, idle", .run = region}};
    if (ctr_region_begin(region_name) < 0 || ctr_region_end(region_name) < 0)
        probes[2].skip_reason = arena_copy(overhead->arena, ctr_error());
    for (size_t i = 0; i < LENGTH(probes); i++)
        APPEND(overhead->arena, overhead->probes, probes[i]);
}

/* The warm-up runs absorb the page faults and the cold caches. */
enum { WARM_UPS = 10, TIMED_READS = 100, TIMINGS = 10 };

struct trial_runner {
    struct probe_buffers buffers;
    size_t trials;
    value_t *samples; /* a row of trials for each value */
    size_t *kept;     /* how many samples each row has */
};

static void run_trial(const struct trial_runner *runner, const struct overhead_probe *probe)
{
    const struct probe_buffers *buffers = &runner->buffers;
    bool lost_counter = false;
    probe->run(buffers, probe->argument);
    for (size_t i = 0; i < buffers->count; i++) {
        if (buffers->before[i].status == CTR_COUNTED && buffers->after[i].status == CTR_COUNTED)
            runner->samples[i * runner->trials + runner->kept[i]++] =
                buffers->after[i].value - buffers->before[i].value;
        else
            lost_counter = true;
    }
    /* Once an event has lost its counter, its count is an estimate until the set is reset. */
    if (lost_counter)
        ctr_reset(buffers->set);
}

/* Subtracts the median of the empty probe, which is the first cost on each read path. */
static value_t net_of(const struct event_costs *event, const struct cost *cost)
{
    EACH (bare, event->costs)
        if (bare->path == cost->path)
            return bare->stats.n ? cost->stats.median - bare->stats.median : NAN;
    return 0;
}

static void run_probe(struct arena *arena, const struct trial_runner *runner, struct cost blank,
                      const struct set_costs *costs)
{
    for (int i = 0; i < WARM_UPS; i++)
        blank.probe->run(&runner->buffers, blank.probe->argument);
    for (size_t i = 0; i < runner->trials; i++)
        run_trial(runner, blank.probe);
    for (size_t i = 0; i < costs->events.count; i++) {
        struct cost cost = blank;
        if (runner->kept[i])
            cost.stats = statistics_of(runner->samples + i * runner->trials, runner->kept[i]);
        cost.net = net_of(&costs->events.items[i], &cost);
        APPEND(arena, costs->events.items[i].costs, cost);
        runner->kept[i] = 0;
    }
}

/* Takes the fastest of several rounds, because another task may preempt any of them. */
static double time_read(const struct probe_buffers *buffers)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < TIMINGS; round++) {
        const uint64_t start = sys_now_ns();
        for (int i = 0; i < TIMED_READS; i++)
            ctr_read(buffers->set, buffers->inside, buffers->count);
        const uint64_t took = sys_now_ns() - start;
        least = MIN(least, took);
    }
    return (double)least / TIMED_READS;
}

void trials_run(const struct overhead *overhead, ctr_set *set, size_t count, bool all_probes,
                struct set_costs *costs)
{
    struct arena *arena = overhead->arena;
    SCOPED_ARENA scratch = {0};
    const size_t trials = overhead->request->trials;
    struct ctr_value *values = NEW(&scratch, struct ctr_value, 3 * count);
    value_t *samples = NEW(&scratch, value_t, count * trials);
    size_t *kept = NEW(&scratch, size_t, count);
    if (!values || !samples || !kept) {
        arena_fail(arena);
        return;
    }
    const struct trial_runner runner = {
        {set, count, values, values + count, values + 2 * count}, trials, samples, kept};
    const enum ctr_path path = ctr_read_path(set);
    ctr_read(set, values, count);
    for (size_t i = costs->events.count; i < count; i++)
        APPEND(arena, costs->events,
               (struct event_costs){arena_copy(arena, values[i].name),
                                    arena_copy(arena, values[i].unit), .domain = values[i].domain});
    EACH (probe, overhead->probes)
        if (!probe->skip_reason && (all_probes || probe->on_both_paths))
            run_probe(arena, &runner, (struct cost){probe, .path = path}, costs);
    costs->read_ns[path] = time_read(&runner.buffers);
}
