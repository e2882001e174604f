/* The check that a set counts the tasks that are started under it, and only when asked to. */
#include "check/checks.h"
#include "check/tasks.h"

enum { INSTRUCTIONS = 10000000 };

/* Returns whether the line passed. */
static bool judge_heir(struct inquiry *inquiry, const char *label, enum runner runner,
                       unsigned flags)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = label};
    struct finding line = {.label = label, .expected = INSTRUCTIONS, .tolerance_percent = 1};
    if (!(flags & CTR_INHERIT))
        line = (struct finding){
            .label = label, .expected = INSTRUCTIONS / 100, .relation = RELATION_AT_MOST};
    return gauge_open(&gauge, "instructions",
                      (struct ctr_options){.domain = CTR_USER, .flags = flags}) &&
           tasks_sample(&gauge, runner, INSTRUCTIONS, true, &line.sample) &&
           inquiry_judge(inquiry, line);
}

void check_inherit(struct inquiry *inquiry)
{
    judge_heir(inquiry, "thread", RUNNER_THREAD, CTR_INHERIT);
    const bool child_shows = judge_heir(inquiry, "child", RUNNER_CHILD, CTR_INHERIT);
    judge_heir(inquiry, "grandchild", RUNNER_GRANDCHILD, CTR_INHERIT);
    /* A counter that sees nothing would pass this. */
    if (child_shows)
        judge_heir(inquiry, "child, left out", RUNNER_CHILD, 0);
}
