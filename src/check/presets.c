/* The checks of PAPI's presets against known numbers of branches and floating-point operations. */
#include "check/checks.h"
#include "check/gauge.h"

static void judge_preset(struct inquiry *inquiry, const char *label, const char *preset,
                         known_loop *work, int64_t per_turn)
{
    trial_judge(inquiry, &(struct trial){.label = label ? label : preset,
                                         .event = preset,
                                         .work = work,
                                         .turns = 100000,
                                         .per_turn = per_turn,
                                         .runs = 10,
                                         .tolerance_percent = 1});
}

void check_branches(struct inquiry *inquiry)
{
    const int64_t conditional = BRANCHES_TAKEN + BRANCHES_NOT_TAKEN;
    known_loop *work = known_loops.branches;
    judge_preset(inquiry, NULL, "PAPI_BR_INS", work, conditional + BRANCHES_UNCONDITIONAL);
    judge_preset(inquiry, NULL, "PAPI_BR_CN", work, conditional);
    judge_preset(inquiry, NULL, "PAPI_BR_UCN", work, BRANCHES_UNCONDITIONAL);
    judge_preset(inquiry, NULL, "PAPI_BR_TKN", work, BRANCHES_TAKEN);
    judge_preset(inquiry, NULL, "PAPI_BR_NTK", work, BRANCHES_NOT_TAKEN);
}

void check_flops(struct inquiry *inquiry)
{
    const int64_t scalars = SCALAR_DOUBLES + SCALAR_SINGLES;
    judge_preset(inquiry, NULL, "PAPI_FP_INS", known_loops.scalar, scalars);
    judge_preset(inquiry, NULL, "PAPI_FP_OPS", known_loops.scalar, scalars);
    judge_preset(inquiry, NULL, "PAPI_SP_OPS", known_loops.scalar, SCALAR_SINGLES);
    judge_preset(inquiry, NULL, "PAPI_DP_OPS", known_loops.scalar, SCALAR_DOUBLES);
    judge_preset(inquiry, "PAPI_FP_OPS vector", "PAPI_FP_OPS", known_loops.vector, VECTOR_DOUBLES);
    judge_preset(inquiry, "PAPI_DP_OPS vector", "PAPI_DP_OPS", known_loops.vector, VECTOR_DOUBLES);
}
