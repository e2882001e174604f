/* The check of instruction counts to one part in a million, at each power of two. */
#include <errno.h>
#include <inttypes.h>

#include "check/checks.h"
#include "check/fixture.h"

enum { MIN_POWER = 20, MAX_POWER = 30, MAX_POWER_LONG = 37 };

static struct loop_test test_at(struct arena *arena, int power)
{
    return (struct loop_test){.label = arena_printf(arena, "2^%d", power),
                              .work = known_loops.block,
                              .iterations = (UINT64_C(1) << power) / BLOCK_INSTRUCTIONS,
                              .per_iteration = BLOCK_INSTRUCTIONS,
                              /* One stray instruction is all that the shortest may be off by. */
                              .runs = power < 24 ? 1U << (24 - power) : 1,
                              .tolerance_percent = 0.0001};
}

/* Adds the last run's branches to its line. False if one that was due never came. */
static bool report_branches(const struct fixture *fixture)
{
    struct ctr_value value;
    uint64_t taken = 0;
    uint64_t spurious = 0;
    if (ctr_read(fixture->set, &value, 1) > 0 && value.status == CTR_PARTIAL) {
        result_fail(fixture->result, fixture->label, "%s", value.reason);
        return false;
    }
    if (ctr_ebb_branches(fixture->set, &taken, &spurious) == 0)
        result_remark(fixture->result,
                      "PM_RUN_INST_CMPL through EBB: %" PRIu64 " branches taken, %" PRIu64
                      " spurious",
                      taken, spurious);
    return true;
}

void check_calibrated(struct check_result *result)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = "instructions"};
    static const char run_instructions[] = "r400fa";
    struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .flags = CTR_EBB};
    const bool has_ebb = ctr_query(run_instructions, &options) != -EOPNOTSUPP;
    options.flags = has_ebb ? CTR_EBB : 0;
    int64_t baseline = 0;
    if (!fixture_has_loop(&fixture, known_loops.block) ||
        !fixture_open(&fixture, has_ebb ? run_instructions : "instructions", options) ||
        !fixture_baseline(&fixture, known_loops.block, &baseline))
        return;
    for (int power = MIN_POWER; power <= (result->is_long ? MAX_POWER_LONG : MAX_POWER); power++) {
        const struct loop_test test = test_at(result->arena, power);
        fixture_judge(&fixture, &test, baseline);
        if (has_ebb && !report_branches(&fixture))
            return;
    }
}
