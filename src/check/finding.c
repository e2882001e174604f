#include "check/finding.h"

#include <sys/param.h>

void sample_add(struct sample *sample, int64_t count)
{
    sample->lowest = sample->runs ? MIN(sample->lowest, count) : count;
    sample->highest = sample->runs ? MAX(sample->highest, count) : count;
    sample->sum += count;
    sample->runs++;
}

struct sample sample_of(int64_t count)
{
    return (struct sample){1, count, count, count};
}

double sample_mean(const struct sample *sample)
{
    return (double)sample->sum / sample->runs;
}

/* Summed over the runs, so that it is exact. */
static int64_t excess(const struct finding *finding)
{
    return finding->sample.sum - finding->expected * finding->sample.runs;
}

bool finding_error(const struct finding *finding, double *percent)
{
    if (!finding->sample.runs || !finding->expected)
        return false;
    *percent = 100 * (double)excess(finding) / (double)(finding->expected * finding->sample.runs);
    return true;
}

/* NULL when it holds. */
static const char *fault_of(const struct finding *finding)
{
    const struct sample *sample = &finding->sample;
    const double allowed =
        (double)(finding->expected * sample->runs) * finding->tolerance_percent / 100;
    const double over = (double)excess(finding);
    if (!sample->runs)
        return "nothing was measured";
    if (over > allowed && finding->relation != RELATION_AT_LEAST)
        return "the count is too high";
    if (-over > allowed && finding->relation != RELATION_AT_MOST)
        return sample->sum ? "the count is too low" : "the event opens, and counts nothing";
    /* Where no error is allowed, errors must not cancel out. */
    if (!finding->holds_for_each && (finding->relation != RELATION_EQUAL || allowed > 0))
        return NULL;
    if (finding->relation != RELATION_AT_LEAST &&
        (double)(sample->highest - finding->expected) > allowed / sample->runs)
        return "the highest count is too high";
    if (finding->relation != RELATION_AT_MOST &&
        (double)(finding->expected - sample->lowest) > allowed / sample->runs)
        return "the lowest count is too low";
    return NULL;
}

bool inquiry_judge(struct inquiry *inquiry, struct finding finding)
{
    const char *fault = fault_of(&finding);
    finding.outcome = fault ? OUTCOME_FAIL : OUTCOME_PASS;
    finding.reason = finding.reason ? finding.reason : fault;
    APPEND(inquiry->arena, inquiry->findings, finding);
    return !fault;
}

static __attribute__((format(printf, 4, 0))) void add_words(struct inquiry *inquiry,
                                                            enum outcome outcome, const char *label,
                                                            const char *format, va_list args)
{
    const struct finding finding = {
        .label = label, .outcome = outcome, .reason = arena_vprintf(inquiry->arena, format, args)};
    APPEND(inquiry->arena, inquiry->findings, finding);
}

void inquiry_skip(struct inquiry *inquiry, const char *label, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_words(inquiry, OUTCOME_SKIP, label, format, args);
    va_end(args);
}

void inquiry_fail(struct inquiry *inquiry, const char *label, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_words(inquiry, OUTCOME_FAIL, label, format, args);
    va_end(args);
}

void inquiry_remark(struct inquiry *inquiry, const char *format, ...)
{
    if (!inquiry->findings.count)
        return;
    struct finding *last = &inquiry->findings.items[inquiry->findings.count - 1];
    va_list args;
    va_start(args, format);
    const char *remark = arena_vprintf(inquiry->arena, format, args);
    va_end(args);
    last->reason =
        last->reason ? arena_printf(inquiry->arena, "%s; %s", last->reason, remark) : remark;
}

/* How near a line that passed came to failing, for those that have a tolerance; else 0. */
static double strain(const struct finding *finding)
{
    double error = 0;
    if (finding->outcome != OUTCOME_PASS || finding->relation != RELATION_EQUAL ||
        !finding_error(finding, &error) || !(finding->tolerance_percent > 0))
        return 0;
    return (error < 0 ? -error : error) / finding->tolerance_percent;
}

const struct finding *inquiry_summary(const struct inquiry *inquiry)
{
    const struct finding *summary = inquiry->findings.items;
    EACH (finding, inquiry->findings)
        if (finding->outcome > summary->outcome ||
            (finding->outcome == summary->outcome && strain(finding) > strain(summary)))
            summary = finding;
    return summary;
}

const char *finding_outcome_name(enum outcome outcome)
{
    return outcome == OUTCOME_PASS ? "pass" : outcome == OUTCOME_FAIL ? "fail" : "skip";
}
