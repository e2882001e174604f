/*
 * Finds the reports that are left from an earlier run of a job. Some launchers give no ID for a
 * run, and others reuse theirs, so the file of a rank that died may be such a one.
 */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/merge.h"

enum {
    MOST_SECONDS_BETWEEN_RANKS = 60,
    MOST_PIDS_BETWEEN_RANKS = 16384, /* half the usual pid_max, so that a wrap is told apart */
};

/* In seconds since the epoch. It is rounded down in a report that has no fraction. */
static long double exact_start(const struct rank_report *rank)
{
    return (long double)rank->started +
           (long double)rank->rank_info.start_fraction_ns / NS_PER_SECOND;
}

static long double exact_end(const struct rank_report *rank)
{
    return exact_start(rank) + (long double)rank->lasted_ns / NS_PER_SECOND;
}

static void keep_latest_rerun(struct rerun *latest, long double earlier_end,
                              const struct rank_report *later)
{
    if (earlier_end > latest->earlier_end && earlier_end < exact_start(later))
        *latest = (struct rerun){earlier_end, exact_start(later)};
}

struct rerun merge_find_rerun(const rank_report_list *ranks)
{
    struct rerun latest = {0};
    EACH (rank, *ranks) {
        if (!rank_lacks_run_id(&rank->rank_info))
            continue;
        const uint64_t age_ms = rank->rank_info.replaced_age_ms;
        if (age_ms)
            keep_latest_rerun(&latest, exact_start(rank) - (long double)age_ms / 1000, rank);
        if (rank > ranks->items && rank->rank_info.rank == rank[-1].rank_info.rank)
            keep_latest_rerun(&latest, exact_end(rank), &rank[-1]);
    }
    return latest;
}

static bool is_before_rerun(const struct rank_report *rank, struct rerun rerun)
{
    return exact_start(rank) < rerun.earlier_end && exact_end(rank) < rerun.later_start;
}

/* A time by which the rank had ended. Its start was rounded down to the second. */
static time_t ended_by(const struct rank_report *rank)
{
    return rank->started + 1 + (time_t)((rank->lasted_ns + NS_PER_SECOND - 1) / NS_PER_SECOND);
}

static int latest_first(const void *first, const void *second)
{
    return ORDER(ended_by(second), ended_by(first));
}

static int by_start(const void *first, const void *second)
{
    return ORDER(exact_start(first), exact_start(second));
}

static int by_number(const void *first, const void *second)
{
    const struct rank_report *a = first;
    const struct rank_report *b = second;
    return ORDER(a->rank_info.rank, b->rank_info.rank);
}

/* The ranks of one run overlap in time, so it began after the last moment when none was running. */
static time_t find_latest_start(rank_report_list *ranks, time_t grace)
{
    SORT(*ranks, latest_first);
    time_t started = ranks->items->started;
    for (size_t i = 1; i < ranks->count && ended_by(&ranks->items[i]) + grace > started; i++)
        started = MIN(started, ranks->items[i].started);
    return started;
}

static bool is_earlier_pid(uint32_t a, uint32_t b)
{
    return a < b && b - a < MOST_PIDS_BETWEEN_RANKS;
}

/*
 * Short ranks that are launched together may run in any order, but their pids keep the launch's.
 * Where each has a subshell or a wrapper for a parent, those of the parents do.
 */
static bool was_launched_before(const struct rank_report *a, const struct rank_report *b)
{
    const struct rank_info *first = &a->rank_info;
    const struct rank_info *second = &b->rank_info;
    if (strcmp(a->run.scope.values[SCOPE_HOST].text, b->run.scope.values[SCOPE_HOST].text) != 0)
        return false;
    if (first->parent_start_ticks != second->parent_start_ticks)
        return first->parent_start_ticks < second->parent_start_ticks;
    if (first->parent_pid != second->parent_pid)
        return is_earlier_pid(first->parent_pid, second->parent_pid);
    return is_earlier_pid(first->pid, second->pid);
}

/* Either may be NULL. */
static const struct rank_report *higher(const struct rank_report *a, const struct rank_report *b)
{
    return a && (!b || a->rank_info.rank > b->rank_info.rank) ? a : b;
}

/*
 * A script may run its ranks one after another, and begin again at once. Only their order then
 * shows it: after a pause, in which none was running, comes a lower rank than one before the pause.
 * Returns the end of the last such pause, or 0.
 */
static long double find_last_restart(rank_report_list *ranks)
{
    SORT(*ranks, by_start);
    long double restart = 0;
    long double pause_end = 0;
    long double busy_until = 0;
    const struct rank_report *highest_before = NULL; /* between the restart and the last pause */
    const struct rank_report *highest_since = NULL;
    EACH (rank, *ranks) {
        if (!rank->rank_info.pid) /* The report has an ID, or its start is too rough. */
            return 0;
        if (exact_start(rank) > busy_until) {
            pause_end = exact_start(rank);
            highest_before = higher(highest_before, highest_since);
            highest_since = NULL;
        }
        if (higher(highest_before, rank) != rank && !was_launched_before(rank, highest_before)) {
            restart = pause_end;
            highest_before = NULL;
        }
        highest_since = higher(highest_since, rank);
        busy_until = MAX(busy_until, exact_end(rank));
    }
    return restart;
}

void merge_drop_stale(struct arena *arena, rank_report_list *ranks, struct rerun rerun,
                      struct report *report)
{
    /* With an ID, there is room for a slow launch and for skewed clocks. */
    const time_t grace = report->rank_info.step ? MOST_SECONDS_BETWEEN_RANKS : 0;
    const time_t started = find_latest_start(ranks, grace);
    const long double restart = rerun.later_start > 0 ? find_last_restart(ranks) : 0;

    SORT(*ranks, by_number);
    struct rank_list earlier = {0};
    struct rank_list out_of_turn = {0};
    size_t count = 0;
    EACH (rank, *ranks) {
        if (ended_by(rank) + grace <= started || is_before_rerun(rank, rerun))
            rank_list_add_name(arena, &earlier, rank->path);
        else if (exact_start(rank) < restart)
            rank_list_add_name(arena, &out_of_turn, rank->path);
        else
            ranks->items[count++] = *rank;
    }
    ranks->count = count;
    merge_warn_of(arena, report,
                  "left out, as of a run that ended before the latest began:", &earlier);
    if (out_of_turn.count)
        report_warn(arena, report,
                    arena_printf(arena,
                                 "left out, as having ended before a lower rank was run again: %s. "
                                 "To run ranks in any order, give each run an id in PMI_JOBID",
                                 rank_list_text(arena, &out_of_turn)));
}
