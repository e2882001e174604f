#include "format/parts/trend.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "format/parts/parts.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/shorten.h"

enum { MOST_BLOCKS = 32, LEAST_BLOCKS = 16, LEAST_NAME = 16, MOST_LINES = 40, FEW_REPORTS = 5 };

const char *trend_title(struct arena *arena, const struct trend *trend)
{
    const size_t count = trend->reports.count;
    const char *command = escape_command(arena, &trend->command);
    const char *last = trend->reports.items[count - 1].name;
    return arena_printf(
        arena, "%s report%s%s%s, %s", number_grouped(arena, count, 0), count == 1 ? "" : "s",
        *command ? " of " : "", command,
        count == 1 ? last : arena_printf(arena, "from %s to %s", trend->reports.items->name, last));
}

const char *trend_scope_text(struct arena *arena, const struct trend_series *series)
{
    return counts_scope(arena, &series->subject.scope);
}

struct value_range trend_extent(const struct trend_series *series)
{
    struct value_range extent = {0};
    EACH (point, series->points)
        value_range_add(&extent, point->value);
    const value_t lack = fabsl(extent.most) / 10 - (extent.most - extent.least);
    if (!series->shifts.count && lack > 0) {
        extent.least -= lack / 2;
        extent.most += lack / 2;
    }
    return extent;
}

/* A level is a mean, whose fraction is only noise where the count is large. */
static const char *figure_text(struct arena *arena, const struct trend_series *series,
                               uint32_t report, value_t value)
{
    struct row subject = series->subject;
    subject.unit = trend_stretch_at(series, report)->unit;
    subject.stats = &(struct stats){0};
    return fabsl(value) < 1e19L ? counts_figure(arena, &subject, value)
                                : arena_printf(arena, "%.3Le", value);
}

static bool has_break(const struct trend_series *series, size_t first, size_t end)
{
    const struct trend_stretch *stretch = trend_stretch_at(series, (uint32_t)end - 1);
    return stretch->first && stretch->report >= first;
}

/* A break stands before its block while there is room, and otherwise in the block's place. */
static const char *sparkline(struct arena *arena, const struct trend *trend,
                             const struct trend_series *series, size_t width)
{
    const size_t reports = trend->reports.count;
    const size_t blocks = MIN(reports, width);
    const bool has_room = reports + series->stretches.count - 1 <= width;
    const struct value_range extent = trend_extent(series);
    const value_t span = extent.most - extent.least;
    const struct step_point *point = series->points.items;
    const struct step_point *const last = point + series->points.count - 1;
    string_list marks = {0};
    for (size_t block = 0; block < blocks; block++) {
        const size_t end = (block + 1) * reports / blocks;
        const bool is_broken = has_break(series, block * reports / blocks, end);
        value_t sum = 0;
        size_t count = 0;
        for (; point <= last && point->report < end; point++, count++)
            sum += point->value - extent.least;
        if (is_broken)
            APPEND(arena, marks, "¦");
        if (!is_broken || has_room)
            APPEND(arena, marks, count ? number_block(span > 0 ? sum / count / span : 0) : "·");
    }
    return list_join(arena, marks, "");
}

const char *trend_marks(struct arena *arena, const struct trend_series *series, string_list *notes)
{
    const bool has_doubt = FIND(point, series->points, point->doubt > 0);
    const char *gap = notes_mark(arena, notes, series->gap_reason);
    const char *doubt = "some values are estimates, and a change that fits in the part that was "
                        "not counted is no step; --multiplex passes counts all of it";
    return arena_printf(arena, "%s%s", gap, notes_mark(arena, notes, has_doubt ? doubt : NULL));
}

static void add_figure(const struct writer *writer, struct columns *columns,
                       const struct trend_series *series, size_t index)
{
    if (!series->points.count) {
        columns_add(writer, columns, COLOR_PLAIN, NULL);
        return;
    }
    const struct step_point *point = &series->points.items[index];
    const char *figure = figure_text(writer->arena, series, point->report, point->value);
    /* The sentences have every digit, so a long figure may leave its room to the sparkline. */
    if (strlen(figure) > strlen("999,999,999,999"))
        figure = arena_printf(writer->arena, "%.6Le",
                              point->value / (row_is_time(&series->subject) ? NS_PER_MS : 1));
    const enum status status = point->status == STATUS_SCALED ? STATUS_SCALED : STATUS_COUNTED;
    add_marked_number(writer, columns, status, COLOR_PLAIN, figure);
}

static const char *series_name(struct arena *arena, const struct trend_series *series)
{
    const char *name = counts_name(arena, &series->subject);
    return series->subject.status.code == STATUS_SIMULATED
               ? arena_printf(arena, "%s (simulated)", name)
               : name;
}

/* A name that is too long loses the middle of its scope first, so that the event stays whole. */
static const char *fitted_name(struct arena *arena, const struct trend_series *series, int width)
{
    enum { LEAST_FITTED = 8 };
    struct trend_series whole = *series;
    whole.subject.scope = (struct scope){0};
    const int room = width - text_width(series_name(arena, &whole)) - 1;
    if (!series->subject.scope.keys || room < LEAST_FITTED)
        return function_name_fit(arena, series_name(arena, series), MAX(width, LEAST_FITTED));
    return arena_printf(arena, "%s %s",
                        function_name_fit(arena, trend_scope_text(arena, series), room),
                        series_name(arena, &whole));
}

static struct columns tabulate(const struct writer *writer, const struct trend *trend,
                               int name_width, int blocks, string_list *notes)
{
    static const char *const headings[] = {"event", "history", "first", "last", "steps"};
    struct arena *arena = writer->arena;
    struct columns columns = headed_columns(writer, "llrrr", COLOR_FAINT, headings);
    EACH (item, trend->series) {
        const struct trend_series *series = *item;
        const char *marks = trend_marks(arena, series, notes);
        const char *name = name_width ? fitted_name(arena, series, name_width - (int)strlen(marks))
                                      : series_name(arena, series);
        const size_t steps = trend_count_steps(series);
        columns_add(writer, &columns, COLOR_PLAIN, arena_printf(arena, "%s%s", name, marks));
        if (series->points.count)
            columns_add(writer, &columns, COLOR_PLAIN,
                        sparkline(arena, trend, series, (size_t)blocks));
        else
            columns_add(writer, &columns, COLOR_FAINT, "no value");
        add_figure(writer, &columns, series, 0);
        add_figure(writer, &columns, series, series->points.count - 1);
        columns_add(writer, &columns, COLOR_STRONG, steps ? number_grouped(arena, steps, 0) : NULL);
    }
    return columns;
}

struct columns trend_columns(const struct writer *writer, const struct trend *trend, bool must_fit,
                             string_list *notes)
{
    enum { NAME, HISTORY, COLUMNS = 5 };
    int widths[COLUMNS] = {0};
    const struct columns whole = tabulate(writer, trend, 0, MOST_BLOCKS, notes);
    columns_measure(&whole, widths);
    const int excess = columns_total_width(&whole, widths) - LINE_WIDTH;
    if (!must_fit || excess <= 0)
        return whole;
    const int blocks = MAX(widths[HISTORY] - excess, MIN(widths[HISTORY], LEAST_BLOCKS));
    const int name_width = widths[NAME] - (excess - (widths[HISTORY] - blocks));
    struct columns fitted = tabulate(writer, trend, MAX(name_width, LEAST_NAME), blocks, notes);
    fitted.wrap_width = LINE_WIDTH;
    return fitted;
}

const char *trend_legend(struct arena *arena, const struct trend *trend)
{
    const size_t reports = trend->reports.count;
    const bool has_gap =
        FIND(series, trend->series, (*series)->points.count && (*series)->points.count < reports);
    const bool has_breaks = FIND(series, trend->series, (*series)->stretches.count > 1);
    return arena_printf(arena, "Each line has its own scale, which does not start at 0.%s%s",
                        has_gap ? " A · has no value." : "",
                        has_breaks ? " A ¦ divides unlike reports." : "");
}

const char *trend_shift_size(struct arena *arena, const struct shift *shift)
{
    value_t percent = 0;
    if (!shift_percent(shift, &percent))
        return shift->after > 0 ? "rose" : "fell";
    return arena_printf(arena, fabsl(percent) < 0.01L ? "%+.2Lg%%" : "%+.2Lf%%", percent);
}

/* Something to tell of a report. It is put into words only if it is among the latest. */
struct finding {
    uint32_t report;
    size_t serial;
    const struct trend_series *series; /* NULL if it holds for the whole report */
    const struct shift *shift;
    const char *reason; /* if it is no shift */
};

typedef ARRAY(struct finding) finding_list;

static int by_report(const void *first, const void *second)
{
    const struct finding *a = first;
    const struct finding *b = second;
    return a->report != b->report ? ORDER(a->report, b->report) : ORDER(a->serial, b->serial);
}

static const char *subject_text(struct arena *arena, const struct trend_series *series)
{
    const char *scope = trend_scope_text(arena, series);
    return arena_printf(arena, "%s%s%s", series->subject.event, *scope ? " in " : "", scope);
}

static const char *shift_text(struct arena *arena, const struct trend *trend,
                              const struct trend_series *series, const struct shift *shift)
{
    static const char *const caveats[] = {[CAVEAT_NONE] = "",
                                          [CAVEAT_LAST] =
                                              "; one report so far, so maybe an outlier",
                                          [CAVEAT_GRADUAL] = "; maybe a drift"};
    const char *earlier = trend->reports.items[shift->since].name;
    const char *unit =
        counts_unit(&(struct row){.unit = trend_stretch_at(series, shift->report)->unit,
                                  .is_metric = series->subject.is_metric});
    const char *when = "";
    if (shift->kind == SHIFT_DRIFT)
        when = arena_printf(arena, ", since %s", earlier);
    else if (shift->kind == SHIFT_STEP && shift->report > shift->since + 1)
        when = arena_printf(arena, ", or in the gap after %s", earlier);
    return arena_printf(arena, "%s %s, from %s to %s%s%s%s%s", subject_text(arena, series),
                        trend_shift_size(arena, shift),
                        figure_text(arena, series, shift->report, shift->before),
                        figure_text(arena, series, shift->report, shift->after), *unit ? " " : "",
                        unit, when, caveats[shift->caveat]);
}

static const char *finding_text(struct arena *arena, const struct trend *trend,
                                const struct finding *finding)
{
    const char *text = finding->reason;
    if (finding->shift)
        text = shift_text(arena, trend, finding->series, finding->shift);
    else if (finding->series)
        text = arena_printf(arena, "%s: %s", subject_text(arena, finding->series), text);
    return arena_printf(arena, "%s: %s", trend->reports.items[finding->report].name, text);
}

static void add_passage(struct arena *arena, trend_passage_list *passages,
                        const struct trend *trend, const char *heading, finding_list findings)
{
    struct trend_passage passage = {.heading = heading};
    const size_t omitted = findings.count - MIN(findings.count, MOST_LINES);
    SORT(findings, by_report);
    if (omitted)
        APPEND(arena, passage.lines,
               arena_printf(arena, "%s earlier ones are left out; --json has them all",
                            number_grouped(arena, omitted, 0)));
    for (size_t i = omitted; i < findings.count; i++)
        APPEND(arena, passage.lines, finding_text(arena, trend, &findings.items[i]));
    if (findings.count)
        APPEND(arena, *passages, passage);
}

static finding_list shifts_of_kind(struct arena *arena, const struct trend *trend,
                                   enum shift_kind kind)
{
    finding_list findings = {0};
    EACH (series, trend->series)
        EACH (shift, (*series)->shifts)
            if (shift->kind == kind)
                APPEND_IN_PLACE(
                    arena, findings,
                    (struct finding){shift->report, findings.count, *series, .shift = shift});
    return findings;
}

/* Consecutive reports with the same flaw make one gap. */
static finding_list gaps_of(struct arena *arena, const struct trend *trend)
{
    const struct trend_report *reports = trend->reports.items;
    finding_list gaps = {0};
    for (uint32_t first = 0, end = 0; first < trend->reports.count; first = end) {
        const char *reason = reports[end++].flaw;
        if (!reason)
            continue;
        while (end < trend->reports.count && reports[end].flaw &&
               !strcmp(reports[end].flaw, reason))
            end++;
        if (end - first > 1)
            reason = arena_printf(arena, "%s, and so on up to %s", reason, reports[end - 1].name);
        APPEND_IN_PLACE(arena, gaps, (struct finding){first, .reason = reason});
    }
    return gaps;
}

static const char *no_step_text(const struct trend *trend)
{
    size_t longest = 0;
    EACH (series, trend->series)
        longest = MAX(longest, (*series)->points.count + 1 - MAX((*series)->stretches.count, 1));
    if (longest < 2)
        return "none can be told, as no two like reports have a value";
    return longest < FEW_REPORTS ? "none found, but so few reports hardly tell a step from noise"
                                 : "none found";
}

trend_passage_list trend_passages(struct arena *arena, const struct trend *trend)
{
    trend_passage_list passages = {0};
    finding_list breaks = {0};
    EACH (report, trend->reports) {
        const uint32_t index = (uint32_t)(report - trend->reports.items);
        if (report->unlike)
            APPEND_IN_PLACE(arena, breaks, (struct finding){index, .reason = report->unlike});
    }
    EACH (series, trend->series)
        EACH (stretch, (*series)->stretches)
            if (stretch->unlike)
                APPEND_IN_PLACE(arena, breaks,
                                (struct finding){stretch->report, breaks.count, *series,
                                                 .reason = stretch->unlike});
    add_passage(arena, &passages, trend, "Steps", shifts_of_kind(arena, trend, SHIFT_STEP));
    if (!passages.count) {
        struct trend_passage none = {.heading = "Steps"};
        APPEND(arena, none.lines, no_step_text(trend));
        APPEND(arena, passages, none);
    }
    add_passage(arena, &passages, trend, "Drifts", shifts_of_kind(arena, trend, SHIFT_DRIFT));
    add_passage(arena, &passages, trend, "Outliers", shifts_of_kind(arena, trend, SHIFT_OUTLIER));
    add_passage(arena, &passages, trend, "Breaks", breaks);
    add_passage(arena, &passages, trend, "Gaps", gaps_of(arena, trend));
    return passages;
}
