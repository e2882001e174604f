/* The checks of whose work a set counts: inherit (child tasks) and domains (modes and scopes). */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cpuset.h"
#include "check/checks.h"
#include "check/fixture.h"
#include "sys/process.h"

enum runner { RUNNER_SELF, RUNNER_THREAD, RUNNER_CHILD, RUNNER_GRANDCHILD };

enum { TASK_RUNS = 3 };

static void *spin(void *iterations)
{
    known_loops.pair(*(const uint64_t *)iterations);
    return NULL;
}

/* These return 0 or an errno. */
static int in_thread(uint64_t iterations)
{
    pthread_t thread = 0;
    const int cause = pthread_create(&thread, NULL, spin, &iterations);
    return cause ? cause : pthread_join(thread, NULL);
}

static int wait_for(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

static int in_descendant(uint64_t iterations, int generations)
{
    (void)signal(SIGCHLD, SIG_DFL); /* Ignored, it would leave no child to wait for. */
    pid_t child = fork();
    if (child != 0)
        return wait_for(child);
    while (--generations)
        if ((child = fork()) != 0)
            _exit(wait_for(child));
    known_loops.pair(iterations);
    _exit(0);
}

static int run_in(enum runner runner, uint64_t iterations)
{
    if (runner == RUNNER_SELF) {
        known_loops.pair(iterations);
        return 0;
    }
    return runner == RUNNER_THREAD ? in_thread(iterations)
                                   : in_descendant(iterations, runner == RUNNER_CHILD ? 1 : 2);
}

static bool take_runs(struct fixture *fixture, enum runner runner, uint64_t iterations,
                      int64_t baseline, struct run_counts *counts)
{
    while (counts->runs < TASK_RUNS) {
        if (!fixture_start(fixture))
            return false;
        const int cause = run_in(runner, iterations);
        if (!fixture_stop(fixture))
            return false;
        if (cause) {
            result_skip(fixture->result, fixture->label, "cannot run another task: %s",
                        strerror(cause));
            return false;
        }
        run_counts_add(counts, fixture->count - baseline);
    }
    return true;
}

static bool tasks_sample(struct fixture *fixture, enum runner runner, int64_t instructions,
                         bool subtract_baseline, struct run_counts *counts)
{
    struct run_counts empty = {0};
    return fixture_has_loop(fixture, known_loops.pair) &&
           (!subtract_baseline || take_runs(fixture, runner, 0, 0, &empty)) &&
           take_runs(fixture, runner, (uint64_t)instructions / PAIR_INSTRUCTIONS, empty.min,
                     counts);
}

enum { CHILD_INSTRUCTIONS = 10000000 };

/* Returns whether the line passed. */
static bool judge_inheritance(struct check_result *result, const char *label, enum runner runner,
                              unsigned flags)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = label};
    struct finding line = {.label = label, .expected = CHILD_INSTRUCTIONS, .tolerance_percent = 1};
    if (!(flags & CTR_INHERIT))
        line = (struct finding){
            .label = label, .expected = CHILD_INSTRUCTIONS / 100, .relation = RELATION_AT_MOST};
    return fixture_open(&fixture, "instructions",
                        (struct ctr_options){.domain = CTR_USER, .flags = flags}) &&
           tasks_sample(&fixture, runner, CHILD_INSTRUCTIONS, true, &line.counts) &&
           result_judge(result, line);
}

void check_inherit(struct check_result *result)
{
    judge_inheritance(result, "thread", RUNNER_THREAD, CTR_INHERIT);
    const bool child_shows = judge_inheritance(result, "child", RUNNER_CHILD, CTR_INHERIT);
    judge_inheritance(result, "grandchild", RUNNER_GRANDCHILD, CTR_INHERIT);
    /* A counter that sees nothing would pass this. */
    if (child_shows)
        judge_inheritance(result, "child, left out", RUNNER_CHILD, 0);
}

enum { INSTRUCTIONS = 1000000, SYSTEM_CALLS = 200, MIN_SYSCALL_INSTRUCTIONS = 10, RUNS = 10 };

/* The calls take under 1% as many instructions as the loop in user mode, and more in the kernel. */
static void loop_and_call(uint64_t iterations)
{
    known_loops.pair(iterations);
    for (int i = 0; i < SYSTEM_CALLS; i++)
        (void)getppid();
}

/* Interrupts add to the kernel's part, so the least of several runs stands for all. */
static bool count_in(struct check_result *result, const char *label, unsigned domain,
                     int64_t *count)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = label};
    return fixture_has_loop(&fixture, known_loops.pair) &&
           fixture_open(&fixture, "instructions", (struct ctr_options){.domain = domain}) &&
           fixture_min_count(&fixture, loop_and_call, INSTRUCTIONS / PAIR_INSTRUCTIONS, RUNS,
                             count);
}

static bool judge_count(struct check_result *result, const char *label, int64_t count,
                        enum relation relation, int64_t expected, double tolerance_percent)
{
    return result_judge(result, (struct finding){.label = label,
                                                 .expected = expected,
                                                 .relation = relation,
                                                 .tolerance_percent = tolerance_percent,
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
        result_remark(result, "counting the kernel too adds nothing for %d system calls",
                      SYSTEM_CALLS);
    if (!both) /* Zeros would agree with it. */
        return;
    if (count_in(result, "each alone, added", CTR_KERNEL, &other))
        judge_count(result, "each alone, added", user + other, RELATION_EQUAL, both, 1);
    if (count_in(result, "all", CTR_USER | CTR_KERNEL | CTR_HYPERVISOR, &other))
        judge_count(result, "all", other, RELATION_AT_LEAST, both, 1);
}

/* A CPU runs other programs too, so its count has only a lower bound. */
static void judge_scope(struct check_result *result, const char *label, enum ctr_scope scope,
                        int id)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = label};
    const bool is_shared = scope >= CTR_SCOPE_CPU;
    struct finding line = {.label = label,
                           .expected = INSTRUCTIONS,
                           .relation = is_shared ? RELATION_AT_LEAST : RELATION_EQUAL,
                           .tolerance_percent = is_shared ? 0 : 1,
                           .holds_for_each = is_shared};
    if (fixture_open(&fixture, "instructions",
                     (struct ctr_options){.scope = scope, .id = id, .domain = CTR_USER}) &&
        tasks_sample(&fixture, scope == CTR_SCOPE_PROCESS ? RUNNER_THREAD : RUNNER_SELF,
                     INSTRUCTIONS, !is_shared, &line.counts))
        result_judge(result, line);
}

static void judge_bound_scopes(struct check_result *result)
{
    cpu_set_t allowed[CPU_LIMIT / CPU_SETSIZE];
    const int cpu = sched_getaffinity(0, sizeof allowed, allowed) == 0 ? sys_stay_on_cpu() : -1;
    if (cpu < 0) {
        result_skip(result, "bound", "cannot bind to a CPU: %s", strerror(errno));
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
