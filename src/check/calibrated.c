/* Checks that loops of 2^20 instructions and up are counted to within one part in a million. */
#include <errno.h>

#include "check/fixture.h"

enum { MIN_POWER = 20, MAX_POWER = 30, MAX_POWER_LONG = 37 };

/* Adds a remark on POWER's event-based branches (EBB). Fails if an overflow's branch was lost. */
static bool report_branches(const struct fixture *fixture)
{
    struct ctr_value value;
    uint64_t taken = 0;
    uint64_t spurious = 0;
    if (ctr_read(fixture->set, &value, 1) > 0 && value.status == CTR_PARTIAL)
        return fixture_fail(fixture, "%s", value.reason);
    if (ctr_ebb_branches(fixture->set, &taken, &spurious) == 0)
        result_remark(fixture->result,
                      arena_printf(fixture->result->arena,
                                   "PM_RUN_INST_CMPL through EBB: %ju branches taken, %ju spurious",
                                   (uintmax_t)taken, (uintmax_t)spurious));
    return true;
}

void check_calibrated(struct check_result *result)
{
    FIXTURE(fixture, result, "instructions");
    static const char run_instructions[] = "r400fa"; /* POWER's PM_RUN_INST_CMPL */
    struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .flags = CTR_EBB};
    const bool has_ebb = ctr_query(run_instructions, &options) != -EOPNOTSUPP;
    options.flags = has_ebb ? CTR_EBB : 0;
    if (!fixture_has_loop(&fixture, known_loops.block) ||
        !fixture_open(&fixture, has_ebb ? run_instructions : "instructions", options) ||
        !fixture_measure_baseline(&fixture, known_loops.block))
        return;
    const int max_power = result->is_long ? MAX_POWER_LONG : MAX_POWER;
    for (int power = MIN_POWER; power <= max_power; power++) {
        const struct loop_test test = {
            .label = arena_printf(result->arena, "2^%d", power),
            .work = known_loops.block,
            .iterations = (UINT64_C(1) << power) / BLOCK_INSTRUCTIONS,
            .per_iteration = BLOCK_INSTRUCTIONS,
            /* Short loops are averaged, as their tolerance is about one instruction. */
            .runs = power < 24 ? 1U << (24 - power) : 1,
            .tolerance_percent = 0.0001};
        fixture_run_test(&fixture, &test);
        if (has_ebb && !report_branches(&fixture))
            return;
    }
}
