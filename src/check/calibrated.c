/* The check of instruction counts to one part in a million, at each power of two. */
#include "check/checks.h"
#include "check/gauge.h"

enum { SHORTEST = 20, LONGEST = 30, LONGEST_WHEN_ASKED = 37 };

static struct trial trial_at(struct arena *arena, int power)
{
    return (struct trial){.label = arena_printf(arena, "2^%d", power),
                          .work = workloads.block,
                          .turns = (UINT64_C(1) << power) / BLOCK_INSTRUCTIONS,
                          .per_turn = BLOCK_INSTRUCTIONS,
                          /* One stray instruction is all that the shortest may be off by. */
                          .runs = power < 24 ? 1U << (24 - power) : 1,
                          .tolerance_percent = 0.0001};
}

void check_calibrated(struct inquiry *inquiry)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = "instructions"};
    int64_t floor = 0;
    if (!gauge_has(&gauge, workloads.block) ||
        !gauge_open(&gauge, "instructions", (struct ctr_options){.domain = CTR_USER}) ||
        !gauge_floor(&gauge, workloads.block, &floor))
        return;
    for (int power = SHORTEST; power <= (inquiry->is_long ? LONGEST_WHEN_ASKED : LONGEST);
         power++) {
        const struct trial trial = trial_at(inquiry->arena, power);
        gauge_judge(&gauge, &trial, floor);
    }
}
