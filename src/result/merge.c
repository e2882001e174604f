#include "result/merge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/likeness.h"
#include "result/ranks.h"
#include "result/statistics.h"

/* The ranks' own warnings are limited, because one that names a process differs in each rank. */
enum { MOST_WARNINGS = 10 };

enum { MOST_SECONDS_BETWEEN_RANKS = 60 };

static bool texts_match(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static string_list keep_list(struct arena *arena, const string_list *texts,
                             const string_list *earlier)
{
    string_list kept = {0};
    for (size_t i = 0; i < texts->count; i++)
        APPEND(arena, kept,
               arena_keep(arena, texts->items[i], i < earlier->count ? earlier->items[i] : NULL));
    return kept;
}

static bool constants_match(const constant_list *a, const constant_list *b)
{
    EACH (own, *a)
        if (!FIND(other, *b, strcmp(own->name, other->name) == 0 && own->value == other->value))
            return false;
    return a->count == b->count;
}

static constant_list keep_constants(struct arena *arena, const constant_list *constants,
                                    const constant_list *earlier)
{
    constant_list kept = {0};
    if (constants_match(constants, earlier))
        return *earlier;
    EACH (constant, *constants)
        APPEND(arena, kept, (struct constant){arena_copy(arena, constant->name), constant->value});
    return kept;
}

static void *keep_bytes(struct arena *arena, const void *bytes, size_t size)
{
    void *kept = bytes ? arena_alloc(arena, 1, size) : NULL;
    return kept ? memcpy(kept, bytes, size) : NULL;
}

static const struct calls *keep_calls(struct arena *arena, const struct calls *calls,
                                      const struct calls *earlier)
{
    static const string_list top;
    struct calls *kept = keep_bytes(arena, calls, sizeof *calls);
    if (!kept)
        return NULL;
    kept->elapsed_over_ranks = NULL;
    kept->paths.items =
        keep_bytes(arena, calls->paths.items, calls->paths.count * sizeof *calls->paths.items);
    kept->paths.count = kept->paths.capacity = kept->paths.items ? calls->paths.count : 0;
    for (size_t i = 0; i < kept->paths.count; i++) {
        struct call_path *path = &kept->paths.items[i];
        const bool has_twin = earlier && i < earlier->paths.count;
        path->inside =
            keep_list(arena, &path->inside, has_twin ? &earlier->paths.items[i].inside : &top);
        path->elapsed_over_ranks = NULL;
    }
    return kept;
}

static struct row keep_row(struct arena *arena, struct row row, const struct row *earlier)
{
    row.event = arena_keep(arena, row.event, earlier->event);
    row.status.reason = arena_keep(arena, row.status.reason, earlier->status.reason);
    row.unit = arena_keep(arena, row.unit, earlier->unit);
    row.note = arena_keep(arena, row.note, earlier->note);
    row.spec = arena_keep(arena, row.spec, earlier->spec);
    row.filter = arena_keep(arena, row.filter, earlier->filter);
    row.stands_in_for = arena_keep(arena, row.stands_in_for, earlier->stands_in_for);
    row.formula = arena_keep(arena, row.formula, earlier->formula);
    row.tree.parent = arena_keep(arena, row.tree.parent, earlier->tree.parent);
    row.calls = keep_calls(arena, row.calls, earlier->calls);
    row.sampled = keep_bytes(arena, row.sampled, sizeof *row.sampled);
    row.over_ranks = NULL;
    row.stats = keep_bytes(arena, row.stats, sizeof *row.stats);
    row.scope = scope_copy(arena, row.scope);
    row.shadow.name = arena_keep(arena, row.shadow.name, earlier->shadow.name);
    row.shadow.unit = arena_keep(arena, row.shadow.unit, earlier->shadow.unit);
    row.shadow.status.reason =
        arena_keep(arena, row.shadow.status.reason, earlier->shadow.status.reason);
    return row;
}

/* Copies the report's rows into run. Of a breakdown by task, only the totals are kept. */
static void keep_rows(struct arena *arena, const struct report *report, const struct run *earlier,
                      struct run *run)
{
    static const struct row none;
    const row_list *rows = report_whole_counts(report);
    run->counts = (row_list){NEW(arena, struct row, rows->count), 0, rows->count};
    for (size_t i = 0; run->counts.items && i < rows->count; i++)
        run->counts.items[run->counts.count++] = keep_row(
            arena, rows->items[i], i < earlier->counts.count ? &earlier->counts.items[i] : &none);
}

static void keep_functions(struct arena *arena, const struct report *report,
                           struct rank_report *rank)
{
    const row_list *rows = &report->counts;
    struct row previous = {0};
    if (!report_has_functions(report))
        return;
    rank->functions = (row_list){NEW(arena, struct row, rows->count), 0, rows->count};
    for (size_t i = 0; rank->functions.items && i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        if (row_is_of_function(row)) {
            previous = keep_row(arena, *row, &previous);
            rank->functions.items[rank->functions.count++] = previous;
        } else if (status_has_value(row->status.code) && row->value != 0) {
            APPEND(arena, rank->unsplit_events, arena_copy(arena, row->event));
        }
    }
}

bool merge_add(struct arena *arena, rank_report_list *ranks, const char *path,
               const struct report *report, struct error *error)
{
    static const struct rank_report none;
    if (report_is_merged(report))
        return fail(error, ERROR_INVALID, "%s is a merged report already", path) ||
               with_hint(error, "name only the reports that ctrstat saved");
    const struct rank_report *earlier = ranks->count ? &ranks->items[ranks->count - 1] : &none;
    const struct run *failed = report_failed_run(report);
    struct rank_report rank = {.path = path,
                               .rank_info = report->rank_info,
                               .started = report->started,
                               .delay_ns = report->delay_ns,
                               .time_limit_ns = report->time_limit_ns,
                               .is_controlled = report->is_controlled,
                               .kernel = arena_keep(arena, report->machine.kernel, earlier->kernel),
                               .cpu = arena_keep(arena, report->machine.cpu, earlier->cpu),
                               .cpus = arena_keep(arena, report->cpus, earlier->cpus),
                               .lacks_children = report->lacks_children,
                               .hidden = report->hidden,
                               .command = keep_list(arena, &report->command, &earlier->command),
                               .environment =
                                   keep_list(arena, &report->environment, &earlier->environment),
                               .warnings = keep_list(arena, &report->warnings, &earlier->warnings),
                               .run = run_stats_mean(report)};
    rank.simulator =
        (struct simulator){arena_keep(arena, report->simulator.name, earlier->simulator.name),
                           arena_keep(arena, report->simulator.version, earlier->simulator.version),
                           arena_keep(arena, report->simulator.caches, earlier->simulator.caches)};
    const char *mismatch = simulators_mismatch(arena, &earlier->simulator, &rank.simulator);
    if (ranks->count && mismatch)
        return fail(error, ERROR_INVALID, "%s and %s can't be added up: %s", earlier->path, path,
                    mismatch);
    rank.rank_info.job = arena_keep(arena, report->rank_info.job, earlier->rank_info.job);
    rank.rank_info.step = arena_keep(arena, report->rank_info.step, earlier->rank_info.step);
    rank.rank_info.launcher =
        arena_keep(arena, report->rank_info.launcher, earlier->rank_info.launcher);
    EACH (label, report->labels)
        APPEND(arena, rank.labels,
               (struct label){arena_copy(arena, label->key), arena_copy(arena, label->value)});
    EACH (run, report->runs)
        rank.lasted_ns += run->elapsed_ns + run->paused_ns;
    rank.run.exit_status = failed ? failed->exit_status : rank.run.exit_status;
    rank.source = arena_keep(arena, report->source, earlier->source);
    rank.cpu_id = arena_keep(arena, report->machine.cpu_id, earlier->cpu_id);
    rank.constants = keep_constants(arena, &report->machine.constants, &earlier->constants);
    rank.lacks_elapsed = report->lacks_elapsed;
    /* perf's files name no host, so each stands for one. */
    scope_set_text(&rank.run.scope, SCOPE_HOST,
                   report->source ? path : arena_copy(arena, report->machine.host));
    keep_rows(arena, report, &earlier->run, &rank.run);
    keep_functions(arena, report, &rank);
    APPEND(arena, *ranks, rank);
    return arena_ok(arena, error);
}

/* Warns with the list after the text, unless the list is empty. */
static void warn_of(struct arena *arena, struct report *report, const char *what,
                    const struct rank_list *list)
{
    if (list->count)
        report_warn(arena, report, arena_printf(arena, "%s %s", what, rank_list_text(arena, list)));
}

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
    warn_of(arena, report,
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
    warn_of(arena, report, what, &paths);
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
 * Returns how many ranks the reports show there to be.
 */
static uint32_t drop_stale(struct arena *arena, rank_report_list *ranks, struct report *report)
{
    const time_t grace = report->rank_info.step ? MOST_SECONDS_BETWEEN_RANKS : 0;
    const uint32_t size = ranks->items[ranks->count - 1].rank_info.rank + 1;
    SORT(*ranks, latest_first);
    time_t started = ranks->items->started;
    size_t count = 1;
    for (; count < ranks->count && ended_by(&ranks->items[count]) + grace > started; count++)
        started = MIN(started, ranks->items[count].started);

    const rank_report_list stale = {.items = ranks->items + count, .count = ranks->count - count};
    struct rank_list paths = {0};
    SORT(stale, by_rank);
    EACH (rank, stale)
        rank_list_add_name(arena, &paths, rank->path);
    warn_of(arena, report, "left out, as of a run that ended before the latest began:", &paths);
    ranks->count = count;
    SORT(*ranks, by_rank);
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

/* Says which ranks counted another part of their run than the first did, or gives NULL. */
static const char *find_unlike_parts(struct arena *arena, const rank_report_list *ranks)
{
    const struct rank_report *first = ranks->items;
    struct rank_list unlike = {0};
    EACH (rank, *ranks)
        if (rank->delay_ns != first->delay_ns || !rank->run.paused_ns != !first->run.paused_ns)
            rank_list_add_run(arena, &unlike, &rank->run);
    if (!unlike.count)
        return NULL;
    return arena_printf(arena,
                        "-D, --control or --interval-count chose another part of the run in %s",
                        rank_list_text(arena, &unlike));
}

static void keep_common_labels(struct arena *arena, const rank_report_list *ranks,
                               struct report *report)
{
    EACH (label, ranks->items->labels) {
        bool is_shared = true;
        EACH (rank, *ranks)
            is_shared &= labels_have(&rank->labels, label);
        if (is_shared)
            APPEND(arena, report->labels, *label);
    }
}

static void warn_of_odd_ranks(struct arena *arena, const rank_report_list *ranks,
                              struct report *report)
{
    const struct rank_report *first = ranks->items;
    const char *program = first->command.count ? *first->command.items : NULL;
    struct rank_list failed = {0};
    struct rank_list interrupted = {0};
    struct rank_list programs = {0};
    struct rank_list arguments = {0};
    struct rank_list cpus = {0};
    struct rank_list childless = {0};
    EACH (rank, *ranks) {
        if (exit_status_is_failure(rank->run.exit_status))
            rank_list_add_run(arena, &failed, &rank->run);
        if (rank->run.interruption)
            rank_list_add_run(arena, &interrupted, &rank->run);
        if (!texts_match(rank->command.count ? *rank->command.items : NULL, program))
            rank_list_add_run(arena, &programs, &rank->run);
        else if (!commands_match(&rank->command, &first->command) ||
                 !commands_match(&rank->environment, &first->environment))
            rank_list_add_run(arena, &arguments, &rank->run);
        if (!texts_match(rank->cpu, first->cpu))
            rank_list_add_run(arena, &cpus, &rank->run);
        if (rank->lacks_children)
            rank_list_add_run(arena, &childless, &rank->run);
    }
    if (childless.count < ranks->count)
        warn_of(arena, report, "-i left out threads and children in", &childless);
    warn_of(arena, report, "the command failed in", &failed);
    warn_of(arena, report, "the run was interrupted in", &interrupted);
    warn_of(arena, report, "another program than the one named was counted in", &programs);
    warn_of(arena, report, "the command had other arguments than those named in", &arguments);
    warn_of(arena, report, arena_printf(arena, "the CPU is not '%s' in", first->cpu), &cpus);
}

/* A warning that only some ranks gave names those ranks, unless it is also a row's reason. */
static void gather_warnings(struct arena *arena, const rank_report_list *ranks,
                            struct report *report)
{
    string_list seen = {0};
    EACH (rank, *ranks) {
        EACH (warning, rank->warnings) {
            if (list_has(&seen, *warning))
                continue;
            if (seen.count == MOST_WARNINGS) {
                report_warn(arena, report, "there are more warnings in the separate reports");
                return;
            }
            APPEND(arena, seen, *warning);
            struct rank_list list = {0};
            EACH (other, *ranks)
                if (list_has(&other->warnings, *warning))
                    rank_list_add_run(arena, &list, &other->run);
            const char *text = *warning;
            if (list.count < ranks->count && !rows_give_reason(&rank->run.counts, text))
                text = arena_printf(arena, "%s: %s", rank_list_text(arena, &list), text);
            report_warn(arena, report, text);
        }
    }
}

void merge_make(struct arena *arena, rank_report_list ranks, struct report *report)
{
    *report = (struct report){.passes = 1};
    const bool has_ranks = are_ranks(&ranks);
    SORT(ranks, has_ranks ? by_rank : by_host);
    if (has_ranks)
        keep_one_job(arena, &ranks, report);
    drop_duplicates(arena, &ranks, has_ranks, report);
    const char *flaw = NULL;
    if (has_ranks) {
        const uint32_t size = drop_stale(arena, &ranks, report);
        flaw = find_missing(arena, &ranks, size);
    }
    flaw = flaw ? flaw : find_unlike_parts(arena, &ranks);
    if (flaw)
        report_warn(arena, report, flaw);

    const struct rank_report *first = ranks.items;
    report->command = first->command;
    report->environment = first->environment;
    report->cpus = first->cpus;
    report->started = first->started;
    report->machine.host = first->run.scope.values[SCOPE_HOST].text;
    report->machine.kernel = first->kernel;
    report->machine.cpu = first->cpu;
    /* Metrics are worked out later by these, so they must hold for every rank. */
    if (!FIND(rank, ranks, !texts_match(rank->cpu_id, first->cpu_id)))
        report->machine.cpu_id = first->cpu_id;
    if (!FIND(rank, ranks, !constants_match(&rank->constants, &first->constants)))
        report->machine.constants = first->constants;
    report->simulator = first->simulator;
    report->delay_ns = first->delay_ns;
    keep_common_labels(arena, &ranks, report);
    EACH (rank, ranks) {
        report->source = rank->source ? rank->source : report->source;
        report->lacks_elapsed |= rank->lacks_elapsed;
        report->started = MIN(report->started, rank->started);
        report->cpus = texts_match(rank->cpus, report->cpus) ? report->cpus : NULL;
        report->lacks_children |= rank->lacks_children;
        report->time_limit_ns = MAX(report->time_limit_ns, rank->time_limit_ns);
        report->is_controlled |= rank->is_controlled;
        report->hidden = MAX(report->hidden, rank->hidden);
        APPEND(arena, report->runs, rank->run);
    }
    if (arena->failed)
        return;
    warn_of_odd_ranks(arena, &ranks, report);
    merge_add_up(arena, &ranks, flaw, report);
    merge_add_up_functions(arena, &ranks, report);
    gather_warnings(arena, &ranks, report);
    EACH (run, report->runs)
        EACH (row, run->counts)
            scope_add(&row->scope, &run->scope);
}
