#include "run/tree_survey.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/count.h"
#include "sys/process.h"

enum {
    SHORTEST_GAP_NS = NS_PER_MS,
    RUN_OVER_GAP = 20, /* the gap between two walks grows with the run */
    /* Beyond their first millisecond, the walks take at most 1% of a CPU. */
    FREE_COST_NS = NS_PER_MS,
    RUN_OVER_COST = 100,
    LONG_RUN_NS = 10 * NS_PER_MS, /* a look at one process adds under 0.5% to it */
    LEAST_FAULTS = 1, /* in a process's life, as it writes to its stack or loads a program */
};

struct relative {
    pid_t pid, parent;
};

void tree_survey_begin(struct tree_survey *survey, uint64_t now, bool has_walks)
{
    *survey =
        (struct tree_survey){.start_ns = now, .deadline = has_walks ? now + SHORTEST_GAP_NS : 0};
}

/* If a pid has been reused, the total only gains less than it might, and stays a lower bound. */
static void raise_to(uint64_t value, uint64_t *seen, uint64_t *total)
{
    if (value <= *seen)
        return;
    *total += value - *seen;
    *seen = value;
}

static struct seen_usage *usage_of(struct tree_survey *survey, pid_t pid)
{
    struct seen_usage *usage = id_map_find(&survey->usage_by_pid, (uint64_t)pid);
    if (usage)
        return usage;
    usage = NEW(&survey->arena, struct seen_usage, 1);
    return usage && id_map_set(&survey->arena, &survey->usage_by_pid, (uint64_t)pid, usage) ? usage
                                                                                            : NULL;
}

/* Tells whether the process is still that parent's child, and so still one of the command's. */
static bool visit(struct tree_survey *survey, struct relative process)
{
    /* The resource usage follows the scheduler's clock, but POWER's follows the accounted time. */
    const uint64_t scheduled_ns = sys_process_time(process.pid);
    const uint64_t accounted_ns = sys_process_accounted_time(process.pid);
    const struct process_stat stat = process_stat(process.pid);
    if (stat.parent != process.parent)
        return false;
    survey->saw_sigchld_ignored |= stat.ignores_sigchld;
    struct seen_usage *seen = usage_of(survey, process.pid);
    if (!seen)
        return true;
    raise_to(MAX(stat.page_faults, LEAST_FAULTS), &seen->page_faults, &survey->total.page_faults);
    /* A zombie's clock may run on for a moment after its parent has taken its times. */
    if (!stat.is_zombie)
        raise_to(MIN(scheduled_ns, accounted_ns), &seen->cpu_ns, &survey->total.cpu_ns);
    return true;
}

void tree_survey_walk(struct tree_survey *survey, const id_list *children, uint64_t now)
{
    const pid_t self = getpid();
    const uint64_t cpu_before_ns = sys_thread_time(self);
    SCOPED_ARENA arena = {0};
    ARRAY(struct relative) queue = {0};
    EACH (child, *children)
        APPEND(&arena, queue, (struct relative){*child, self});
    for (size_t i = 0; i < queue.count; i++) {
        const struct relative process = queue.items[i];
        if (!visit(survey, process))
            continue;
        const id_list below = process_children(&arena, process.pid, SIZE_MAX);
        EACH (child, below)
            APPEND(&arena, queue, (struct relative){*child, process.pid});
    }
    survey->cost_ns += sys_thread_time(self) - cpu_before_ns;
    const uint64_t paid_off_at =
        survey->start_ns + (survey->cost_ns - MIN(survey->cost_ns, FREE_COST_NS)) * RUN_OVER_COST;
    const uint64_t gap_ns = MAX((now - survey->start_ns) / RUN_OVER_GAP, SHORTEST_GAP_NS);
    survey->deadline = MAX(now + gap_ns, paid_off_at);
}

void tree_survey_note_zombie(struct tree_survey *survey, pid_t child)
{
    if (survey->deadline || sys_now_ns() - survey->start_ns >= LONG_RUN_NS)
        visit(survey, (struct relative){child, getpid()});
}

struct seen_usage tree_survey_least_usage(const struct tree_survey *survey, size_t processes)
{
    const size_t unseen = processes - MIN(processes, survey->usage_by_pid.count);
    return (struct seen_usage){.cpu_ns = survey->total.cpu_ns,
                               .page_faults = survey->total.page_faults + unseen * LEAST_FAULTS};
}

void tree_survey_close(struct tree_survey *survey)
{
    arena_free(&survey->arena);
    *survey = (struct tree_survey){0};
}
