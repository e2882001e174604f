#include "result/threshold.h"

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
