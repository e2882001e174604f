/* The check of the estimates that the library makes for multiplexed events. */
#include <errno.h>
#include <time.h>

#include "check/fixture.h"

enum { MAX_COUNTERS = 64, SLICE_MS = 4, RUN_MS = 400, BATCH_ITERATIONS = 1 << 18 };

/* Returns how many copies of an event fit at once, or 0 after adding a skipped finding. */
static size_t count_counters(struct check_result *result)
{
    FIXTURE(fixture, result, "instructions");
    if (!fixture_has_loop(&fixture, known_loops.block) ||
        !fixture_open(&fixture, "instructions", USER_MODE))
        return 0;
    for (size_t count = 1; count <= MAX_COUNTERS; count++) {
        const int code = ctr_add(fixture.set, "instructions");
        if (code == -ENOSPC)
            return count;
        if (!fixture_accepts(&fixture, code))
            return 0;
    }
    fixture_skip(&fixture, "over %d events fit at once, so none is multiplexed", MAX_COUNTERS);
    return 0;
}

/* Multiplexing is driven by time, so this runs for RUN_MS. Returns the instructions it ran. */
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
    FIXTURE(fixture, result, label);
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
            fixture_fail(&fixture, "one of %d events has no estimate: %s", count, value->reason);
            return;
        }
        was_multiplexed |= value->status == CTR_SCALED;
        run_counts_add(&line.counts, value->count);
    }
    if (was_multiplexed)
        result_judge(result, line);
    else
        fixture_skip(&fixture, "all %d events were counted throughout", count);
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
