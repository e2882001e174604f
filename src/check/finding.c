#include "check/finding.h"

#include <sys/param.h>

void run_counts_add(struct run_counts *counts, int64_t count)
{
    counts->min = counts->runs ? MIN(counts->min, count) : count;
    counts->max = counts->runs ? MAX(counts->max, count) : count;
    counts->sum += count;
    counts->runs++;
}

struct run_counts run_counts_of(int64_t count)
{
    return (struct run_counts){1, count, count, count};
}

double run_counts_mean(const struct run_counts *counts)
{
    return (double)counts->sum / counts->runs;
}

/* Returns measured minus expected, summed over the runs so that no division rounds it. */
static int64_t excess(const struct finding *finding)
{
    return finding->counts.sum - finding->expected * finding->counts.runs;
}

bool finding_error(const struct finding *finding, double *percent)
{
    if (!finding->counts.runs || !finding->expected)
        return false;
    *percent = 100 * (double)excess(finding) / (double)(finding->expected * finding->counts.runs);
    return true;
}

/* Returns NULL if the finding passes. */
static const char *failure_reason(const struct finding *finding)
{
    const struct run_counts *counts = &finding->counts;
    const double allowed =
        (double)(finding->expected * counts->runs) * finding->tolerance_percent / 100;
    const double over = (double)excess(finding);
    if (!counts->runs)
        return "nothing was measured";
    if (over > allowed && finding->relation != RELATION_AT_LEAST)
        return "the count is too high";
    if (-over > allowed && finding->relation != RELATION_AT_MOST)
        return counts->sum ? "the count is too low" : "the event opens, and counts nothing";
    /* An exact count is also checked run by run, because errors can cancel out in the mean. */
    if (!finding->holds_for_each && (finding->relation != RELATION_EQUAL || allowed > 0))
        return NULL;
    if (finding->relation != RELATION_AT_LEAST &&
        (double)(counts->max - finding->expected) > allowed / counts->runs)
        return "the highest count is too high";
    if (finding->relation != RELATION_AT_MOST &&
        (double)(finding->expected - counts->min) > allowed / counts->runs)
        return "the lowest count is too low";
    return NULL;
}

bool result_judge(struct check_result *result, struct finding finding)
{
    finding.reason = failure_reason(&finding);
    finding.outcome = finding.reason ? CHECK_FAIL : CHECK_PASS;
    APPEND(result->arena, result->findings, finding);
    return !finding.reason;
}

bool result_add(struct check_result *result, enum check_outcome outcome, const char *label,
                const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *reason = arena_vprintf(result->arena, format, args);
    va_end(args);
    APPEND(result->arena, result->findings,
           (struct finding){label, .outcome = outcome, .reason = reason});
    return false;
}

void result_remark(struct check_result *result, const char *remark)
{
    if (!result->findings.count)
        return;
    struct finding *last = &result->findings.items[result->findings.count - 1];
    last->reason =
        last->reason ? arena_printf(result->arena, "%s; %s", last->reason, remark) : remark;
}

/* Returns the fraction of its tolerance that a passed finding used, or 0 if it has none. */
static double tolerance_used(const struct finding *finding)
{
    double error = 0;
    if (finding->outcome != CHECK_PASS || finding->relation != RELATION_EQUAL ||
        !finding_error(finding, &error) || !(finding->tolerance_percent > 0))
        return 0;
    return __builtin_fabs(error) / finding->tolerance_percent;
}

const struct finding *result_summary(const struct check_result *result)
{
    const struct finding *summary = result->findings.items;
    EACH (finding, result->findings)
        if (finding->outcome > summary->outcome ||
            (finding->outcome == summary->outcome &&
             tolerance_used(finding) > tolerance_used(summary)))
            summary = finding;
    return summary;
}

const char *check_outcome_name(enum check_outcome outcome)
{
    static const char *const names[] = {
        [CHECK_SKIP] = "skip", [CHECK_PASS] = "pass", [CHECK_FAIL] = "fail"};
    return names[outcome];
}
