#include "result/merge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/ranks.h"
#include "result/run_stats.h"

enum { MOST_WARNINGS = 10 }; /* of the members' own: one that names a process is new in each */

static bool texts_match(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Most of a rank's text is that of the rank before it, and is then stored once. */
static const char *keep(struct arena *arena, const char *text, const char *earlier)
{
    return texts_match(text, earlier) ? earlier : text ? arena_copy(arena, text) : NULL;
}

static string_list keep_list(struct arena *arena, const string_list *texts,
                             const string_list *earlier)
{
    string_list kept = {0};
    for (size_t i = 0; i < texts->count; i++)
        APPEND(arena, kept,
               keep(arena, texts->items[i], i < earlier->count ? earlier->items[i] : NULL));
    return kept;
}

static void *keep_bytes(struct arena *arena, const void *bytes, size_t size)
{
    void *kept = bytes ? arena_alloc(arena, 1, size) : NULL;
    return kept ? memcpy(kept, bytes, size) : NULL;
}

static struct row keep_row(struct arena *arena, struct row row, const struct row *earlier)
{
    row.event = keep(arena, row.event, earlier->event);
    row.status.reason = keep(arena, row.status.reason, earlier->status.reason);
    row.unit = keep(arena, row.unit, earlier->unit);
    row.note = keep(arena, row.note, earlier->note);
    row.stands_in_for = keep(arena, row.stands_in_for, earlier->stands_in_for);
    row.formula = keep(arena, row.formula, earlier->formula);
    row.calls = keep_bytes(arena, row.calls, sizeof *row.calls);
    row.over_ranks = NULL;
    row.stats = keep_bytes(arena, row.stats, sizeof *row.stats);
    row.scope = scope_copy(arena, row.scope);
    row.shadow.name = keep(arena, row.shadow.name, earlier->shadow.name);
    row.shadow.unit = keep(arena, row.shadow.unit, earlier->shadow.unit);
    row.shadow.status.reason = keep(arena, row.shadow.status.reason, earlier->shadow.status.reason);
    return row;
}

/* A breakdown by task gives way to its totals. */
static void keep_rows(struct arena *arena, const struct report *report, const struct run *earlier,
                      struct run *run)
{
    static const struct row none;
    const row_list *rows = report_whole_counts(report);
    run->counts = (row_list){NEW(arena, struct row, rows->count), 0, rows->count};
    if (!run->counts.items)
        return;
    for (size_t i = 0; i < rows->count; i++)
        run->counts.items[run->counts.count++] = keep_row(
            arena, rows->items[i], i < earlier->counts.count ? &earlier->counts.items[i] : &none);
}

bool merge_add(struct arena *arena, rank_report_list *members, const char *path,
               const struct report *report, struct error *error)
{
    static const struct rank_report none;
    if (report_is_merged(report))
        return fail(error, ERROR_INVALID, "%s is a merged report already", path) ||
               with_hint(error, "name only the reports that ctrstat saved");
    const struct rank_report *earlier =
        members->count ? &members->items[members->count - 1] : &none;
    const struct run *failed = report_failed_run(report);
    struct rank_report member = {.path = path,
                                 .rank_info = report->rank_info,
                                 .started = report->started,
                                 .kernel = keep(arena, report->machine.kernel, earlier->kernel),
                                 .cpu = keep(arena, report->machine.cpu, earlier->cpu),
                                 .cpus = keep(arena, report->cpus, earlier->cpus),
                                 .lacks_children = report->lacks_children,
                                 .hidden = report->hidden,
                                 .command = keep_list(arena, &report->command, &earlier->command),
                                 .warnings =
                                     keep_list(arena, &report->warnings, &earlier->warnings),
                                 .run = run_stats_mean(report)};
    member.simulator =
        (struct simulator){keep(arena, report->simulator.name, earlier->simulator.name),
                           keep(arena, report->simulator.version, earlier->simulator.version),
                           keep(arena, report->simulator.caches, earlier->simulator.caches)};
    if (members->count && !texts_match(member.simulator.caches, earlier->simulator.caches))
        return fail(error, ERROR_INVALID, "%s and %s can't be added up: %s", earlier->path, path,
                    member.simulator.name && earlier->simulator.name
                        ? "their simulated caches differ"
                        : "one is simulated, and the other real");
    member.rank_info.job = keep(arena, report->rank_info.job, earlier->rank_info.job);
    member.rank_info.step = keep(arena, report->rank_info.step, earlier->rank_info.step);
    EACH (label, report->labels)
        APPEND(arena, member.labels,
               (struct label){arena_copy(arena, label->key), arena_copy(arena, label->value)});
    member.run.exit_status = failed ? failed->exit_status : member.run.exit_status;
    scope_set_text(&member.run.scope, SCOPE_HOST, arena_copy(arena, report->machine.host));
    keep_rows(arena, report, &earlier->run, &member.run);
    APPEND(arena, *members, member);
    return arena_ok(arena, error);
}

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

static const char *merge_choose(struct arena *arena, rank_report_list *members,
                                struct report *report)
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

static bool has_label(const struct rank_report *member, const struct label *wanted)
{
    EACH (label, member->labels)
        if (texts_match(label->key, wanted->key))
            return texts_match(label->value, wanted->value);
    return false;
}

static void share_labels(struct arena *arena, const rank_report_list *members,
                         struct report *report)
{
    EACH (label, members->items->labels) {
        bool is_shared = true;
        EACH (member, *members)
            is_shared &= has_label(member, label);
        if (is_shared)
            APPEND(arena, report->labels, *label);
    }
}

static const char *program_of(const struct rank_report *member)
{
    return member->command.count ? member->command.items[0] : NULL;
}

static void warn_of(struct arena *arena, struct report *report, const char *what,
                    const struct rank_list *list)
{
    if (list->count)
        report_warn(arena, report, arena_printf(arena, "%s %s", what, rank_list_text(arena, list)));
}

static void warn_of_odd_ones(struct arena *arena, const rank_report_list *members,
                             struct report *report)
{
    const struct rank_report *first = members->items;
    struct rank_list failed = {0};
    struct rank_list programs = {0};
    struct rank_list cpus = {0};
    struct rank_list childless = {0};
    EACH (member, *members) {
        if (exit_status_is_failure(member->run.exit_status))
            rank_list_add_run(arena, &failed, &member->run);
        if (!texts_match(program_of(member), program_of(first)))
            rank_list_add_run(arena, &programs, &member->run);
        if (!texts_match(member->cpu, first->cpu))
            rank_list_add_run(arena, &cpus, &member->run);
        if (member->lacks_children)
            rank_list_add_run(arena, &childless, &member->run);
    }
    if (childless.count < members->count)
        warn_of(arena, report, "-i left out threads and children in", &childless);
    warn_of(arena, report, "the command failed in", &failed);
    warn_of(arena, report, "another program than the one named was counted in", &programs);
    warn_of(arena, report, arena_printf(arena, "the CPU is not '%s' in", first->cpu), &cpus);
}

/* One that not all have says whose it is, unless it is shown as some row's reason. */
static void gather_warnings(struct arena *arena, const rank_report_list *members,
                            struct report *report)
{
    string_list seen = {0};
    EACH (member, *members) {
        EACH (warning, member->warnings) {
            if (list_has(&seen, *warning))
                continue;
            if (seen.count == MOST_WARNINGS) {
                report_warn(arena, report, "there are more warnings in the separate reports");
                return;
            }
            APPEND(arena, seen, *warning);
            struct rank_list list = {0};
            EACH (other, *members)
                if (list_has(&other->warnings, *warning))
                    rank_list_add_run(arena, &list, &other->run);
            report_warn(
                arena, report,
                list.count == members->count || rows_give_reason(&member->run.counts, *warning)
                    ? *warning
                    : arena_printf(arena, "%s: %s", rank_list_text(arena, &list), *warning));
        }
    }
}

static void name_rows(const struct run *run)
{
    EACH (row, run->counts) {
        scope_set_text(&row->scope, SCOPE_HOST, run->scope.values[SCOPE_HOST].text);
        if (scope_has(&run->scope, SCOPE_RANK))
            scope_set_number(&row->scope, SCOPE_RANK, run->scope.values[SCOPE_RANK].number);
    }
}

void merge_make(struct arena *arena, rank_report_list members, struct report *report)
{
    *report = (struct report){.passes = 1};
    const char *shortfall = merge_choose(arena, &members, report);
    const struct rank_report *first = members.items;
    report->command = first->command;
    report->cpus = first->cpus;
    report->started = first->started;
    report->machine.host = first->run.scope.values[SCOPE_HOST].text;
    report->machine.kernel = first->kernel;
    report->machine.cpu = first->cpu;
    report->simulator = first->simulator;
    share_labels(arena, &members, report);
    EACH (member, members) {
        report->started = member->started < report->started ? member->started : report->started;
        report->cpus = texts_match(member->cpus, report->cpus) ? report->cpus : NULL;
        report->lacks_children |= member->lacks_children;
        report->hidden = member->hidden > report->hidden ? member->hidden : report->hidden;
        APPEND(arena, report->runs, member->run);
    }
    if (arena->failed)
        return;
    warn_of_odd_ones(arena, &members, report);
    merge_add_up(arena, &members, shortfall, report);
    gather_warnings(arena, &members, report);
    EACH (run, report->runs)
        name_rows(run);
}
