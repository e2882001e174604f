#include "result/threshold.h"

enum threshold_verdict threshold_judge(const formula *threshold, operand_reader *read,
                                       const void *context)
{
    const struct count_value verdict = formula_evaluate(threshold, read, context);
    if (!status_has_value(verdict.status.code))
        return THRESHOLD_UNKNOWN;
    return verdict.value != 0 ? THRESHOLD_EXCEEDED : THRESHOLD_MET;
}

static bool is_above_limit(const struct row *row)
{
    return row->threshold_limit > 0 && row->value > row->threshold_limit;
}

void threshold_tally_add(struct threshold_tally *tally, const struct row *row)
{
    if (!status_has_value(row->status.code))
        return;
    tally->met[is_above_limit(row)] += row->threshold == THRESHOLD_MET;
    tally->exceeded[is_above_limit(row)] += row->threshold == THRESHOLD_EXCEEDED;
}

enum threshold_verdict threshold_of_mean(const struct threshold_tally *tally,
                                         const struct row *mean)
{
    const bool is_above = is_above_limit(mean);
    const size_t met = tally->met[is_above];
    const size_t exceeded = tally->exceeded[is_above];
    if (!status_has_value(mean->status.code) || met + exceeded == 0)
        return THRESHOLD_UNKNOWN;
    if (met && exceeded && !(mean->threshold_limit > 0))
        return THRESHOLD_UNKNOWN;
    return exceeded > met || (exceeded == met && is_above) ? THRESHOLD_EXCEEDED : THRESHOLD_MET;
}
