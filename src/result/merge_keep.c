/* Copies what a merge needs of each report. Texts that equal the previous rank's are shared. */
#include <string.h>

#include "base/text.h"
#include "result/likeness.h"
#include "result/merge.h"
#include "result/statistics.h"

static string_list keep_list(struct arena *arena, const string_list *texts,
                             const string_list *earlier)
{
    string_list kept = {0};
    for (size_t i = 0; i < texts->count; i++)
        APPEND(arena, kept,
               arena_keep(arena, texts->items[i], i < earlier->count ? earlier->items[i] : NULL));
    return kept;
}

bool constants_match(const constant_list *a, const constant_list *b)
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
    row.operands = arena_keep(arena, row.operands, earlier->operands);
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
                               .has_descendants = report->has_descendants,
                               .has_all_cpus = report->has_all_cpus,
                               .lacks_children = report->lacks_children,
                               .counts_regions = report->counts_regions,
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
    EACH (scope, report->attached)
        APPEND(arena, rank.attached, scope_copy(arena, *scope));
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
