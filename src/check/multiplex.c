/* The check of the estimates for events that take turns on the counters. */
#include <errno.h>
#include <time.h>

#include "check/checks.h"
#include "check/gauge.h"

enum { MOST_COUNTERS = 64, SLICE_MS = 4, RUN_MS = 400, TURNS_AT_A_TIME = 1 << 18 };

/* How many copies of the event fit at once; 0, with a line added, if that can't be found. */
static size_t count_counters(struct inquiry *inquiry)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = "instructions"};
    if (!gauge_has(&gauge, known_loops.block) ||
        !gauge_open(&gauge, "instructions", (struct ctr_options){.domain = CTR_USER}))
        return 0;
    for (size_t count = 1; count <= MOST_COUNTERS; count++) {
        const int result = ctr_add(gauge.set, "instructions");
        if (result == -ENOSPC)
            return count;
        if (!gauge_accepts(&gauge, result))
            return 0;
    }
    inquiry_skip(inquiry, gauge.label, "over %d events fit at once, so none would take turns",
                 MOST_COUNTERS);
    return 0;
}

/* Turns come by the clock, so this runs for a time. Returns the instructions that it took. */
static int64_t work_steadily(void)
{
    const clock_t end = clock() + (clock_t)RUN_MS * CLOCKS_PER_SEC / 1000;
    int64_t instructions = 0;
    do {
        known_loops.block(TURNS_AT_A_TIME);
        instructions += (int64_t)TURNS_AT_A_TIME * BLOCK_INSTRUCTIONS;
    } while (clock() < end);
    return instructions;
}

static void judge_estimates(struct inquiry *inquiry, const char *label, enum ctr_multiplex way,
                            const char *events)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = label};
    struct finding line = {.label = label, .tolerance_percent = 5, .holds_for_each = true};
    struct ctr_value values[2 * MOST_COUNTERS];
    if (!gauge_open(
            &gauge, events,
            (struct ctr_options){.domain = CTR_USER, .multiplex = way, .slice_ms = SLICE_MS}) ||
        !gauge_start(&gauge))
        return;
    line.expected = work_steadily();
    const int count = ctr_stop(gauge.set, values, LENGTH(values));
    bool took_turns = false;
    if (!gauge_accepts(&gauge, count))
        return;
    for (const struct ctr_value *value = values; value < values + count; value++) {
        if (value->status > CTR_SCALED) {
            inquiry_fail(inquiry, label, "one of %d events has no estimate: %s", count,
                         value->reason);
            return;
        }
        took_turns |= value->status == CTR_SCALED;
        sample_add(&line.sample, value->count);
    }
    if (took_turns)
        inquiry_judge(inquiry, line);
    else
        inquiry_skip(inquiry, label, "all %d events were counted throughout", count);
}

void check_multiplex(struct inquiry *inquiry)
{
    const size_t counters = count_counters(inquiry);
    const char *events = "instructions";
    if (!counters)
        return;
    for (size_t i = 1; i < 2 * counters; i++)
        events = arena_printf(inquiry->arena, "%s,instructions", events);
    judge_estimates(inquiry, "kernel", CTR_MULTIPLEX_KERNEL, events);
    judge_estimates(inquiry, "software", CTR_MULTIPLEX_USER, events);
}
