/* Which reports belong in a merge: one for each rank of the latest job. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "result/merge.h"
#include "result/ranks.h"

static int compare_texts(const char *a, const char *b)
{
    return strverscmp(a ? a : "", b ? b : "");
}

/* Where a launcher names no job, one of another size is still plainly another. */
static int compare_jobs(const struct rank_info *a, const struct rank_info *b)
{
    int order = ORDER(a->has_rank, b->has_rank);
    order = order ? order : compare_texts(a->job, b->job);
    order = order ? order : compare_texts(a->step, b->step);
    return order || a->job ? order : ORDER(a->size, b->size);
}

/* The latest comes first. Those that compare equal are copies of one report. */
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
    return order ? order : by_host(a, b);
}

/* Jobs of one task each, as those of an array, are plain reports that all say rank 0. */
static bool are_ranks(const rank_report_list *members)
{
    bool are_alike = true;
    EACH (member, *members) {
        if (rank_is_parallel(&member->rank_info))
            return true;
        are_alike &= !compare_jobs(&member->rank_info, &members->items->rank_info) &&
                     !scope_compare(&member->run.scope, &members->items->run.scope);
    }
    return are_alike && members->items->rank_info.has_rank;
}

static struct rank_info latest_job(const rank_report_list *members)
{
    const struct rank_report *latest = members->items;
    EACH (member, *members) {
        int order = ORDER(member->rank_info.has_rank, latest->rank_info.has_rank);
        order = order ? order : ORDER(member->started, latest->started);
        if ((order ? order : compare_jobs(&member->rank_info, &latest->rank_info)) > 0)
            latest = member;
    }
    return (struct rank_info){.has_rank = true,
                              .size = latest->rank_info.size,
                              .job = latest->rank_info.job,
                              .step = latest->rank_info.step};
}

static const char *job_text(struct arena *arena, const struct rank_info *rank_info)
{
    return !rank_info->job   ? ""
           : rank_info->step ? arena_printf(arena, " step, %s.%s", rank_info->job, rank_info->step)
                             : arena_printf(arena, ", %s", rank_info->job);
}

static void keep_one_job(struct arena *arena, rank_report_list *members, struct report *report)
{
    struct rank_info job = latest_job(members);
    struct rank_list others = {0};
    size_t count = 0;
    EACH (member, *members) {
        if (compare_jobs(&member->rank_info, &job) != 0) {
            rank_list_add_name(arena, &others, member->path);
            continue;
        }
        job.size = MAX(job.size, member->rank_info.size);
        scope_set_number(&member->run.scope, SCOPE_RANK, member->rank_info.rank);
        members->items[count++] = *member;
    }
    members->count = count;
    report->rank_info = (struct rank_info){.size = job.size, .job = job.job, .step = job.step};
    if (others.count)
        report_warn(arena, report,
                    arena_printf(arena, "left out, as not of the latest job%s: %s",
                                 job_text(arena, &job), rank_list_text(arena, &others)));
}

static void drop_duplicates(struct arena *arena, rank_report_list *members, bool has_ranks,
                            struct report *report)
{
    struct rank_list paths = {0};
    struct rank_list ranks = {0};
    size_t count = 1;
    for (size_t i = 1; i < members->count; i++) {
        const struct rank_report *member = &members->items[i];
        const struct rank_report *kept = &members->items[count - 1];
        if (has_ranks ? member->rank_info.rank != kept->rank_info.rank
                      : compare_runs(member, kept)) {
            members->items[count++] = *member;
            continue;
        }
        rank_list_add_name(arena, &paths, member->path);
        if (has_ranks && (!ranks.count || ranks.last != member->rank_info.rank))
            rank_list_add_run(arena, &ranks, &member->run);
    }
    members->count = count;
    if (paths.count)
        report_warn(arena, report,
                    has_ranks
                        ? arena_printf(arena,
                                       "duplicate reports of %s: the latest is used, and not %s",
                                       rank_list_text(arena, &ranks), rank_list_text(arena, &paths))
                        : arena_printf(arena, "left out, as a duplicate of another report: %s",
                                       rank_list_text(arena, &paths)));
}

static const char *find_missing(struct arena *arena, const rank_report_list *members, uint32_t size)
{
    struct rank_list missing = {0};
    int64_t next = 0;
    EACH (member, *members) {
        if (member->rank_info.rank > next)
            rank_list_add_ranks(arena, &missing, next, member->rank_info.rank - 1);
        next = (int64_t)member->rank_info.rank + 1;
    }
    if (size > next)
        rank_list_add_ranks(arena, &missing, next, size - 1);
    return missing.count
               ? arena_printf(arena, "%s %s missing, so the totals are lower bounds",
                              rank_list_text(arena, &missing), missing.count > 1 ? "are" : "is")
               : NULL;
}

const char *merge_choose(struct arena *arena, rank_report_list *members, struct report *report)
{
    const bool has_ranks = are_ranks(members);
    SORT(*members, has_ranks ? by_rank : by_host);
    if (has_ranks)
        keep_one_job(arena, members, report);
    drop_duplicates(arena, members, has_ranks, report);
    const char *shortfall = has_ranks ? find_missing(arena, members, report->rank_info.size) : NULL;
    if (shortfall)
        report_warn(arena, report, shortfall);
    return shortfall;
}
