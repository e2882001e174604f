/* The checks of whose work a set counts: inherit (child tasks) and domains (modes and scopes). */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cpuset.h"
#include "check/fixture.h"
#include "sys/process.h"

enum runner { RUNNER_SELF, RUNNER_THREAD, RUNNER_CHILD, RUNNER_GRANDCHILD };

enum { TASK_RUNS = 3 };

static void *spin(void *iterations)
{
    known_loops.pair(*(const uint64_t *)iterations);
    return NULL;
}

/* Returns 0 or an errno, which a child passes on as its exit status. */
static int wait_for(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

static int in_descendant(uint64_t iterations, int generations)
{
    (void)signal(SIGCHLD, SIG_DFL); /* If SIGCHLD were ignored, waitpid() would fail. */
    pid_t child = fork();
    if (child != 0)
        return wait_for(child);
    while (--generations)
        if ((child = fork()) != 0)
            _exit(wait_for(child));
    known_loops.pair(iterations);
    _exit(0);
}

/* Runs the loop in the runner, and waits for it to end. Returns 0 or an errno. */
static int run_in(enum runner runner, uint64_t iterations)
{
    if (runner == RUNNER_SELF) {
        known_loops.pair(iterations);
        return 0;
    }
    if (runner != RUNNER_THREAD)
        return in_descendant(iterations, runner == RUNNER_CHILD ? 1 : 2);
    pthread_t thread = 0;
    const int cause = pthread_create(&thread, NULL, spin, &iterations);
    return cause ? cause : pthread_join(thread, NULL);
}

static bool count_runs(struct fixture *fixture, enum runner runner, int64_t instructions,
                       struct run_counts *counts)
{
    if (!fixture_has_loop(fixture, known_loops.pair))
        return false;
    while (counts->runs < TASK_RUNS) {
        if (!fixture_start(fixture))
            return false;
        const int cause = run_in(runner, (uint64_t)instructions / PAIR_INSTRUCTIONS);
        if (!fixture_stop(fixture))
            return false;
        if (cause)
            return fixture_skip(fixture, "cannot run another task: %s", strerror(cause));
        run_counts_add(counts, fixture->count - fixture->baseline);
    }
    return true;
}

/*
 * Counts a loop of that many instructions in the runner, and returns whether the finding passed.
 * Except on whole CPUs, the cost of starting the runner and waiting for it is subtracted.
 */
static bool judge_runner(struct check_result *result, struct finding finding,
                         struct ctr_options options, enum runner runner, int64_t instructions)
{
    FIXTURE(fixture, result, finding.label);
    struct run_counts empty = {0};
    options.domain = CTR_USER;
    if (!fixture_open(&fixture, "instructions", options))
        return false;
    if (options.scope < CTR_SCOPE_CPU && !count_runs(&fixture, runner, 0, &empty))
        return false;
    fixture.baseline = empty.min;
    return count_runs(&fixture, runner, instructions, &finding.counts) &&
           result_judge(result, finding);
}

enum { CHILD_INSTRUCTIONS = 10000000 };

static bool judge_inherited(struct check_result *result, const char *label, enum runner runner)
{
    const struct finding finding = {label, CHILD_INSTRUCTIONS, .tolerance_percent = 1};
    return judge_runner(result, finding, (struct ctr_options){.flags = CTR_INHERIT}, runner,
                        CHILD_INSTRUCTIONS);
}

void check_inherit(struct check_result *result)
{
    judge_inherited(result, "thread", RUNNER_THREAD);
    const bool child_is_counted = judge_inherited(result, "child", RUNNER_CHILD);
    judge_inherited(result, "grandchild", RUNNER_GRANDCHILD);
    if (!child_is_counted) /* A counter that counts nothing would pass the last test. */
        return;
    const struct finding left_out = {"child, left out", CHILD_INSTRUCTIONS / 100,
                                     .relation = RELATION_AT_MOST};
    judge_runner(result, left_out, USER_MODE, RUNNER_CHILD, CHILD_INSTRUCTIONS);
}

enum { INSTRUCTIONS = 1000000, SYSTEM_CALLS = 200, MIN_SYSCALL_INSTRUCTIONS = 10, RUNS = 10 };

/* The system calls add under 1% to the user-mode count, and much more to the kernel's. */
static void loop_and_call(uint64_t iterations)
{
    known_loops.pair(iterations);
    for (int i = 0; i < SYSTEM_CALLS; i++)
        (void)getppid();
}

/* Interrupts add to the kernel's count, so this takes the smallest count of several runs. */
static bool count_in(struct check_result *result, const char *label, unsigned domain,
                     int64_t *count)
{
    FIXTURE(fixture, result, label);
    if (!fixture_has_loop(&fixture, known_loops.pair) ||
        !fixture_open(&fixture, "instructions", (struct ctr_options){.domain = domain}) ||
        !fixture_min_count(&fixture, loop_and_call, INSTRUCTIONS / PAIR_INSTRUCTIONS, RUNS))
        return false;
    *count = fixture.count;
    return true;
}

static bool judge_count(struct check_result *result, const char *label, int64_t count,
                        enum relation relation, int64_t expected, double tolerance_percent)
{
    return result_judge(result, (struct finding){label, expected, relation, tolerance_percent,
                                                 .counts = run_counts_of(count)});
}

static void judge_levels(struct check_result *result)
{
    int64_t user = 0;
    int64_t both = 0;
    int64_t other = 0;
    if (!count_in(result, "user", CTR_USER, &user))
        return;
    if (!judge_count(result, "user", user, RELATION_EQUAL, INSTRUCTIONS, 1) && user > INSTRUCTIONS)
        result_remark(result, "the kernel's work may be counted as the user's");
    if (!count_in(result, "user + kernel", CTR_USER | CTR_KERNEL, &both))
        return;
    if (!judge_count(result, "user + kernel", both, RELATION_AT_LEAST,
                     user + (int64_t)SYSTEM_CALLS * MIN_SYSCALL_INSTRUCTIONS, 0))
        result_remark(result,
                      arena_printf(result->arena,
                                   "counting the kernel too adds nothing for %d system calls",
                                   SYSTEM_CALLS));
    if (!both) /* The remaining tests would pass on counts of zero. */
        return;
    if (count_in(result, "each alone, added", CTR_KERNEL, &other))
        judge_count(result, "each alone, added", user + other, RELATION_EQUAL, both, 1);
    if (count_in(result, "all", CTR_USER | CTR_KERNEL | CTR_HYPERVISOR, &other))
        judge_count(result, "all", other, RELATION_AT_LEAST, both, 1);
}

static void judge_scope(struct check_result *result, const char *label, enum ctr_scope scope,
                        int id)
{
    struct finding finding = {label, INSTRUCTIONS, .tolerance_percent = 1};
    if (scope >= CTR_SCOPE_CPU) /* A CPU also runs other programs, so only a minimum is known. */
        finding = (struct finding){label, INSTRUCTIONS, RELATION_AT_LEAST, .holds_for_each = true};
    judge_runner(result, finding, (struct ctr_options){.scope = scope, .id = id},
                 scope == CTR_SCOPE_PROCESS ? RUNNER_THREAD : RUNNER_SELF, INSTRUCTIONS);
}

static void judge_bound_scopes(struct check_result *result)
{
    cpu_set_t allowed[CPU_LIMIT / CPU_SETSIZE];
    const int cpu = sched_getaffinity(0, sizeof allowed, allowed) == 0 ? sys_stay_on_cpu() : -1;
    if (cpu < 0) {
        result_add(result, CHECK_SKIP, "bound", "cannot bind to a CPU: %s", strerror(errno));
        return;
    }
    judge_scope(result, "thread, bound", CTR_SCOPE_THREAD, 0);
    judge_scope(result, "process, bound", CTR_SCOPE_PROCESS, 0);
    judge_scope(result, "task, bound", CTR_SCOPE_TASK, gettid());
    judge_scope(result, "one CPU, bound", CTR_SCOPE_CPU, cpu);
    judge_scope(result, "all CPUs, bound", CTR_SCOPE_ALL_CPUS, 0);
    (void)sched_setaffinity(0, sizeof allowed, allowed);
}

void check_domains(struct check_result *result)
{
    judge_levels(result);
    if (result->arena->failed || result_summary(result)->outcome == CHECK_SKIP)
        return;
    judge_scope(result, "thread", CTR_SCOPE_THREAD, 0);
    judge_scope(result, "process", CTR_SCOPE_PROCESS, 0);
    judge_scope(result, "task", CTR_SCOPE_TASK, gettid());
    judge_scope(result, "all CPUs", CTR_SCOPE_ALL_CPUS, 0);
    judge_bound_scopes(result);
}
