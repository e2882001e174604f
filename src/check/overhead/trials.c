#include "check/overhead/trials.h"

#include <math.h>
#include <sys/param.h>

#include "result/statistics.h"
#include "sys/process.h"

/* The first runs pay for page faults and cold caches. */
enum { WARM_UPS = 10, TIMED_READS = 100, TIMINGS = 10 };

struct runner {
    struct bracket bracket;
    size_t trials;
    value_t *samples; /* a row of trials for each value */
    size_t *kept;     /* how much of each row is filled */
};

static void run_trial(const struct runner *runner, const struct probe *probe)
{
    const struct bracket *bracket = &runner->bracket;
    bool is_spoilt = false;
    probe->run(bracket, probe->argument);
    for (size_t i = 0; i < bracket->count; i++) {
        if (bracket->before[i].status == CTR_COUNTED && bracket->after[i].status == CTR_COUNTED)
            runner->samples[i * runner->trials + runner->kept[i]++] =
                bracket->after[i].value - bracket->before[i].value;
        else
            is_spoilt = true;
    }
    /* An event that has once lost its counter stays an estimate until then. */
    if (is_spoilt)
        ctr_reset(bracket->set);
}

/* The first of a path's costs is that of the empty probe. */
static value_t net_of(const struct event_costs *event, const struct cost *cost)
{
    EACH (bare, event->costs)
        if (bare->path == cost->path)
            return bare->stats.n ? cost->stats.median - bare->stats.median : NAN;
    return 0;
}

static void run_probe(struct arena *arena, const struct runner *runner, struct cost blank,
                      const struct batch *batch)
{
    for (int i = 0; i < WARM_UPS; i++)
        blank.probe->run(&runner->bracket, blank.probe->argument);
    for (size_t i = 0; i < runner->trials; i++)
        run_trial(runner, blank.probe);
    for (size_t i = 0; i < batch->events.count; i++) {
        struct cost cost = blank;
        if (runner->kept[i])
            cost.stats = statistics_of(runner->samples + i * runner->trials, runner->kept[i]);
        cost.net = net_of(&batch->events.items[i], &cost);
        APPEND(arena, batch->events.items[i].costs, cost);
        runner->kept[i] = 0;
    }
}

/* The quickest of several rounds, as another task may take the CPU in any of them. */
static double time_read(const struct bracket *bracket)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < TIMINGS; round++) {
        const uint64_t start = sys_now_ns();
        for (int i = 0; i < TIMED_READS; i++)
            ctr_read(bracket->set, bracket->inside, bracket->count);
        const uint64_t took = sys_now_ns() - start;
        least = MIN(least, took);
    }
    return (double)least / TIMED_READS;
}

void trials_run(struct arena *arena, const struct overhead *overhead, ctr_set *set, size_t count,
                bool all_probes, struct batch *batch)
{
    SCOPED_ARENA scratch = {0};
    const size_t trials = overhead->request->trials;
    struct ctr_value *values = NEW(&scratch, struct ctr_value, 3 * count);
    value_t *samples = NEW(&scratch, value_t, count * trials);
    size_t *kept = NEW(&scratch, size_t, count);
    if (!values || !samples || !kept) {
        arena_fail(arena);
        return;
    }
    const struct runner runner = {
        {set, count, values, values + count, values + 2 * count}, trials, samples, kept};
    const enum ctr_path path = ctr_read_path(set);
    ctr_read(set, values, count);
    for (size_t i = batch->events.count; i < count; i++)
        APPEND(arena, batch->events,
               (struct event_costs){arena_copy(arena, values[i].name),
                                    arena_copy(arena, values[i].unit), .domain = values[i].domain});
    EACH (probe, overhead->probes)
        if (!probe->obstacle && (all_probes || probe->on_both_paths))
            run_probe(arena, &runner, (struct cost){probe, .path = path}, batch);
    batch->reads[path] = (struct read_time){.ns = time_read(&runner.bracket)};
}
