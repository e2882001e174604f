/* The check of instruction counts to one part in a million, at each power of two. */
#include <errno.h>
#include <inttypes.h>

#include "check/checks.h"
#include "check/gauge.h"

enum { SHORTEST = 20, LONGEST = 30, LONGEST_WHEN_ASKED = 37 };

static struct trial trial_at(struct arena *arena, int power)
{
    return (struct trial){.label = arena_printf(arena, "2^%d", power),
                          .work = known_loops.block,
                          .turns = (UINT64_C(1) << power) / BLOCK_INSTRUCTIONS,
                          .per_turn = BLOCK_INSTRUCTIONS,
                          /* One stray instruction is all that the shortest may be off by. */
                          .runs = power < 24 ? 1U << (24 - power) : 1,
                          .tolerance_percent = 0.0001};
}

/* Adds the last run's branches to its line. False if one that was due never came. */
static bool report_branches(const struct gauge *gauge)
{
    struct ctr_value value;
    uint64_t taken = 0;
    uint64_t spurious = 0;
    if (ctr_read(gauge->set, &value, 1) > 0 && value.status == CTR_PARTIAL) {
        inquiry_fail(gauge->inquiry, gauge->label, "%s", value.reason);
        return false;
    }
    if (ctr_ebb_branches(gauge->set, &taken, &spurious) == 0)
        inquiry_remark(gauge->inquiry,
                       "PM_RUN_INST_CMPL through EBB: %" PRIu64 " branches taken, %" PRIu64
                       " spurious",
                       taken, spurious);
    return true;
}

void check_calibrated(struct inquiry *inquiry)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = "instructions"};
    static const char run_instructions[] = "r400fa";
    struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .flags = CTR_EBB};
    const bool has_ebb = ctr_query(run_instructions, &options) != -EOPNOTSUPP;
    options.flags = has_ebb ? CTR_EBB : 0;
    int64_t floor = 0;
    if (!gauge_has(&gauge, known_loops.block) ||
        !gauge_open(&gauge, has_ebb ? run_instructions : "instructions", options) ||
        !gauge_floor(&gauge, known_loops.block, &floor))
        return;
    for (int power = SHORTEST; power <= (inquiry->is_long ? LONGEST_WHEN_ASKED : LONGEST);
         power++) {
        const struct trial trial = trial_at(inquiry->arena, power);
        gauge_judge(&gauge, &trial, floor);
        if (has_ebb && !report_branches(&gauge))
            return;
    }
}
