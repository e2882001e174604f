/* The HTML page of a trend: what was found, and a chart of each event over the reports. */
#include "format/parts/trend.h"

#include <string.h>
#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "format/trend.h"
#include "print/escape.h"
#include "print/shorten.h"

/* Paths are drawn in a box of this many units each way, which is stretched to fit. */
enum { UNITS = 2000, MOST_CHARTS = 96, MOST_DOTS = 100, MOST_MARKS = 64 };

struct trend_chart {
    const struct writer *writer;
    const struct trend *trend;
    const struct trend_series *series;
    struct axis x, y; /* x runs over the reports, from 1 */
    size_t group;     /* how many reports share a point */
};

static double x_of(const struct trend_chart *self, value_t report)
{
    return axis_place(&self->x, report + 1);
}

static double y_of(const struct trend_chart *self, value_t value)
{
    return axis_place(&self->y, plot_value(&self->series->subject, value));
}

static int path_x(const struct trend_chart *self, value_t report)
{
    return (int)(x_of(self, report) * UNITS / 100 + 0.5);
}

static int path_y(const struct trend_chart *self, value_t value)
{
    return UNITS - (int)(y_of(self, value) * UNITS / 100 + 0.5);
}

/* Like points that are drawn as one. */
struct cluster {
    struct downsampled_point point;
    uint32_t first, last; /* their reports */
    bool continues;       /* neither a gap nor a break comes before it */
};

typedef ARRAY(struct cluster) cluster_list;

static cluster_list clusters_of(const struct trend_chart *self, struct arena *arena)
{
    const struct trend_series *series = self->series;
    cluster_list clusters = {0};
    struct cluster *open = NULL;
    EACH (point, series->points) {
        const uint32_t report = point->report;
        const size_t apart = open ? report / self->group - open->last / self->group : SIZE_MAX;
        const bool is_broken = trend_stretch_at(series, report)->report == report;
        if (!open || apart || is_broken)
            open = APPEND(arena, clusters,
                          (struct cluster){.first = report, .continues = apart <= 1 && !is_broken});
        if (!open)
            break;
        open->last = report;
        downsampled_point_merge(
            &open->point,
            &(struct downsampled_point){
                {point->value, point->value, 1}, point->value, 1, point->status == STATUS_SCALED});
    }
    return clusters;
}

/* Hatches the reports without a value, and puts a bar over those with an estimate. */
static void write_doubts(const struct trend_chart *self, cluster_list clusters)
{
    value_t next = 0;
    EACH (cluster, clusters) {
        if (cluster->first >= next + self->group)
            plot_box(self->writer, "gap", x_of(self, next - 0.5L),
                     x_of(self, cluster->first - 0.5L), 0, 100);
        if (cluster->point.is_inexact)
            plot_box(self->writer, "inexact", x_of(self, cluster->first - 0.5L),
                     x_of(self, cluster->last + 0.5L), 97, 100);
        next = cluster->last + 1;
    }
    if (next < self->trend->reports.count)
        plot_box(self->writer, "gap", x_of(self, next - 0.5L), 100, 0, 100);
}

static void write_paths(const struct trend_chart *self, cluster_list clusters)
{
    const struct writer *writer = self->writer;
    writer_printf(writer, "<svg viewBox='0 0 %d %d' preserveAspectRatio=none><path class=band d='",
                  UNITS, UNITS);
    EACH (cluster, clusters)
        if (cluster->point.extent.count > 1)
            writer_printf(
                writer, "M%d %dH%dV%dH%dz", path_x(self, cluster->first - 0.5L),
                path_y(self, cluster->point.extent.most), path_x(self, cluster->last + 0.5L),
                path_y(self, cluster->point.extent.least), path_x(self, cluster->first - 0.5L));
    writer_printf(writer, "' />\n<path class=line stroke-linecap=round d='");
    EACH (cluster, clusters)
        writer_printf(writer, cluster->continues ? "L%d %d" : "M%d %dh0",
                      path_x(self, (cluster->first + cluster->last) / 2.0L),
                      path_y(self, downsampled_point_mean(&cluster->point)));
    writer_printf(writer, "' /></svg>\n");
}

static void write_dot(const struct trend_chart *self, const char *class, int radius,
                      uint32_t report, value_t value)
{
    const struct writer *writer = self->writer;
    writer_printf(writer,
                  "<circle class=%s cx=%.2f%% cy=%.2f%% r=%d><title>%s: %s</title></circle>", class,
                  x_of(self, report), 100 - y_of(self, value), radius,
                  html_text(writer, self->trend->reports.items[report].name),
                  counts_figure(writer->arena, &self->series->subject, value));
}

/* Draws a vertical line just before a report. */
static void write_rule(const struct trend_chart *self, const char *attributes, uint32_t report)
{
    const double x = x_of(self, report - 0.5L);
    writer_printf(self->writer, "<line %s x1=%.2f%% x2=%.2f%% y2=100%% />", attributes, x, x);
}

/* Names steps above the chart, from the latest, wherever a later one has left room. */
static void write_step_labels(const struct trend_chart *self)
{
    enum { NAME_WIDTH = 18, ROOM = 55, UNIT_ROOM = 30 };
    const struct writer *writer = self->writer;
    const shift_list *shifts = &self->series->shifts;
    double taken = 100 + ROOM;
    for (size_t i = shifts->count; i--;) {
        const struct shift *shift = &shifts->items[i];
        const double x = MIN(MAX(x_of(self, shift->report - 0.5L), UNIT_ROOM), 100 - UNIT_ROOM);
        if (shift->kind != SHIFT_STEP || x > taken - ROOM)
            continue;
        const char *name = self->trend->reports.items[shift->report].name;
        /* The key of a long label would leave no room for its value. */
        if (text_width(name) > NAME_WIDTH && strchr(name, '='))
            name = strchr(name, '=') + 1;
        writer_printf(writer, "<text class=failed x=%.2f%% y=-5>%s %s</text>", x,
                      html_text(writer, function_name_fit(writer->arena, name, NAME_WIDTH)),
                      trend_shift_size(writer->arena, shift));
        taken = x;
    }
}

static void write_marks(const struct trend_chart *self)
{
    const struct trend_series *series = self->series;
    size_t drawn = SIZE_MAX;
    EACH (stretch, series->stretches)
        if (stretch->first && stretch->report / self->group != drawn) {
            write_rule(self, "class=mean", stretch->report);
            drawn = stretch->report / self->group;
        }
    if (self->trend->reports.count <= MOST_DOTS)
        EACH (point, series->points)
            write_dot(self, "data", 2, point->report, point->value);
    for (size_t i = series->shifts.count - MIN(series->shifts.count, MOST_MARKS);
         i < series->shifts.count; i++) {
        const struct shift *shift = &series->shifts.items[i];
        if (shift->kind == SHIFT_STEP)
            write_rule(self, "style='stroke:var(--bad)'", shift->report);
        else if (shift->kind == SHIFT_OUTLIER)
            write_dot(self, "hollow", 4, shift->report, shift->after);
    }
    write_step_labels(self);
}

static const char *caption_text(const struct trend_chart *self, string_list *notes)
{
    const struct writer *writer = self->writer;
    const struct trend_series *series = self->series;
    const struct row *subject = &series->subject;
    const size_t missing = self->trend->reports.count - series->points.count;
    const size_t steps = trend_count_steps(series);
    const char *text = arena_printf(
        writer->arena, "last %s; %s%s",
        counts_figure(writer->arena, subject, series->points.items[series->points.count - 1].value),
        steps ? html_plural(writer, steps, "step") : "no step",
        subject->status.code == STATUS_SIMULATED ? "; simulated" : "");
    if (missing)
        text = arena_printf(writer->arena, "%s; no value in %s", text,
                            html_plural(writer, missing, "report"));
    return arena_printf(writer->arena, "%s%s", text, trend_marks(writer->arena, series, notes));
}

static void write_chart(struct trend_chart *self, string_list *notes)
{
    const struct writer *writer = self->writer;
    const struct row *subject = &self->series->subject;
    SCOPED_ARENA scratch = {0};
    const cluster_list clusters = clusters_of(self, &scratch);
    struct value_range extent = trend_extent(self->series);
    extent.least = plot_value(subject, extent.least);
    extent.most = plot_value(subject, extent.most);
    self->y = axis_around(extent, plot_min_step(subject));
    const char *name = counts_name(writer->arena, subject);
    const char *caption = caption_text(self, notes);
    figure_begin(writer, "", name, caption);
    plot_begin(writer,
               &(struct plot){arena_printf(writer->arena, "%s by report: %s", name, caption),
                              "report", plot_unit(subject), axis_ticks(writer->arena, &self->x),
                              .y_ticks = axis_ticks(writer->arena, &self->y)});
    write_doubts(self, clusters);
    write_paths(self, clusters);
    write_marks(self);
    plot_end(writer);
    figure_end(writer);
    writer->arena->failed |= scratch.failed;
}

static void write_charts(const struct writer *writer, const struct trend *trend)
{
    const size_t reports = trend->reports.count;
    struct trend_chart chart = {writer, trend, .x = axis_between(0.5L, reports + 0.5L, 1),
                                .group = howmany(reports, DOWNSAMPLE_POINTS)};
    struct html_section section = section_new(
        writer, "history", "History",
        arena_printf(
            writer->arena,
            "A red line marks a step, a ring an outlier, and a dashed line a break between "
            "unlike reports. Hatching marks reports with no value, and a bar along the top "
            "marks estimates. The axes need not start at 0.%s",
            chart.group > 1 ? " The band spans the reports that share a point." : ""));
    /* The series that moved come first, so that they are drawn however many there are. */
    size_t count = 0;
    for (int has_moved = 1; has_moved >= 0; has_moved--)
        EACH (series, trend->series) {
            chart.series = *series;
            if (!chart.series->points.count || (chart.series->shifts.count > 0) != has_moved ||
                count++ >= MOST_CHARTS)
                continue;
            section_open_charts(&section);
            write_chart(&chart, &section.notes);
        }
    section_limit_note(&section, MOST_CHARTS, count, "chart");
    EACH (series, trend->series)
        if (!(*series)->points.count)
            writer_printf(writer, "<p class=guide>%s has no value in any report%s</p>\n",
                          html_text(writer, counts_name(writer->arena, &(*series)->subject)),
                          trend_marks(writer->arena, *series, &section.notes));
    section_close(&section);
}

static void write_passage(const struct writer *writer, const struct trend_passage *passage)
{
    writer_printf(writer, "<h2>%s</h2>\n<ul>\n", passage->heading);
    EACH (line, passage->lines)
        writer_printf(writer, "<li>%s\n", html_text(writer, *line));
    writer_printf(writer, "</ul>\n");
}

void trend_write_html(const struct writer *writer, const struct trend *trend)
{
    const trend_passage_list passages = trend_passages(writer->arena, trend);
    html_begin(writer, "Trend of", trend_title(writer->arena, trend));
    EACH (warning, trend->warnings)
        html_banner(writer, TONE_CAUTION, arena_printf(writer->arena, "Warning: %s", *warning));
    /* The steps are the answer, so they come before the charts, and the lesser findings after. */
    EACH (passage, passages) {
        write_passage(writer, passage);
        if (passage == passages.items)
            write_charts(writer, trend);
    }
    writer_printf(writer, "</main>\n</html>\n");
}
