/* Chooses the reports to merge: one for each rank of the latest run, or each host's different ones.
 */
#include <string.h>
#include <sys/param.h>

#include "result/merge.h"
#include "result/ranks.h"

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
        order = order
                    ? order
                    : ORDER(rank->rank_info.start_fraction_ns, latest->rank_info.start_fraction_ns);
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
    const struct rerun rerun = has_ranks ? merge_find_rerun(ranks) : (struct rerun){0};
    drop_duplicates(arena, ranks, has_ranks, report);
    if (!has_ranks)
        return NULL;
    const uint32_t size =
        MAX(ranks->items[ranks->count - 1].rank_info.rank + 1, report->rank_info.size);
    merge_drop_stale(arena, ranks, rerun, report);
    return find_missing(arena, ranks, size);
}
