#include "result/trend.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/elapsed.h"
#include "result/likeness.h"

/* Rows by these keys are followed. Those by CPU and the like are added up, and others left out. */
enum { FOLLOWED_KEYS = 1U << SCOPE_REGION | 1U << SCOPE_CGROUP };

static uint64_t hash_of_row(const struct row *row)
{
    uint64_t hash = hash_of(&row->scope.keys, sizeof row->scope.keys);
    for (const char *at = row->event; *at; at++)
        hash = hash_more(hash, &(char){(char)(*at | 0x20)}, 1); /* either case hashes alike */
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(&row->scope, key))
            hash =
                hash_more(hash, row->scope.values[key].text, strlen(row->scope.values[key].text));
    return hash;
}

/* Finds or starts the row's series. It gives NULL without memory. */
static struct trend_series *series_of(struct trend *trend, const struct row *row)
{
    struct arena *arena = trend->arena;
    const uint64_t hash = hash_of_row(row);
    struct trend_series *const first = id_map_find(&trend->by_name, hash);
    for (struct trend_series *series = first; series; series = series->collision)
        if (text_equal_nocase(series->subject.event, row->event) &&
            !scope_compare(&series->subject.scope, &row->scope))
            return series;
    struct trend_series *series = NEW(arena, struct trend_series, 1);
    if (!series || !id_map_set(arena, &trend->by_name, hash, series))
        return NULL;
    series->subject = (struct row){.event = arena_copy(arena, row->event),
                                   .scope = scope_copy(arena, row->scope),
                                   .unit = arena_copy(arena, row->unit),
                                   .is_metric = row->is_metric};
    series->collision = first;
    series->position = trend->series.count;
    return APPEND(arena, trend->series, series) ? series : NULL;
}

/* Keeps what counts_unlike() and the formats ask of a row. */
static void keep_subject(struct arena *arena, struct trend_series *series, const struct row *row)
{
    struct row *subject = &series->subject;
    if (row->calls)
        series->calls = (struct calls){.is_of_process = row->calls->is_of_process,
                                       .others = row->calls->others};
    *subject = (struct row){.event = subject->event,
                            .scope = subject->scope,
                            .domain = row->domain,
                            .status.code = row->status.code,
                            .unit = arena_keep(arena, row->unit, subject->unit),
                            .filter = arena_keep(arena, row->filter, subject->filter),
                            .formula = arena_keep(arena, row->formula, subject->formula),
                            .spec = arena_keep(arena, row->spec, subject->spec),
                            .operands = arena_keep(arena, row->operands, subject->operands),
                            .is_metric = row->is_metric,
                            .is_ratio = row->is_ratio,
                            .is_socket_wide = row->is_socket_wide,
                            .calls = row->calls ? &series->calls : NULL};
}

static bool is_sound(const struct row *row)
{
    /* Earlier releases saved a multiplexed event that read nothing as an estimate of 0. */
    const bool is_unseen = row->status.code == STATUS_SCALED && row->value == 0;
    return row->status.code < STATUS_PARTIAL && !is_unseen && isfinite((float)row->value);
}

static void begin_stretch(struct trend *trend, struct trend_series *series,
                          const struct report *report, const struct row *row, const char *unlike)
{
    struct trend_stretch stretch = {(uint32_t)series->points.count,
                                    (uint32_t)trend->reports.count - 1, series->subject.unit,
                                    .unlike = unlike};
    const struct noise noise = noise_of(report, row);
    if (noise.is_steady)
        stretch.steadiness = row_is_exact(row) ? STEADINESS_EXACT : STEADINESS_STEADY;
    stretch.flicker = noise.is_steady || !row_adds_up(row) ? 2 * noise.jitter : 2;
    APPEND_IN_PLACE(trend->arena, series->stretches, stretch);
}

static void add_row(struct trend *trend, const struct report *report, const struct row *row)
{
    struct arena *arena = trend->arena;
    struct trend_series *series = series_of(trend, row);
    if (!series || series->seen == trend->reports.count)
        return; /* an event that was typed twice is followed once */
    series->seen = trend->reports.count;
    if (!is_sound(row)) {
        if (!series->gap_reason)
            series->gap_reason = arena_printf(arena, "%s: %s", status_name(row->status.code),
                                              row->status.reason ? row->status.reason : "no value");
        return;
    }
    const size_t count = series->points.count;
    const bool continues = count && series->points.items[count - 1].report >= trend->last_break;
    const char *unlike = continues ? counts_unlike(arena, (const struct report *[]){report, report},
                                                   (const struct row *[]){&series->subject, row})
                                   : NULL;
    keep_subject(arena, series, row);
    if (!continues || unlike)
        begin_stretch(trend, series, report, row, unlike);
    const struct noise noise = noise_measured(report, row);
    const size_t repeats = MAX(noise.stats.n, 1);
    APPEND_IN_PLACE(
        arena, series->points,
        (struct step_point){.value = row->value,
                            .error = (float)(noise.stats.stddev / __builtin_sqrt((double)repeats)),
                            .doubt = (float)(noise.roughness + noise.sampling_error),
                            .repeats = (uint32_t)repeats,
                            .report = (uint32_t)trend->reports.count - 1,
                            .status = row->status.code});
}

static void add_elapsed(struct trend *trend, const struct report *report)
{
    SCOPED_ARENA scratch = {0};
    const struct row *row = elapsed_row(&scratch, report);
    trend->arena->failed |= scratch.failed;
    if (row)
        add_row(trend, report, row);
}

static void add_parts(struct trend *trend, const struct report *report, const row_list *rows)
{
    EACH (row, *rows) {
        if (!row->scope.keys || row->scope.keys & ~(uint32_t)FOLLOWED_KEYS || row->is_operand)
            continue;
        if (row_is_of_region(row) && row->calls->elapsed_ns > 0 && report_is_timed(report))
            add_row(trend, report,
                    &(struct row){.event = "duration_time",
                                  .scope = row->scope,
                                  .unit = "ns",
                                  .value = row->calls->elapsed_ns});
        add_row(trend, report, row);
    }
}

static void add_rows(struct trend *trend, const struct report *report)
{
    const row_list *rows = report_whole_counts(report);
    add_elapsed(trend, report);
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        /* Regions and cgroups may enclose each other, so they have no sum. */
        if (event.items->is_operand || event.items->scope.keys & FOLLOWED_KEYS)
            continue;
        struct row total = total_row(&event);
        total.scope = (struct scope){0};
        /* A sum of estimates has the doubt of the time that its parts did not see. */
        for (size_t i = 0; !total_is_given(&event) && i < event.count; i++) {
            total.enabled_ns += event.items[i].enabled_ns;
            total.running_ns += event.items[i].running_ns;
        }
        if (report->hidden && event.items->scope.keys)
            total.status = status_new(STATUS_PARTIAL, "--cutoff hid some of its rows");
        add_row(trend, report, &total);
    }
    add_parts(trend, report, &report->totals);
    add_parts(trend, report, &report->counts);
}

static label_list keep_labels(struct trend *trend, const label_list *labels)
{
    static const struct label none;
    const size_t count = trend->reports.count;
    const label_list earlier = count ? trend->reports.items[count - 1].labels : (label_list){0};
    label_list kept = {NEW(trend->arena, struct label, labels->count), 0, labels->count};
    for (size_t i = 0; kept.items && i < labels->count; i++) {
        const struct label *twin = i < earlier.count ? &earlier.items[i] : &none;
        kept.items[kept.count++] =
            (struct label){arena_keep(trend->arena, labels->items[i].key, twin->key),
                           arena_keep(trend->arena, labels->items[i].value, twin->value)};
    }
    return kept;
}

void trend_add(struct trend *trend, const char *path, const struct report *report,
               struct arena *holder)
{
    struct arena *arena = trend->arena;
    struct trend_report entry = {
        .path = path, .labels = keep_labels(trend, &report->labels), .started = report->started};
    if (report->is_incomplete)
        entry.flaw = "the report was truncated before its totals";
    else if (comparison_flaw(report))
        entry.flaw = arena_printf(arena, "a run %s", comparison_flaw(report));
    if (!entry.flaw && trend->previous.runs.count) {
        entry.unlike = trend_reports_unlike(arena, &trend->previous, report);
        entry.moved = trend_machine_moved(arena, &trend->previous, report);
        entry.has_new_arguments = !entry.unlike && trend_arguments_differ(&trend->previous, report);
    }
    trend->last_break = entry.unlike ? trend->reports.count : trend->last_break;
    if (!APPEND_IN_PLACE(arena, trend->reports, entry) || entry.flaw)
        return;
    add_rows(trend, report);
    const struct arena spent = trend->previous_arena;
    trend->previous = *report;
    trend->previous_arena = *holder;
    trend->command = report->command;
    *holder = spent;
}

static void warn_of_new_arguments(struct trend *trend)
{
    const struct trend_report *first = FIND(report, trend->reports, report->has_new_arguments);
    size_t count = 0;
    EACH (report, trend->reports)
        count += report->has_new_arguments;
    if (first)
        APPEND(trend->arena, trend->warnings,
               arena_printf(trend->arena,
                            "the command's arguments or variables change at %s%s, so a step there "
                            "may come from other work and not from the program",
                            first->name,
                            count > 1 ? arena_printf(trend->arena, " and at %zu more", count - 1)
                                      : ""));
}

/* A label that all reports share tells none from another, so it is in no name. */
static void name_reports(struct trend *trend)
{
    struct arena *arena = trend->arena;
    string_list shared = {0};
    EACH (label, trend->reports.items->labels)
        if (trend->reports.count > 1 &&
            !FIND(report, trend->reports, !labels_have(&report->labels, label)))
            APPEND(arena, shared, label->key);
    const char *previous = "";
    EACH (report, trend->reports) {
        const char *labels = "";
        EACH (label, report->labels)
            if (!list_has(&shared, label->key))
                labels = arena_printf(arena, "%s%s%s=%s", labels, *labels ? " " : "", label->key,
                                      label->value);
        report->name = *labels ? labels : report->path;
        if (*labels && strcmp(labels, previous) == 0)
            report->name = arena_printf(arena, "%s (%s)", labels, report->path);
        previous = labels;
    }
}

static struct step_search search_of(const struct trend_series *series,
                                    const struct trend_stretch *stretch)
{
    const bool is_last = stretch == &series->stretches.items[series->stretches.count - 1];
    const size_t end = is_last ? series->points.count : stretch[1].first;
    return (struct step_search){&series->points.items[stretch->first], end - stretch->first,
                                stretch->steadiness, stretch->flicker};
}

static int by_report(const void *first, const void *second)
{
    const struct shift *a = first;
    const struct shift *b = second;
    return a->report != b->report ? ORDER(a->report, b->report) : ORDER(a->kind, b->kind);
}

static void find_shifts(struct trend *trend)
{
    size_t tests = 0;
    EACH (series, trend->series)
        EACH (stretch, (*series)->stretches) {
            const struct step_search search = search_of(*series, stretch);
            tests += steps_need_test(&search);
        }
    EACH (series, trend->series) {
        EACH (stretch, (*series)->stretches) {
            const struct step_search search = search_of(*series, stretch);
            steps_find(trend->arena, &search, tests, &(*series)->shifts);
        }
        SORT((*series)->shifts, by_report);
    }
}

static int by_scope(const void *first, const void *second)
{
    const struct trend_series *a = *(struct trend_series *const *)first;
    const struct trend_series *b = *(struct trend_series *const *)second;
    const int order = scope_compare(&a->subject.scope, &b->subject.scope);
    return order ? order : ORDER(a->position, b->position);
}

void trend_finish(struct trend *trend)
{
    if (!trend->reports.count || trend->arena->failed)
        return;
    name_reports(trend);
    warn_of_new_arguments(trend);
    trend_break_at_moves(trend);
    SORT(trend->series, by_scope);
    find_shifts(trend);
}

void trend_release(struct trend *trend)
{
    arena_free(&trend->previous_arena);
}

const struct trend_stretch *trend_stretch_at(const struct trend_series *series, uint32_t report)
{
    size_t low = 0;
    for (size_t high = series->stretches.count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (series->stretches.items[middle].report <= report)
            low = middle;
        else
            high = middle;
    }
    return &series->stretches.items[low];
}

size_t trend_count_steps(const struct trend_series *series)
{
    size_t steps = 0;
    EACH (shift, series->shifts)
        steps += shift->kind == SHIFT_STEP;
    return steps;
}

bool shift_percent(const struct shift *shift, value_t *percent)
{
    if (shift->before == 0)
        return false;
    *percent = 100 * (shift->after - shift->before) / fabsl(shift->before);
    return true;
}
