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
static int compare_jobs(const struct launch *a, const struct launch *b)
{
    int order = ORDER(a->has_rank, b->has_rank);
    order = order ? order : compare_texts(a->job, b->job);
    order = order ? order : compare_texts(a->step, b->step);
    return order || a->job ? order : ORDER(a->size, b->size);
}

/* The latest comes first. Those that compare equal are copies of one report. */
static int compare_runs(const struct member *a, const struct member *b)
{
    int order = scope_compare(&a->run.scope, &b->run.scope);
    order = order ? order : ORDER(b->started, a->started);
    return order ? order : ORDER(b->run.elapsed_ns, a->run.elapsed_ns);
}

static int by_host(const void *first, const void *second)
{
    const struct member *a = first;
    const struct member *b = second;
    const int order = compare_runs(a, b);
    return order ? order : strcmp(a->path, b->path);
}

static int by_rank(const void *first, const void *second)
{
    const struct member *a = first;
    const struct member *b = second;
    int order = ORDER(a->launch.rank, b->launch.rank);
    order = order ? order : ORDER(b->started, a->started);
    return order ? order : by_host(a, b);
}

/* Jobs of one task each, as those of an array, are plain reports that all say rank 0. */
static bool are_ranks(const member_list *members)
{
    bool are_alike = true;
    EACH (member, *members) {
        if (launch_is_parallel(&member->launch))
            return true;
        are_alike &= !compare_jobs(&member->launch, &members->items->launch) &&
                     !scope_compare(&member->run.scope, &members->items->run.scope);
    }
    return are_alike && members->items->launch.has_rank;
}

static struct launch latest_job(const member_list *members)
{
    const struct member *latest = members->items;
    EACH (member, *members) {
        int order = ORDER(member->launch.has_rank, latest->launch.has_rank);
        order = order ? order : ORDER(member->started, latest->started);
        if ((order ? order : compare_jobs(&member->launch, &latest->launch)) > 0)
            latest = member;
    }
    return (struct launch){.has_rank = true,
                           .size = latest->launch.size,
                           .job = latest->launch.job,
                           .step = latest->launch.step};
}

static const char *job_text(struct arena *arena, const struct launch *launch)
{
    return !launch->job   ? ""
           : launch->step ? arena_printf(arena, " step, %s.%s", launch->job, launch->step)
                          : arena_printf(arena, ", %s", launch->job);
}

static void keep_one_job(struct arena *arena, member_list *members, struct report *report)
{
    struct launch job = latest_job(members);
    struct roll others = {0};
    size_t count = 0;
    EACH (member, *members) {
        if (compare_jobs(&member->launch, &job) != 0) {
            roll_add_name(arena, &others, member->path);
            continue;
        }
        job.size = MAX(job.size, member->launch.size);
        scope_set_number(&member->run.scope, SCOPE_RANK, member->launch.rank);
        members->items[count++] = *member;
    }
    members->count = count;
    report->launch = (struct launch){.size = job.size, .job = job.job, .step = job.step};
    if (others.count)
        report_warn(arena, report,
                    arena_printf(arena, "left out, as not of the latest job%s: %s",
                                 job_text(arena, &job), roll_text(arena, &others)));
}

static void drop_duplicates(struct arena *arena, member_list *members, bool has_ranks,
                            struct report *report)
{
    struct roll paths = {0};
    struct roll ranks = {0};
    size_t count = 1;
    for (size_t i = 1; i < members->count; i++) {
        const struct member *member = &members->items[i];
        const struct member *kept = &members->items[count - 1];
        if (has_ranks ? member->launch.rank != kept->launch.rank : compare_runs(member, kept)) {
            members->items[count++] = *member;
            continue;
        }
        roll_add_name(arena, &paths, member->path);
        if (has_ranks && (!ranks.count || ranks.last != member->launch.rank))
            roll_add_run(arena, &ranks, &member->run);
    }
    members->count = count;
    if (paths.count)
        report_warn(arena, report,
                    has_ranks
                        ? arena_printf(arena,
                                       "duplicate reports of %s: the latest is used, and not %s",
                                       roll_text(arena, &ranks), roll_text(arena, &paths))
                        : arena_printf(arena, "left out, as a duplicate of another report: %s",
                                       roll_text(arena, &paths)));
}

static const char *find_missing(struct arena *arena, const member_list *members, uint32_t size)
{
    struct roll missing = {0};
    int64_t next = 0;
    EACH (member, *members) {
        if (member->launch.rank > next)
            roll_add_ranks(arena, &missing, next, member->launch.rank - 1);
        next = (int64_t)member->launch.rank + 1;
    }
    if (size > next)
        roll_add_ranks(arena, &missing, next, size - 1);
    return missing.count
               ? arena_printf(arena, "%s %s missing, so the totals are lower bounds",
                              roll_text(arena, &missing), missing.count > 1 ? "are" : "is")
               : NULL;
}

const char *merge_choose(struct arena *arena, member_list *members, struct report *report)
{
    const bool has_ranks = are_ranks(members);
    SORT(*members, has_ranks ? by_rank : by_host);
    if (has_ranks)
        keep_one_job(arena, members, report);
    drop_duplicates(arena, members, has_ranks, report);
    const char *shortfall = has_ranks ? find_missing(arena, members, report->launch.size) : NULL;
    if (shortfall)
        report_warn(arena, report, shortfall);
    return shortfall;
}
