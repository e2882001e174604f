/* The checks that count one loop in assembly: million, fldcw, rep, branches and flops. */
#include "check/fixture.h"

static const struct finding *judge_loop(struct check_result *result, known_loop *work,
                                        int64_t per_iteration, int64_t instructions,
                                        double tolerance_percent)
{
    const struct loop_test test = {.label = "instructions",
                                   .event = "instructions",
                                   .work = work,
                                   .iterations = (uint64_t)(instructions / per_iteration),
                                   .per_iteration = per_iteration,
                                   .runs = 100,
                                   .tolerance_percent = tolerance_percent};
    return loop_test_run(result, &test);
}

void check_million(struct check_result *result)
{
    judge_loop(result, known_loops.pair, PAIR_INSTRUCTIONS, 1000000, 1);
}

void check_fldcw(struct check_result *result)
{
    const struct finding *line =
        judge_loop(result, known_loops.fldcw, FLDCW_INSTRUCTIONS, 900000, 1);
    const double doubled_percent = 100.0 * FLDCW_LOADS / FLDCW_INSTRUCTIONS;
    double error = 0;
    if (line && finding_error(line, &error) && __builtin_fabs(error - doubled_percent) < 1)
        result_remark(result, "22% too many means that each fldcw counts as two instructions, "
                              "as it does on the Pentium 4");
}

void check_rep(struct check_result *result)
{
    const struct finding *line = judge_loop(result, known_loops.rep, REP_INSTRUCTIONS, 6000, 10);
    if (line && line->counts.min > 2 * line->expected)
        result_remark(result, "the repeats of a rep prefix seem to count as instructions, as "
                              "they do in some emulators");
}

static void judge_preset(struct check_result *result, const char *label, const char *preset,
                         known_loop *work, int64_t per_iteration)
{
    loop_test_run(result, &(struct loop_test){.label = label ? label : preset,
                                              .event = preset,
                                              .work = work,
                                              .iterations = 100000,
                                              .per_iteration = per_iteration,
                                              .runs = 10,
                                              .tolerance_percent = 1});
}

void check_branches(struct check_result *result)
{
    const int64_t conditional = BRANCHES_TAKEN + BRANCHES_NOT_TAKEN;
    known_loop *work = known_loops.branches;
    judge_preset(result, NULL, "PAPI_BR_INS", work, conditional + BRANCHES_UNCONDITIONAL);
    judge_preset(result, NULL, "PAPI_BR_CN", work, conditional);
    judge_preset(result, NULL, "PAPI_BR_UCN", work, BRANCHES_UNCONDITIONAL);
    judge_preset(result, NULL, "PAPI_BR_TKN", work, BRANCHES_TAKEN);
    judge_preset(result, NULL, "PAPI_BR_NTK", work, BRANCHES_NOT_TAKEN);
}

void check_flops(struct check_result *result)
{
    const int64_t scalars = SCALAR_DOUBLES + SCALAR_SINGLES;
    judge_preset(result, NULL, "PAPI_FP_INS", known_loops.scalar, scalars);
    judge_preset(result, NULL, "PAPI_FP_OPS", known_loops.scalar, scalars);
    judge_preset(result, NULL, "PAPI_SP_OPS", known_loops.scalar, SCALAR_SINGLES);
    judge_preset(result, NULL, "PAPI_DP_OPS", known_loops.scalar, SCALAR_DOUBLES);
    judge_preset(result, "PAPI_FP_OPS vector", "PAPI_FP_OPS", known_loops.vector, VECTOR_DOUBLES);
    judge_preset(result, "PAPI_DP_OPS vector", "PAPI_DP_OPS", known_loops.vector, VECTOR_DOUBLES);
}
