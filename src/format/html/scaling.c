/* The HTML page's curves of a sweep: the speed-up and each event against the numeric parameter. */
#include <string.h>
#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "format/parts/diff_groups.h"
#include "format/parts/diff_speed.h"
#include "print/number.h"

enum { MOST_CHARTS = 48, MOST_CURVES = 6, MOST_VALUE_TICKS = 12, CHART_HEIGHT = 170 };

/* The curves differ in dashes as well as in color, and each color suits light and dark pages. */
static const struct curve_style {
    char color[16], dashes[8];
} curve_styles[MOST_CURVES] = {{"var(--h5)", "none"}, {"#d9730d", "7 3"},
                               {"#2a9d5c", "2 3"},    {"#b45bcf", "9 3 2 3"},
                               {"#d6455d", "12 5"},   {"var(--faint)", "4 4"}};

/* What a chart shows of one report. */
struct mark {
    bool has_value, has_interval;
    value_t value;
    struct confidence_interval interval;
};

struct chart {
    struct html_section *section;
    const struct comparison *comparison;
    const struct scaling *scaling;
    struct axis x;
    tick_list x_ticks;
    struct mark *marks; /* one for each report */
};

static size_t count_curves(const struct scaling *scaling)
{
    return MIN(scaling->series.count, MOST_CURVES);
}

static int by_value(const void *a, const void *b)
{
    return ORDER(((const struct scaling_point *)a)->value,
                 ((const struct scaling_point *)b)->value);
}

/* The ticks are the parameter's own values, unless those are too many or too close to be read. */
static void make_x_axis(struct chart *self)
{
    struct arena *arena = self->section->writer->arena;
    struct value_range extent = {0};
    EACH (series, self->scaling->series)
        EACH (point, series->points)
            value_range_add(&extent, point->value);
    const value_t pad = (extent.most - extent.least) / 25;
    self->x = axis_between(extent.least - pad, extent.most + pad, 0);
    const struct scaling_series *first = self->scaling->series.items;
    bool is_legible = first->points.count <= MOST_VALUE_TICKS;
    EACH (point, first->points) {
        const double place = axis_place(&self->x, point->value);
        if (point != first->points.items)
            is_legible &= place - axis_place(&self->x, point[-1].value) >=
                          2 + 2 * (double)strlen(point->text);
        APPEND(arena, self->x_ticks, (struct axis_tick){place, point->text, false});
    }
    if (!is_legible)
        self->x_ticks = axis_ticks(arena, &self->x);
}

static void write_error_bar(const struct writer *writer, double x, double low, double high)
{
    writer_printf(writer, "<line class=line x1=%.2f%% x2=%.2f%% y1=%.2f%% y2=%.2f%% />", x, x,
                  100 - low, 100 - high);
    plot_line(writer, "line", x - 1, x + 1, low);
    plot_line(writer, "line", x - 1, x + 1, high);
}

/* A report with no value breaks the curve, and is marked on the axis. */
static void write_curve(const struct chart *self, const struct axis *y, size_t index)
{
    const struct writer *writer = self->section->writer;
    const struct scaling_series *series = &self->scaling->series.items[index];
    writer_printf(writer, "<g style='--data:%s'>", curve_styles[index].color);
    EACH (point, series->points) {
        const struct mark *mark = &self->marks[point->report];
        const double x = axis_place(&self->x, point->value);
        const double down = 100 - axis_place(y, mark->value);
        if (!mark->has_value) {
            writer_printf(writer, "<text class=failed x=%.2f%% y=100%% dy=-4>✗</text>", x);
            continue;
        }
        if (point != series->points.items && self->marks[point[-1].report].has_value)
            writer_printf(writer,
                          "<line class=line stroke-dasharray='%s' x1=%.2f%% x2=%.2f%% "
                          "y1=%.2f%% y2=%.2f%% />",
                          curve_styles[index].dashes, axis_place(&self->x, point[-1].value), x,
                          100 - axis_place(y, self->marks[point[-1].report].value), down);
        writer_printf(writer, "<circle class=%s cx=%.2f%% cy=%.2f%% r=3.5>",
                      mark->has_interval ? "data" : "hollow", x, down);
        writer_printf(writer, "<title>#%zu: %s</title></circle>", point->report + 1,
                      number_brief(writer->arena, mark->value));
        if (mark->has_interval && mark->interval.low < mark->interval.high)
            write_error_bar(writer, x, axis_place(y, mark->interval.low),
                            axis_place(y, mark->interval.high));
    }
    writer_printf(writer, "</g>\n");
}

static void write_chart(const struct chart *self, const char *name, const char *unit,
                        value_t min_step)
{
    const struct writer *writer = self->section->writer;
    struct value_range extent = {0};
    for (size_t i = 0; i < count_curves(self->scaling); i++) {
        EACH (point, self->scaling->series.items[i].points) {
            const struct mark *mark = &self->marks[point->report];
            if (mark->has_value)
                value_range_add(&extent, mark->value);
            if (mark->has_value && mark->has_interval)
                value_range_add(&extent, mark->interval.high);
        }
    }
    if (!extent.count)
        return;
    const struct axis y = axis_from_zero(extent, min_step);
    const struct plot plot = {
        .description = arena_printf(writer->arena, "%s against %s", name, self->scaling->parameter),
        .x_title = self->scaling->parameter,
        .y_title = unit,
        .x_ticks = self->x_ticks,
        .y_ticks = axis_ticks(writer->arena, &y),
        .height = CHART_HEIGHT};
    section_open_charts(self->section);
    figure_begin(writer, "", name, "");
    plot_begin(writer, &plot);
    for (size_t i = 0; i < count_curves(self->scaling); i++)
        write_curve(self, &y, i);
    plot_end(writer);
    figure_end(writer);
}

static void write_speedup(const struct chart *self)
{
    bool has_any = false;
    EACH (series, self->scaling->series) {
        EACH (point, series->points) {
            const struct speedup *speedup = &point->speedup;
            struct mark *mark = &self->marks[point->report];
            *mark = (struct mark){speedup->has_value, speedup->has_interval, speedup->value,
                                  speedup->interval};
            has_any |= speedup->has_value;
            const bool is_base = !FIND(other, series->points, other->report < point->report);
            if (is_base && !comparison_flaw(&self->comparison->reports.items[point->report]))
                *mark = (struct mark){true, true, 1, {1, 1}};
        }
    }
    if (has_any)
        write_chart(self, "speed-up", "times", 0);
}

static void set_mark(const struct chart *self, size_t report, const struct row *row)
{
    if (!row || !status_has_value(row->status.code) || row->status.code == STATUS_PARTIAL ||
        comparison_flaw(&self->comparison->reports.items[report]))
        return;
    struct sample_interval interval = {0};
    const bool has_interval = row_interval(row, &interval);
    self->marks[report] =
        (struct mark){true,
                      has_interval,
                      plot_value(row, row->value),
                      {plot_value(row, interval.low), plot_value(row, interval.high)}};
}

static void write_event(const struct chart *self, const change_group *group)
{
    const struct row *subject = change_subject(*group->items);
    memset(self->marks, 0, self->comparison->reports.count * sizeof *self->marks);
    set_mark(self, 0, (*group->items)->base);
    EACH (change, *group)
        set_mark(self, (*change)->report, (*change)->row);
    write_chart(self, counts_name(self->section->writer->arena, subject), plot_unit(subject),
                plot_min_step(subject));
}

static void write_key(const struct chart *self)
{
    const struct writer *writer = self->section->writer;
    const struct scaling *scaling = self->scaling;
    for (size_t i = 0; scaling->series.count > 1 && i < count_curves(scaling); i++)
        writer_printf(writer,
                      "<p class=guide><svg aria-hidden=true height=10 "
                      "style='display:inline;width:3em;--data:%s'><line class=line "
                      "stroke-dasharray='%s' x2=100%% y1=5 y2=5 /></svg> %s</p>\n",
                      curve_styles[i].color, curve_styles[i].dashes,
                      html_text(writer, scaling_series_name(writer->arena, self->comparison,
                                                            scaling, &scaling->series.items[i])));
    section_limit_note(self->section, MOST_CURVES, scaling->series.count, "curve");
}

void html_scaling(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    const struct scaling scaling = scaling_of(arena, comparison);
    if (!scaling.series.count)
        return;
    struct html_section section = section_new(
        writer, "scaling", scaling_title(arena, &scaling),
        "A dot is a mean, and its bar the 95% confidence interval; it is hollow if the runs are "
        "too few to give one. The speed-up is over the first value. ✗ marks a failed run, or a "
        "count with no value.");
    struct chart chart = {&section, comparison, &scaling,
                          .marks = NEW(arena, struct mark, comparison->reports.count)};
    const struct columns columns = scaling_columns(writer, comparison, &scaling);
    const change_group_list groups = diff_groups(writer, comparison);
    if (arena->failed)
        return;
    section_open(&section);
    if (columns.cells.count)
        html_table(writer, "Scaling", &columns, NULL);
    write_key(&chart);
    EACH (series, scaling.series)
        SORT(series->points, by_value);
    make_x_axis(&chart);
    write_speedup(&chart);
    size_t charts = 0;
    EACH (group, groups)
        if ((*group->items)->is_elapsed)
            write_event(&chart, group);
    EACH (group, groups)
        if (!(*group->items)->is_elapsed && charts++ < MOST_CHARTS)
            write_event(&chart, group);
    section_limit_note(&section, MOST_CHARTS, charts, "count");
    section_close(&section);
}
