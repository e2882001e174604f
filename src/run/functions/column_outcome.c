#include "run/functions/column_outcome.h"

#include <sys/param.h>

static const struct count_status estimated = {
    .code = STATUS_SCALED, .reason = "an estimate from samples. The totals are counted in full"};
static const struct count_status lost = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: the kernel dropped records, as they came faster than ctrstat could "
              "read them, and their events are not attributed. Sample less often, as with "
              "page-faults/period=100/, or raise 'ulimit -l' if it is low"};
static const struct count_status incomplete = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: some events left no sample in code that is known, and are not "
              "attributed"};

/* A clock's timer runs a little longer than the clock at each task switch. Rows are never scaled
 * up. */
static uint64_t attribute_up_to(const struct profile *profile, size_t column, uint64_t total)
{
    value_t sampled = 0;
    EACH (function, profile->functions)
        sampled += function->counts[column];
    uint64_t attributed = 0;
    EACH (function, profile->functions) {
        if (sampled > total)
            function->counts[column] = (uint64_t)(function->counts[column] / sampled * total);
        attributed += function->counts[column];
    }
    return attributed;
}

struct column_outcome column_settle(const struct profile *profile, size_t index,
                                    const struct plan *plan, const struct reading *total)
{
    const struct profile_column *column = &profile->columns.items[index];
    struct column_outcome outcome = {.frame = {.period = column->period, .tasks = column->tasks}};
    struct sampling_frame *frame = &outcome.frame;
    if (!column->period)
        return outcome;
    /* A counter serves one of the plan's tasks, and perhaps all those that were started. */
    const value_t most_tasks = column->tasks - plan->tasks + 1;
    value_t most_left = 0;
    for (size_t target = 0; target < column->group->targets.count; target++) {
        const uint64_t count = total[plan_slot(column->group, target, column->member)].value;
        frame->total += count;
        most_left += MIN(most_tasks * column->period, count);
    }
    outcome.attributed = attribute_up_to(profile, index, frame->total);
    frame->unseen = frame->total - outcome.attributed;
    /* A clock that may not sample the kernel still counts its time, which is no function's. */
    if (column_member(column)->evsel->open_as_user && !column->lost_records)
        frame->unseen = (uint64_t)MIN(most_left, frame->unseen);

    if (column_is_exact(column) && frame->unseen)
        outcome.status = column->lost_records ? lost : incomplete;
    else if (!column_is_exact(column) && frame->total)
        outcome.status = column->lost_records ? lost : estimated;
    return outcome;
}
