#include "result/likeness.h"

#include <string.h>
#include <sys/param.h>

#include "result/elapsed.h"
#include "result/statistics.h"

static size_t count_ranks(const struct report *report)
{
    return report_is_merged(report) ? report->runs.count : 1;
}

static const char *ranks_unlike(struct arena *arena, const struct report *a, const struct report *b)
{
    size_t counts[] = {count_ranks(a), count_ranks(b)};
    /* One rank's share of the work also depends on the size of its job. */
    if (counts[0] == counts[1] && a->rank_info.size && b->rank_info.size) {
        counts[0] = a->rank_info.size;
        counts[1] = b->rank_info.size;
    }
    if (counts[0] == counts[1])
        return NULL;
    return arena_printf(arena, "the numbers of ranks differ: %zu and %zu", counts[0], counts[1]);
}

static const char *times_differ(struct arena *arena, const char *what, uint64_t a_ns, uint64_t b_ns)
{
    return arena_printf(arena, "%s differ: %.6g ms and %.6g ms", what, (double)a_ns / NS_PER_MS,
                        (double)b_ns / NS_PER_MS);
}

/* The time limit, if the counting lasted until it. One that was only a safeguard changed nothing.
 */
static uint64_t limit_reached(const struct report *report)
{
    const struct run mean = run_stats_mean(report);
    const bool may_be_cut = mean.paused_ns || !report->command.count;
    /* The counters start a moment after the clock of the limit does. */
    const bool has_lasted = mean.elapsed_ns >= report->time_limit_ns / 10 * 9;
    return may_be_cut && has_lasted ? report->time_limit_ns : 0;
}

/* Reports of earlier releases tell how long counting was off, but not why. */
static bool explains_pause(const struct report *report)
{
    return report->delay_ns || report->time_limit_ns || report->is_controlled;
}

static const char *pauses_unlike(struct arena *arena, const struct report *a,
                                 const struct report *b)
{
    const uint64_t paused_ns[] = {run_stats_mean(a).paused_ns, run_stats_mean(b).paused_ns};
    if (!paused_ns[0] != !paused_ns[1])
        return "one counts a whole run, and the other a part, by -D, --control or --interval-count";
    if (!paused_ns[0])
        return NULL;
    if (!explains_pause(a) || !explains_pause(b)) {
        const uint64_t longer_ns = MAX(paused_ns[0], paused_ns[1]);
        if (longer_ns - MIN(paused_ns[0], paused_ns[1]) <= longer_ns / 20)
            return NULL;
        return times_differ(arena, "the times that counting was off", paused_ns[0], paused_ns[1]);
    }
    if (a->delay_ns != b->delay_ns)
        return times_differ(arena, "the delays of -D", a->delay_ns, b->delay_ns);
    if (a->is_controlled != b->is_controlled)
        return "only one was turned on and off by --control";
    if (limit_reached(a) != limit_reached(b))
        return times_differ(arena, "the time limits", limit_reached(a), limit_reached(b));
    return NULL;
}

static bool runs_sleep(const struct report *report)
{
    return report->command.count && strcmp(basename(report->command.items[0]), "sleep") == 0;
}

bool report_is_window(const struct report *report)
{
    const bool counts_others = report->cpus || report->has_all_cpus || report->attached.count;
    if (report->source)
        return false; /* perf's files do not say */
    return !report->command.count || (counts_others && runs_sleep(report));
}

value_t durations_gap(const struct report *a, const struct report *b)
{
    const uint64_t elapsed_ns[] = {run_stats_mean(a).elapsed_ns, run_stats_mean(b).elapsed_ns};
    const uint64_t shorter_ns = MIN(elapsed_ns[0], elapsed_ns[1]);
    if (!shorter_ns || (!report_is_window(a) && !report_is_window(b)))
        return 0;
    return (value_t)MAX(elapsed_ns[0], elapsed_ns[1]) / shorter_ns - 1;
}

static const char *durations_unlike(struct arena *arena, const struct report *a,
                                    const struct report *b)
{
    /* Windows that were set to one length differ only by how late a busy machine ended them. */
    const bool shares_limit = limit_reached(a) && limit_reached(a) == limit_reached(b);
    const bool shares_command = a->command.count && commands_match(&a->command, &b->command);
    const value_t most_gap = shares_limit || shares_command ? 0.25L : 0.01L;
    if (durations_gap(a, b) <= most_gap)
        return NULL;
    return times_differ(arena, "the durations", run_stats_mean(a).elapsed_ns,
                        run_stats_mean(b).elapsed_ns);
}

const char *runs_unlike(struct arena *arena, const struct report *a, const struct report *b)
{
    const char *why = ranks_unlike(arena, a, b);
    why = why ? why : pauses_unlike(arena, a, b);
    return why ? why : durations_unlike(arena, a, b);
}

const char *elapsed_unlike(const struct report *a, const struct report *b)
{
    if (run_stats_mean(a).is_outlived == run_stats_mean(b).is_outlived)
        return NULL;
    return "only one left a descendant running, whose work its time leaves out; count both with "
           "--wait-all";
}

/* Describes what a row was counted on. Two counts are comparable if these texts are equal. */
static const char *target_text(struct arena *arena, const struct report *report,
                               const struct row *row)
{
    if (scope_has(&row->scope, SCOPE_CPU))
        return "its CPU";
    if (report->cpus && !report->has_all_cpus)
        return arena_printf(arena, "the CPUs %s", report->cpus);
    if (report->has_all_cpus || row->is_socket_wide)
        return "all CPUs";
    if (report->has_descendants)
        return report->lacks_children ? "attached tasks with only their earlier children"
                                      : "attached tasks with their earlier children";
    if (report->attached.count)
        return report->lacks_children ? "attached tasks without their children" : "attached tasks";
    return report->lacks_children ? "tasks without their children" : "tasks";
}

static const char *filter_text(struct arena *arena, const struct row *row)
{
    return row->filter ? arena_printf(arena, "'%s'", row->filter) : "none";
}

/*
 * With more threads, the one that enters a region has less of a parallel loop's work. The shares
 * are noisy, as idle threads spin for a while, so only a wide gap between them counts.
 */
static bool thread_shares_differ(struct other_threads a, struct other_threads b)
{
    if (!other_threads_matter(a) && !other_threads_matter(b))
        return false;
    if (a.process_threads > 0 && b.process_threads > 0 && a.process_threads != b.process_threads)
        return true;
    const value_t least = MIN(a.cpu_share, b.cpu_share);
    const value_t most = MAX(a.cpu_share, b.cpu_share);
    return least < most / 3 || 1 - least > 1.5L * (1 - most) + 0.05L;
}

static const char *threads_unlike(struct arena *arena, const struct row *a, const struct row *b)
{
    if (!a->calls || !b->calls || row_is_elapsed(b) ||
        !thread_shares_differ(a->calls->others, b->calls->others))
        return NULL;
    return arena_printf(arena,
                        "the threads differ, and those outside the region had %.0Lf%% and %.0Lf%% "
                        "of the CPU time; count both with --regions=process",
                        100 * a->calls->others.cpu_share, 100 * b->calls->others.cpu_share);
}

const char *counts_unlike(struct arena *arena, const struct report *const reports[2],
                          const struct row *const rows[2])
{
    const char *mismatch =
        rows_mismatch(rows[0], rows[1], reports[0]->machine.cpu, reports[1]->machine.cpu);
    mismatch = mismatch ? mismatch : threads_unlike(arena, rows[0], rows[1]);
    if (mismatch)
        return mismatch;
    if (rows[0]->domain != rows[1]->domain)
        return arena_printf(arena, "one counts in %s mode, and the other in %s",
                            domain_text(rows[0]->domain), domain_text(rows[1]->domain));
    if (!rows_share_filter(rows[0], rows[1]))
        return arena_printf(arena, "their filters differ: %s and %s", filter_text(arena, rows[0]),
                            filter_text(arena, rows[1]));
    const char *const targets[] = {target_text(arena, reports[0], rows[0]),
                                   target_text(arena, reports[1], rows[1])};
    const bool shares_cpus =
        reports[0]->cpus && reports[1]->cpus && strcmp(reports[0]->cpus, reports[1]->cpus) == 0;
    if (!shares_cpus && strcmp(targets[0], targets[1]) != 0)
        return arena_printf(arena, "one counts %s, and the other %s", targets[0], targets[1]);
    return NULL;
}

bool rows_share_filter(const struct row *a, const struct row *b)
{
    return strcmp(a->filter ? a->filter : "", b->filter ? b->filter : "") == 0;
}

bool commands_match(const string_list *a, const string_list *b)
{
    bool is_same = a->count == b->count;
    for (size_t i = 0; is_same && i < a->count; i++)
        is_same = strcmp(a->items[i], b->items[i]) == 0;
    return is_same;
}
