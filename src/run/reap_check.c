#include "run/reap_check.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

/* This covers the three fields of /proc/stat that are rounded down to 10 ms. */
static const uint64_t slack_ns = 30 * (uint64_t)NS_PER_MS;

/* A counter's clock runs on in interrupts and while the hypervisor has the CPU; a task's may not.
 */
static uint64_t time_stolen(void)
{
    enum { IRQ = 6, SOFTIRQ, STEAL };
    SCOPED_ARENA arena = {0};
    const char *text = sys_read(&arena, "", "/proc/stat");
    const string_list lines = text_split(&arena, text ? text : "", "\n");
    const string_list fields = text_split(&arena, lines.count ? lines.items[0] : "", " ");
    uint64_t ticks = 0;
    for (size_t field = IRQ; field <= STEAL && field < fields.count; field++)
        ticks += strtoull(fields.items[field], NULL, 10);
    return ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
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

void reap_check_open(struct reap_check *check, const struct job *job,
                     const struct workload *workload)
{
    if (!wants_rusage(job))
        return;
    union perf_attr attr = sys_perf_dummy();
    attr.fields.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
    attr.fields.inherit = attr.fields.disabled = attr.fields.enable_on_exec = 1;
    const int fd = sys_perf_open(&attr, workload->pid, ANY_CPU, -1);
    *check = (struct reap_check){.is_open = fd >= 0, .fd = fd, .stolen_ns = time_stolen()};
}

static uint64_t time_counted(const struct counting *counting)
{
    uint64_t longest_ns = 0;
    EACH (group, counting->job->plan->groups)
        if (plan_follows_tasks(group))
            longest_ns = MAX(longest_ns, counting->snapshot[group->first_slot].enabled_ns);
    return longest_ns;
}

static bool has_missed_some(const struct reap_check *check, const struct counting *counting,
                            const struct workload *workload)
{
    enum { FAULTS, ENABLED_NS, WORDS };
    const uint64_t reaped_ns = workload->user_ns + workload->system_ns;
    uint64_t seen[WORDS];
    if (!check->is_open || sys_perf_read(check->fd, seen, WORDS) != WORDS)
        return time_counted(counting) > 2 * reaped_ns + slack_ns;
    /* The kernel adds a fault to the resource usage whenever it adds one to the counter. */
    if (seen[FAULTS] > workload->page_faults)
        return true;
    /* The two clocks also divide a task switch differently between its tasks. */
    const uint64_t most_ns = reaped_ns + reaped_ns / 20 + slack_ns;
    return seen[ENABLED_NS] > most_ns &&
           seen[ENABLED_NS] + check->stolen_ns > most_ns + time_stolen();
}

const char *reap_check_mark(const struct reap_check *check, const struct counting *counting,
                            const struct workload *workload)
{
    static const struct count_status unreaped = {
        .code = STATUS_PARTIAL,
        .reason = "the user and system times are lower bounds: the kernel keeps none for a process "
                  "whose parent ignores SIGCHLD. task-clock counts every process"};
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
        peak->status, status_new(STATUS_PARTIAL, "max_rss is a lower bound: the kernel keeps none "
                                                 "for a process whose parent ignores SIGCHLD"));
    return unreaped.reason;
}

void reap_check_close(struct reap_check *check)
{
    if (check->is_open)
        sys_perf_close(check->fd);
    check->is_open = false;
}
