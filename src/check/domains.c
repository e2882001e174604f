/* The check that privilege levels are told apart, and that each scope counts. */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/cpuset.h"
#include "check/checks.h"
#include "check/tasks.h"
#include "sys/process.h"

enum { INSTRUCTIONS = 1000000, SYSTEM_CALLS = 200, FEWEST_IN_A_CALL = 10, RUNS = 10 };

/* The calls take under 1% as many instructions as the loop in user mode, and more in the kernel. */
static void loop_and_call(uint64_t turns)
{
    known_loops.pair(turns);
    for (int i = 0; i < SYSTEM_CALLS; i++)
        (void)getppid();
}

/* Interrupts add to the kernel's part, so the least of several runs stands for all. */
static bool count_in(struct inquiry *inquiry, const char *label, unsigned domain, int64_t *count)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = label};
    return gauge_has(&gauge, known_loops.pair) &&
           gauge_open(&gauge, "instructions", (struct ctr_options){.domain = domain}) &&
           gauge_least(&gauge, loop_and_call, INSTRUCTIONS / PAIR_INSTRUCTIONS, RUNS, count);
}

static bool judge_count(struct inquiry *inquiry, const char *label, int64_t count,
                        enum relation relation, int64_t expected, double tolerance_percent)
{
    return inquiry_judge(inquiry, (struct finding){.label = label,
                                                   .expected = expected,
                                                   .relation = relation,
                                                   .tolerance_percent = tolerance_percent,
                                                   .sample = sample_of(count)});
}

static void judge_levels(struct inquiry *inquiry)
{
    int64_t user = 0;
    int64_t both = 0;
    int64_t other = 0;
    if (!count_in(inquiry, "user", CTR_USER, &user))
        return;
    if (!judge_count(inquiry, "user", user, RELATION_EQUAL, INSTRUCTIONS, 1) && user > INSTRUCTIONS)
        inquiry_remark(inquiry, "the kernel's work may be counted as the user's");
    if (!count_in(inquiry, "user + kernel", CTR_USER | CTR_KERNEL, &both))
        return;
    if (!judge_count(inquiry, "user + kernel", both, RELATION_AT_LEAST,
                     user + (int64_t)SYSTEM_CALLS * FEWEST_IN_A_CALL, 0))
        inquiry_remark(inquiry, "counting the kernel too adds nothing for %d system calls",
                       SYSTEM_CALLS);
    if (!both) /* Zeros would agree with it. */
        return;
    if (count_in(inquiry, "each alone, added", CTR_KERNEL, &other))
        judge_count(inquiry, "each alone, added", user + other, RELATION_EQUAL, both, 1);
    if (count_in(inquiry, "all", CTR_USER | CTR_KERNEL | CTR_HYPERVISOR, &other))
        judge_count(inquiry, "all", other, RELATION_AT_LEAST, both, 1);
}

/* A CPU runs other programs too, so its count has only a lower bound. */
static void judge_scope(struct inquiry *inquiry, const char *label, enum ctr_scope scope, int id)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = label};
    const bool is_shared = scope >= CTR_SCOPE_CPU;
    struct finding line = {.label = label,
                           .expected = INSTRUCTIONS,
                           .relation = is_shared ? RELATION_AT_LEAST : RELATION_EQUAL,
                           .tolerance_percent = is_shared ? 0 : 1,
                           .holds_for_each = is_shared};
    if (gauge_open(&gauge, "instructions",
                   (struct ctr_options){.scope = scope, .id = id, .domain = CTR_USER}) &&
        tasks_sample(&gauge, scope == CTR_SCOPE_PROCESS ? RUNNER_THREAD : RUNNER_SELF, INSTRUCTIONS,
                     !is_shared, &line.sample))
        inquiry_judge(inquiry, line);
}

static void judge_bound_scopes(struct inquiry *inquiry)
{
    cpu_set_t allowed[CPU_LIMIT / CPU_SETSIZE];
    const int cpu = sched_getaffinity(0, sizeof allowed, allowed) == 0 ? sys_stay_on_cpu() : -1;
    if (cpu < 0) {
        inquiry_skip(inquiry, "bound", "cannot bind to a CPU: %s", strerror(errno));
        return;
    }
    judge_scope(inquiry, "thread, bound", CTR_SCOPE_THREAD, 0);
    judge_scope(inquiry, "process, bound", CTR_SCOPE_PROCESS, 0);
    judge_scope(inquiry, "task, bound", CTR_SCOPE_TASK, gettid());
    judge_scope(inquiry, "one CPU, bound", CTR_SCOPE_CPU, cpu);
    judge_scope(inquiry, "all CPUs, bound", CTR_SCOPE_ALL_CPUS, 0);
    (void)sched_setaffinity(0, sizeof allowed, allowed);
}

void check_domains(struct inquiry *inquiry)
{
    judge_levels(inquiry);
    if (inquiry->arena->failed || inquiry_summary(inquiry)->outcome == OUTCOME_SKIP)
        return;
    judge_scope(inquiry, "thread", CTR_SCOPE_THREAD, 0);
    judge_scope(inquiry, "process", CTR_SCOPE_PROCESS, 0);
    judge_scope(inquiry, "task", CTR_SCOPE_TASK, gettid());
    judge_scope(inquiry, "all CPUs", CTR_SCOPE_ALL_CPUS, 0);
    judge_bound_scopes(inquiry);
}
