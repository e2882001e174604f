/* The checks of one short loop's instructions: million, fldcw and rep. */
#include "check/checks.h"
#include "check/gauge.h"

static const struct finding *judge_loop(struct inquiry *inquiry, known_loop *work, int64_t per_turn,
                                        int64_t instructions, double tolerance_percent)
{
    return trial_judge(inquiry, &(struct trial){.label = "instructions",
                                                .event = "instructions",
                                                .work = work,
                                                .turns = (uint64_t)(instructions / per_turn),
                                                .per_turn = per_turn,
                                                .runs = 100,
                                                .tolerance_percent = tolerance_percent});
}

void check_million(struct inquiry *inquiry)
{
    judge_loop(inquiry, known_loops.pair, PAIR_INSTRUCTIONS, 1000000, 1);
}

void check_fldcw(struct inquiry *inquiry)
{
    const struct finding *line =
        judge_loop(inquiry, known_loops.fldcw, FLDCW_INSTRUCTIONS, 900000, 1);
    const double doubled_percent = 100.0 * FLDCW_LOADS / FLDCW_INSTRUCTIONS;
    double error = 0;
    if (line && finding_error(line, &error) && error > doubled_percent - 1 &&
        error < doubled_percent + 1)
        inquiry_remark(inquiry, "22%% too many means that each fldcw counts as two instructions, "
                                "as it does on the Pentium 4");
}

void check_rep(struct inquiry *inquiry)
{
    const struct finding *line = judge_loop(inquiry, known_loops.rep, REP_INSTRUCTIONS, 6000, 10);
    if (line && line->sample.lowest > 2 * line->expected)
        inquiry_remark(inquiry, "the repeats of a rep prefix seem to count as instructions, as "
                                "they do in some emulators");
}
