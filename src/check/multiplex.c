/* The check of the estimates for events that take turns on the counters. */
#include <errno.h>
#include <time.h>

#include "check/checks.h"
#include "check/fixture.h"

enum { MAX_COUNTERS = 64, SLICE_MS = 4, RUN_MS = 400, BATCH_ITERATIONS = 1 << 18 };

/* How many copies of the event fit at once; 0, with a line added, if that can't be found. */
static size_t count_counters(struct check_result *result)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = "instructions"};
    if (!fixture_has_loop(&fixture, known_loops.block) ||
        !fixture_open(&fixture, "instructions", (struct ctr_options){.domain = CTR_USER}))
        return 0;
    for (size_t count = 1; count <= MAX_COUNTERS; count++) {
        const int code = ctr_add(fixture.set, "instructions");
        if (code == -ENOSPC)
            return count;
        if (!fixture_accepts(&fixture, code))
            return 0;
    }
    result_skip(result, fixture.label, "over %d events fit at once, so none would take turns",
                MAX_COUNTERS);
    return 0;
}

/* Turns come by the clock, so this runs for a time. Returns the instructions that it took. */
static int64_t work_steadily(void)
{
    const clock_t end = clock() + (clock_t)RUN_MS * CLOCKS_PER_SEC / 1000;
    int64_t instructions = 0;
    do {
        known_loops.block(BATCH_ITERATIONS);
        instructions += (int64_t)BATCH_ITERATIONS * BLOCK_INSTRUCTIONS;
    } while (clock() < end);
    return instructions;
}

static void judge_estimates(struct check_result *result, const char *label,
                            enum ctr_multiplex multiplex, const char *events)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = label};
    struct finding line = {.label = label, .tolerance_percent = 5, .holds_for_each = true};
    struct ctr_value values[2 * MAX_COUNTERS];
    if (!fixture_open(&fixture, events,
                      (struct ctr_options){
                          .domain = CTR_USER, .multiplex = multiplex, .slice_ms = SLICE_MS}) ||
        !fixture_start(&fixture))
        return;
    line.expected = work_steadily();
    const int count = ctr_stop(fixture.set, values, LENGTH(values));
    bool was_multiplexed = false;
    if (!fixture_accepts(&fixture, count))
        return;
    for (const struct ctr_value *value = values; value < values + count; value++) {
        if (value->status > CTR_SCALED) {
            result_fail(result, label, "one of %d events has no estimate: %s", count,
                        value->reason);
            return;
        }
        was_multiplexed |= value->status == CTR_SCALED;
        run_counts_add(&line.counts, value->count);
    }
    if (was_multiplexed)
        result_judge(result, line);
    else
        result_skip(result, label, "all %d events were counted throughout", count);
}

void check_multiplex(struct check_result *result)
{
    const size_t counters = count_counters(result);
    const char *events = "instructions";
    if (!counters)
        return;
    for (size_t i = 1; i < 2 * counters; i++)
        events = arena_printf(result->arena, "%s,instructions", events);
    judge_estimates(result, "kernel", CTR_MULTIPLEX_KERNEL, events);
    judge_estimates(result, "software", CTR_MULTIPLEX_USER, events);
}
