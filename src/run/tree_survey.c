#include "run/tree_survey.h"

#include <errno.h>
#include <signal.h>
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
};

struct relative {
    pid_t pid, parent;
    struct sighting *of_parent; /* NULL for a child of ours */
};

/* A process as it was last seen. */
struct sighting {
    uint64_t start_ticks;
    struct seen_usage usage; /* its own */
    uint64_t waited_faults;
    pid_t child; /* one that it had after those faults were read, or 0 */
};

void tree_survey_begin(struct tree_survey *survey, uint64_t now, bool has_walks)
{
    has_walks = has_walks && procfs_view() == PROCFS_OURS;
    *survey =
        (struct tree_survey){.start_ns = now, .deadline = has_walks ? now + SHORTEST_GAP_NS : 0};
}

static void raise_to(uint64_t value, uint64_t *seen, uint64_t *total)
{
    if (value <= *seen)
        return;
    *total += value - *seen;
    *seen = value;
}

/* Gives NULL without memory. */
static struct sighting *sighting_of(struct tree_survey *survey, pid_t pid)
{
    struct sighting *sighting = id_map_find(&survey->sightings, (uint64_t)pid);
    if (sighting)
        return sighting;
    sighting = NEW(&survey->arena, struct sighting, 1);
    return sighting && id_map_set(&survey->arena, &survey->sightings, (uint64_t)pid, sighting)
               ? sighting
               : NULL;
}

/* Gives NULL unless the process is still that parent's child, and so still one of the command's. */
static struct sighting *visit(struct tree_survey *survey, struct relative process)
{
    struct sighting *seen = sighting_of(survey, process.pid);
    if (!seen)
        return NULL;
    /* A wait adds the child's faults before the child is gone, so this is asked first. */
    const bool has_lost_child = seen->child && kill(seen->child, 0) != 0 && errno == ESRCH;
    /* The resource usage follows the scheduler's clock, but POWER's follows the accounted time. */
    const uint64_t scheduled_ns = sys_process_time(process.pid);
    const uint64_t accounted_ns = sys_process_accounted_time(process.pid);
    const struct process_stat stat = process_stat(process.pid);
    if (stat.parent != process.parent)
        return NULL;
    if (stat.start_ticks != seen->start_ticks)
        *seen = (struct sighting){.start_ticks = stat.start_ticks};
    /* A zombie has handed its children on to another parent. */
    const bool has_not_waited = seen->child && has_lost_child && !stat.is_zombie &&
                                stat.waited_faults == seen->waited_faults;
    /* The kernel makes the init of a pid namespace ignore SIGCHLD as it exits. */
    const bool ignores_children =
        stat.ignores_sigchld && !(stat.is_exiting && process_own_pid(process.pid) <= 1);
    survey->saw_careless_parent |= ignores_children || has_not_waited;
    seen->waited_faults = stat.waited_faults;
    seen->child = 0;
    raise_to(stat.page_faults, &seen->usage.page_faults, &survey->total.page_faults);
    /* A zombie's clock may run on for a moment after its parent has taken its times. */
    if (!stat.is_zombie)
        raise_to(MIN(scheduled_ns, accounted_ns), &seen->usage.cpu_ns, &survey->total.cpu_ns);
    return seen;
}

void tree_survey_walk(struct tree_survey *survey, const id_list *children, uint64_t now)
{
    const pid_t self = getpid();
    const uint64_t cpu_before_ns = sys_thread_time(self);
    SCOPED_ARENA arena = {0};
    ARRAY(struct relative) queue = {0};
    EACH (child, *children)
        APPEND(&arena, queue, (struct relative){*child, self, NULL});
    for (size_t i = 0; i < queue.count; i++) {
        const struct relative process = queue.items[i];
        struct sighting *seen = visit(survey, process);
        if (!seen)
            continue;
        /* A child of vfork() can end with no fault, and a wait for it would not show. */
        if (process.of_parent && seen->usage.page_faults)
            process.of_parent->child = process.pid;
        const id_list below = process_children(&arena, process.pid, SIZE_MAX);
        EACH (child, below)
            APPEND(&arena, queue, (struct relative){*child, process.pid, seen});
    }
    survey->cost_ns += sys_thread_time(self) - cpu_before_ns;
    const uint64_t paid_off_at =
        survey->start_ns + (survey->cost_ns - MIN(survey->cost_ns, FREE_COST_NS)) * RUN_OVER_COST;
    const uint64_t gap_ns = MAX((now - survey->start_ns) / RUN_OVER_GAP, SHORTEST_GAP_NS);
    survey->deadline = MAX(now + gap_ns, paid_off_at);
}

void tree_survey_note_zombie(struct tree_survey *survey, pid_t child)
{
    if (survey->deadline ||
        (sys_now_ns() - survey->start_ns >= LONG_RUN_NS && procfs_view() == PROCFS_OURS))
        visit(survey, (struct relative){child, getpid(), NULL});
}

void tree_survey_close(struct tree_survey *survey)
{
    arena_free(&survey->arena);
    *survey = (struct tree_survey){0};
}
