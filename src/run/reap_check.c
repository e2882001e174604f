#include "run/reap_check.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "counter/open.h"
#include "sys/file.h"
#include "sys/process.h"

enum { LONGEST_SWITCH_NS = NS_PER_MS / 10 }; /* with a search for work on a large machine */

static uint64_t proc_tick_ns(void)
{
    return NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
}

static struct time_taken read_time_taken(void)
{
    enum { IRQ = 6, SOFTIRQ, STEAL };
    SCOPED_ARENA arena = {0};
    const char *text = sys_read(&arena, "", "/proc/stat");
    const string_list lines = text_split(&arena, text ? text : "", "\n");
    const string_list fields = text_split(&arena, lines.count ? lines.items[0] : "", " ");
    uint64_t ns[STEAL + 1] = {0};
    for (size_t field = IRQ; field <= STEAL && field < fields.count; field++)
        ns[field] = strtoull(fields.items[field], NULL, 10) * proc_tick_ns();
    return (struct time_taken){.interrupts_ns = ns[IRQ] + ns[SOFTIRQ], .steal_ns = ns[STEAL]};
}

/* A hypervisor steals time in bursts, and /proc/stat may round away the whole of one. */
static uint64_t time_taken_since(struct time_taken start)
{
    const struct time_taken end = read_time_taken();
    const uint64_t end_ns = end.interrupts_ns + end.steal_ns + (end.steal_ns ? proc_tick_ns() : 0);
    return end_ns - MIN(end_ns, start.interrupts_ns + start.steal_ns);
}

static bool wants_rusage(const struct job *job)
{
    EACH (event, job->events) {
        const evsel_list evsels = event_counted_evsels(event);
        if (FIND(evsel, evsels, evsel->is_tool_clock && evsel->clock != TOOL_ELAPSED))
            return true;
    }
    return false;
}

void reap_check_open(struct reap_check *check, const struct counting *counting,
                     struct workload *workload)
{
    *check = (struct reap_check){.is_thorough = wants_rusage(counting->job),
                                 .earlier_forks = counting->watch.forks,
                                 .earlier_execs = counting->watch.execs};
    tree_survey_begin(&check->survey, sys_now_ns(), check->is_thorough);
    workload->survey = &check->survey;
    if (!check->is_thorough)
        return;
    union perf_attr attr = sys_perf_dummy();
    attr.fields.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
    attr.fields.exclude_kernel = !sys_perf_allows_kernel_mode();
    attr.fields.inherit = attr.fields.disabled = attr.fields.enable_on_exec = 1;
    check->fd = sys_perf_open(&attr, workload->pid, ANY_CPU, -1);
    check->taken = read_time_taken();
}

void reap_check_survey(struct reap_check *check, const struct workload *workload, uint64_t now)
{
    SCOPED_ARENA arena = {0};
    const id_list roots = workload_roots(workload, &arena);
    tree_survey_walk(&check->survey, &roots, now);
}

/* What the counters saw of the whole command: our own if it is open, and else the job's. */
static struct seen_usage counted_usage(const struct reap_check *check,
                                       const struct counting *counting)
{
    enum { FAULTS, ENABLED_NS, WORDS };
    uint64_t words[WORDS];
    if (check->is_thorough && sys_perf_read(check->fd, words, WORDS) == WORDS)
        return (struct seen_usage){.cpu_ns = words[ENABLED_NS], .page_faults = words[FAULTS]};
    struct seen_usage usage = {0};
    EACH (group, counting->job->plan->groups)
        if (plan_follows_tasks(group))
            usage.cpu_ns = MAX(usage.cpu_ns, counting->snapshot[group->first_slot].enabled_ns);
    return usage;
}

/*
 * The two clocks also divide a task switch differently between its tasks, and /proc/stat rounds
 * both kinds of interrupt time down to a tick. A twentieth of the run covers both.
 */
static bool is_beyond_clocks_gap(const struct reap_check *check, uint64_t counted_ns,
                                 const struct workload *workload)
{
    const uint64_t reaped_ns = workload->user_ns + workload->system_ns;
    if (!check->is_thorough)
        return counted_ns > 2 * reaped_ns + 30 * (uint64_t)NS_PER_MS;
    const uint64_t gap_ns = workload->task_switches * LONGEST_SWITCH_NS + 2 * proc_tick_ns();
    const uint64_t most_ns = reaped_ns + MIN(gap_ns, reaped_ns / 20) + NS_PER_MS;
    return counted_ns > most_ns && counted_ns - most_ns > time_taken_since(check->taken);
}

static bool has_missed_some(const struct reap_check *check, const struct counting *counting,
                            const struct workload *workload)
{
    const struct detach_watch *watch = &counting->watch;
    const bool knows_forks = watch->inheritance == INHERIT_ALL && !watch->loss.reason;
    const size_t forks = watch->forks - check->earlier_forks;
    if (knows_forks && !forks)
        return false;
    const uint64_t reaped_ns = workload->user_ns + workload->system_ns;
    const struct seen_usage surveyed = check->survey.total;
    if (check->survey.saw_careless_parent || surveyed.cpu_ns > reaped_ns ||
        surveyed.page_faults > workload->page_faults)
        return true;
    /*
     * The kernel adds a fault to the resource usage whenever it adds one to a counter. It also adds
     * those that it takes on a process's behalf, of which each exec has one for its arguments.
     */
    const struct seen_usage counted = counted_usage(check, counting);
    if (counted.page_faults + (watch->execs - check->earlier_execs) > workload->page_faults)
        return true;
    /* The survey missed some process, and yet it saw every fault that the resource usage has. */
    const bool lacks_children =
        check->survey.sightings.count <= forks && surveyed.page_faults == workload->page_faults;
    return lacks_children ? counted.cpu_ns > reaped_ns
                          : is_beyond_clocks_gap(check, counted.cpu_ns, workload);
}

const char *reap_check_mark(const struct reap_check *check, const struct counting *counting,
                            const struct workload *workload)
{
    static const struct count_status unreaped = {
        .code = STATUS_PARTIAL,
        .reason =
            "the user and system times are lower bounds: the kernel keeps none for a process "
            "whose parent ignores SIGCHLD or sets SA_NOCLDWAIT. task-clock counts every process"};
    /* A survivor has not been reaped either, and has a reason of its own. */
    if (!has_missed_some(check, counting, workload) || workload_survivor(workload))
        return NULL;
    for (enum tool_clock clock = TOOL_USER; clock <= TOOL_SYSTEM; clock++) {
        struct reading *reading =
            &counting->snapshot[plan_clock_slot(counting->job->plan, 0, clock)];
        reading->status = status_weaker(reading->status, unreaped);
    }
    struct reading *peak =
        &counting->snapshot[plan_clock_slot(counting->job->plan, 0, TOOL_MAX_RSS)];
    peak->status = status_weaker(
        peak->status,
        status_new(STATUS_PARTIAL,
                   "max_rss is a lower bound: the kernel keeps none "
                   "for a process whose parent ignores SIGCHLD or sets SA_NOCLDWAIT"));
    return unreaped.reason;
}

void reap_check_close(struct reap_check *check)
{
    if (check->is_thorough)
        counter_close(&check->fd);
    tree_survey_close(&check->survey);
    *check = (struct reap_check){0};
}
