/* Chooses the reports to merge: one for each rank of the latest run, or each host's different ones.
 */
#include <string.h>
#include <sys/param.h>

#include "result/merge.h"
#include "result/ranks.h"

enum { MOST_SECONDS_BETWEEN_RANKS = 60 };

static int compare_texts(const char *a, const char *b)
{
    return strverscmp(a ? a : "", b ? b : "");
}

/* If the launcher gives no job ID, a different number of ranks still shows a different job. */
static int compare_jobs(const struct rank_info *a, const struct rank_info *b)
{
    int order = ORDER(a->has_rank, b->has_rank);
    order = order ? order : compare_texts(a->job, b->job);
    order = order ? order : compare_texts(a->step, b->step);
    order = order ? order : compare_texts(a->launcher, b->launcher);
    return order || a->job ? order : ORDER(a->size, b->size);
}

/* Sorts by host, and then the latest first. Reports that compare equal are copies of one file. */
static int compare_runs(const struct rank_report *a, const struct rank_report *b)
{
    int order = scope_compare(&a->run.scope, &b->run.scope);
    order = order ? order : ORDER(b->started, a->started);
    return order ? order : ORDER(b->run.elapsed_ns, a->run.elapsed_ns);
}

static int by_host(const void *first, const void *second)
{
    const struct rank_report *a = first;
    const struct rank_report *b = second;
    const int order = compare_runs(a, b);
    return order ? order : strcmp(a->path, b->path);
}

static int by_rank(const void *first, const void *second)
{
    const struct rank_report *a = first;
    const struct rank_report *b = second;
    int order = ORDER(a->rank_info.rank, b->rank_info.rank);
    order = order ? order : ORDER(b->started, a->started);
    order = order ? order : ORDER(b->rank_info.start_fraction_ns, a->rank_info.start_fraction_ns);
    return order ? order : by_host(a, b);
}

/* Whether to merge by rank. The one-task jobs of a job array all say rank 0, and are not ranks. */
static bool are_ranks(const rank_report_list *ranks)
{
    bool are_alike = true;
    EACH (rank, *ranks) {
        if (rank_is_parallel(&rank->rank_info))
            return true;
        are_alike &= !compare_jobs(&rank->rank_info, &ranks->items->rank_info) &&
                     !scope_compare(&rank->run.scope, &ranks->items->run.scope);
    }
    return are_alike && ranks->items->rank_info.has_rank;
}

/* Prefers a report that has a rank to one that has none, however new. */
static struct rank_info latest_job(const rank_report_list *ranks)
{
    const struct rank_report *latest = ranks->items;
    EACH (rank, *ranks) {
        int order = ORDER(rank->rank_info.has_rank, latest->rank_info.has_rank);
        order = order ? order : ORDER(rank->started, latest->started);
        order = order ? order : compare_jobs(&rank->rank_info, &latest->rank_info);
        latest = order > 0 ? rank : latest;
    }
    return latest->rank_info;
}

static const char *job_text(struct arena *arena, const struct rank_info *job)
{
    if (job->job && job->step)
        return arena_printf(arena, " step, %s.%s", job->job, job->step);
    return job->job ? arena_printf(arena, ", %s", job->job) : "";
}

static void keep_one_job(struct arena *arena, rank_report_list *ranks, struct report *report)
{
    struct rank_info job = latest_job(ranks);
    struct rank_list others = {0};
    size_t count = 0;
    EACH (rank, *ranks) {
        if (compare_jobs(&rank->rank_info, &job) != 0) {
            rank_list_add_name(arena, &others, rank->path);
            continue;
        }
        job.size = MAX(job.size, rank->rank_info.size);
        scope_set_number(&rank->run.scope, SCOPE_RANK, rank->rank_info.rank);
        ranks->items[count++] = *rank;
    }
    ranks->count = count;
    report->rank_info = (struct rank_info){.size = job.size, .job = job.job, .step = job.step};
    merge_warn_of(
        arena, report,
        arena_printf(arena, "left out, as not of the latest job%s:", job_text(arena, &job)),
        &others);
}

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

/* A rank that has run twice. Its job was begun again at some time between the two runs. */
struct rerun {
    long double earlier_end, later_start; /* both are 0 for none */
};

static void keep_latest_rerun(struct rerun *latest, long double earlier_end,
                              const struct rank_report *later)
{
    if (earlier_end > latest->earlier_end && earlier_end < exact_start(later))
        *latest = (struct rerun){earlier_end, exact_start(later)};
}

/* The earlier report has been replaced, or is a duplicate. The list is in the order of by_rank().
 */
static struct rerun find_latest_rerun(const rank_report_list *ranks)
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

static void drop_duplicates(struct arena *arena, rank_report_list *ranks, bool has_ranks,
                            struct report *report)
{
    struct rank_list paths = {0};
    struct rank_list repeated = {0};
    size_t count = 1;
    for (size_t i = 1; i < ranks->count; i++) {
        const struct rank_report *rank = &ranks->items[i];
        const struct rank_report *kept = &ranks->items[count - 1];
        if (has_ranks ? rank->rank_info.rank != kept->rank_info.rank : compare_runs(rank, kept)) {
            ranks->items[count++] = *rank;
            continue;
        }
        rank_list_add_name(arena, &paths, rank->path);
        if (has_ranks && (!repeated.count || repeated.last != rank->rank_info.rank))
            rank_list_add_run(arena, &repeated, &rank->run);
    }
    ranks->count = count;
    const char *what = "left out, as a duplicate of another report:";
    if (repeated.count)
        what = arena_printf(arena, "duplicate reports of %s: the latest is used, and not",
                            rank_list_text(arena, &repeated));
    merge_warn_of(arena, report, what, &paths);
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

/*
 * Some launchers give no ID for a run, and others reuse theirs, so the file of a rank that died may
 * be that of an earlier run. The ranks of one run overlap in time, so this drops those from before
 * the last moment when none was running. With an ID, it allows for a slow launch and skewed clocks.
 * Without one, it also drops those that ran beside or before the earlier run of the rerun's rank,
 * however soon the job was begun again. Returns how many ranks the reports show there to be.
 */
static uint32_t drop_stale(struct arena *arena, rank_report_list *ranks, struct rerun rerun,
                           struct report *report)
{
    const time_t grace = report->rank_info.step ? MOST_SECONDS_BETWEEN_RANKS : 0;
    const uint32_t size = ranks->items[ranks->count - 1].rank_info.rank + 1;
    SORT(*ranks, latest_first);
    time_t started = ranks->items->started;
    for (size_t i = 1; i < ranks->count && ended_by(&ranks->items[i]) + grace > started; i++)
        started = MIN(started, ranks->items[i].started);

    SORT(*ranks, by_rank);
    struct rank_list paths = {0};
    size_t count = 0;
    EACH (rank, *ranks) {
        if (ended_by(rank) + grace <= started || is_before_rerun(rank, rerun))
            rank_list_add_name(arena, &paths, rank->path);
        else
            ranks->items[count++] = *rank;
    }
    merge_warn_of(arena, report,
                  "left out, as of a run that ended before the latest began:", &paths);
    ranks->count = count;
    return MAX(size, report->rank_info.size);
}

static const char *find_missing(struct arena *arena, const rank_report_list *ranks, uint32_t size)
{
    struct rank_list missing = {0};
    int64_t next = 0;
    EACH (rank, *ranks) {
        if (rank->rank_info.rank > next)
            rank_list_add_ranks(arena, &missing, next, rank->rank_info.rank - 1);
        next = (int64_t)rank->rank_info.rank + 1;
    }
    if (size > next)
        rank_list_add_ranks(arena, &missing, next, size - 1);
    if (!missing.count)
        return NULL;
    return arena_printf(arena, "%s %s missing, so the totals are lower bounds",
                        rank_list_text(arena, &missing), missing.count > 1 ? "are" : "is");
}

const char *merge_choose(struct arena *arena, rank_report_list *ranks, struct report *report)
{
    const bool has_ranks = are_ranks(ranks);
    SORT(*ranks, has_ranks ? by_rank : by_host);
    if (has_ranks)
        keep_one_job(arena, ranks, report);
    const struct rerun rerun = has_ranks ? find_latest_rerun(ranks) : (struct rerun){0};
    drop_duplicates(arena, ranks, has_ranks, report);
    if (!has_ranks)
        return NULL;
    const uint32_t size = drop_stale(arena, ranks, rerun, report);
    return find_missing(arena, ranks, size);
}
