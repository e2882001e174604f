/*
 * The HTML page's charts of each event over time. An event that is split by CPU or another scope
 * also gets a heat map, with a lane for each scope.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"

/* Paths are drawn in a box of this many units each way, which is stretched to fit. */
enum { UNITS = 2000, LANE_HEIGHT = 14, MOST_TILES = 128, LONGEST_LANE_NAME = 16 };
enum { LONGEST_TASK_NAME = sizeof "fifteen-letters 4194304" - 1 };

struct time_chart {
    const struct writer *writer;
    const struct downsampler *downsampler;
    const struct event_series *series;
    size_t points;
    struct axis x, y;
    value_t factor; /* converts the series' values to the unit */
    const char *unit;
};

/* Returns where a point begins on the x axis, which is where the point before it ends. */
static double start_of(const struct time_chart *self, size_t point)
{
    return point ? axis_place(&self->x,
                              (value_t)self->downsampler->spans[point - 1].end_ns / NS_PER_SECOND)
                 : 0;
}

static int path_x(const struct time_chart *self, size_t point)
{
    return (int)(start_of(self, point) * UNITS / 100 + 0.5);
}

static int path_y(const struct time_chart *self, value_t figure)
{
    return UNITS - (int)(axis_place(&self->y, figure * self->factor) * UNITS / 100 + 0.5);
}

static const char *figure_text(const struct time_chart *self, value_t figure)
{
    value_t value = figure * self->factor;
    const char *prefix = value >= 1e4L ? number_prefix(&value) : "";
    return arena_printf(self->writer->arena, "%s%s", number_brief(self->writer->arena, value),
                        prefix);
}

static void begin_paths(const struct time_chart *self, size_t height)
{
    writer_printf(self->writer, "<svg viewBox='0 0 %d %zu' preserveAspectRatio=none>", UNITS,
                  height);
}

static bool lacks_values(const struct time_chart *self, size_t point)
{
    return self->series->points[point].extent.count < self->downsampler->spans[point].intervals;
}

static bool is_inexact(const struct time_chart *self, size_t point)
{
    return self->series->points[point].is_inexact;
}

/* Draws a box over each stretch of consecutive points that the test applies to. */
static void write_stretches(const struct time_chart *self,
                            bool (*applies)(const struct time_chart *, size_t), const char *class,
                            double low, double high)
{
    for (size_t first = 0, end = 0; first < self->points; first = ++end) {
        while (end < self->points && applies(self, end))
            end++;
        if (end > first)
            plot_box(self->writer, class, start_of(self, first), start_of(self, end), low, high);
    }
}

static void write_band(const struct time_chart *self)
{
    writer_printf(self->writer, "<path class=band d='");
    for (size_t i = 0; i < self->points; i++) {
        const struct value_range *extent = &self->series->points[i].extent;
        if (extent->count > 1)
            writer_printf(self->writer, "M%d %dH%dV%dH%dz", path_x(self, i),
                          path_y(self, extent->most), path_x(self, i + 1),
                          path_y(self, extent->least), path_x(self, i));
    }
    writer_printf(self->writer, "' />\n");
}

/* Draws steps, because a value covers a whole interval. The line breaks where there is no value. */
static void write_means(const struct time_chart *self)
{
    writer_printf(self->writer, "<path class=line d='");
    for (size_t i = 0; i < self->points; i++) {
        const struct downsampled_point *point = &self->series->points[i];
        if (!point->extent.count)
            continue;
        if (i && point[-1].extent.count)
            writer_printf(self->writer, "V");
        else
            writer_printf(self->writer, "M%d ", path_x(self, i));
        writer_printf(self->writer, "%dH%d", path_y(self, downsampled_point_mean(point)),
                      path_x(self, i + 1));
    }
    writer_printf(self->writer, "' />");
}

/* Returns a lane's shade for `width` points from first on, or -1 if none of them has a value. */
static int tile_shade(const struct scope_series *scope_series, size_t first, size_t width,
                      value_t most)
{
    int shade = -1;
    for (size_t i = first; i < MIN(first + width, DOWNSAMPLE_POINTS); i++)
        if (!isnan(scope_series->peaks[i]))
            shade = MAX(shade, shade_of(scope_series->peaks[i], most));
    return shade;
}

static void write_shade(const struct time_chart *self, int shade, value_t most)
{
    const size_t width = howmany(self->points, MOST_TILES);
    writer_printf(self->writer, "<path class=h%d d='", shade);
    EACH (scope_series, self->series->by_scope)
        for (size_t first = 0, end = 0; first < self->points; first = end += width) {
            while (end < self->points && tile_shade(scope_series, end, width, most) == shade)
                end += width;
            if (end > first)
                writer_printf(self->writer, "M%d %tdH%dv1H%dz", path_x(self, first),
                              scope_series - self->series->by_scope.items,
                              path_x(self, MIN(end, self->points)), path_x(self, first));
        }
    writer_printf(self->writer, "' />\n");
}

/*
 * A task has its whole name, which the kernel keeps short, and its own id. Any other long name
 * keeps its end, because that is where the names of cgroups and boxes differ.
 */
static const char *lane_name(struct arena *arena, const struct scope_series *scope_series)
{
    struct scope scope = scope_series->first;
    if (scope_has(&scope, SCOPE_TID))
        scope.keys &= ~(1U << SCOPE_PID);
    const size_t longest = scope_has(&scope, SCOPE_COMM) ? LONGEST_TASK_NAME : LONGEST_LANE_NAME;
    const char *name = escape(arena, counts_scope(arena, &scope), ESCAPE_CONTROLS);
    const char *end = name;
    while ((*end & 0xc0) == 0x80 || strlen(end) > longest)
        end++;
    return arena_printf(arena, "%s%s%s", end == name ? "" : "…", end,
                        scope_compare(&scope_series->first, &scope_series->last) ? "+" : "");
}

static const char *noun_of(const struct event_series *series)
{
    return series->by_scope.count ? html_scope_noun(&series->by_scope.items->first) : "row";
}

static void write_lanes(const struct time_chart *self, struct plot plot)
{
    const struct writer *writer = self->writer;
    const struct event_series *series = self->series;
    const size_t count = series->by_scope.count;
    value_t most = 0;
    plot.y_ticks = (tick_list){0};
    EACH (scope_series, series->by_scope) {
        const double middle = (double)(scope_series - series->by_scope.items) + 0.5;
        APPEND(writer->arena, plot.y_ticks,
               (struct axis_tick){100 - 100 * middle / (double)count,
                                  lane_name(writer->arena, scope_series), false});
        for (size_t i = 0; i < self->points; i++)
            most = scope_series->peaks[i] > most ? scope_series->peaks[i] : most;
    }
    plot.height = (int)count * LANE_HEIGHT;
    plot.y_title =
        count < series->scopes
            ? arena_printf(writer->arena, "the busiest of each %s%s",
                           series->scopes % count ? "up to " : "",
                           html_plural(writer, howmany(series->scopes, count), noun_of(series)))
            : arena_printf(writer->arena, "each %s", noun_of(series));
    plot.description =
        arena_printf(writer->arena, "%s over time, for %s", series->subject.event, plot.y_title);
    plot_begin(writer, &plot);
    plot_box(writer, "gap", 0, 100, 0, 100);
    begin_paths(self, count);
    for (int shade = 0; shade < HTML_SHADES; shade++)
        write_shade(self, shade, most);
    writer_printf(writer, "</svg>");
    for (size_t i = 1; i < count; i++)
        plot_line(writer, "seam", 0, 100, 100 * (double)i / (double)count);
    plot_end(writer);
    writer_printf(writer, "<p class=guide>%s</p>\n",
                  shade_key(writer, arena_printf(writer->arena, "%s %s", figure_text(self, most),
                                                 self->unit)));
}

static const char *caption_text(const struct time_chart *self, value_t mean, string_list *notes)
{
    struct arena *arena = self->writer->arena;
    const struct event_series *series = self->series;
    const struct count_status status = series->subject.status;
    const uint64_t missing = self->downsampler->intervals - series->measured;
    const char *text = arena_printf(arena, "mean %s, peak %s %s at %s s", figure_text(self, mean),
                                    figure_text(self, series->peak), self->unit,
                                    number_seconds(arena, series->peak_ns, 3));
    if (series->scopes > 1)
        text = arena_printf(arena, "%s of %s: %s", series->subject.is_averaged ? "mean" : "sum",
                            html_plural(self->writer, series->scopes, noun_of(series)), text);
    if (missing)
        text = arena_printf(arena, "%s; no value in %s", text,
                            html_plural(self->writer, missing, "interval"));
    else if (status.code != STATUS_COUNTED)
        text = arena_printf(arena, "%s; %s", text, status_name(status.code));
    return arena_printf(arena, "%s%s", text, notes_mark(arena, notes, status.reason));
}

static void write_chart(struct time_chart *self, string_list *notes)
{
    const struct writer *writer = self->writer;
    const struct event_series *series = self->series;
    struct downsampled_point whole = {0};
    const bool is_cpus = series->is_rate && series->subject.is_cpu_time;
    self->factor = is_cpus ? 1.0L / NS_PER_SECOND : plot_value(&series->subject, 1);
    self->unit = is_cpus ? "CPUs utilized"
                         : arena_printf(writer->arena, "%s%s", plot_unit(&series->subject),
                                        series->is_rate ? "/s" : "");
    for (size_t i = 0; i < self->points; i++)
        downsampled_point_merge(&whole, &series->points[i]);
    struct value_range all = whole.extent;
    all.least *= self->factor;
    all.most *= self->factor;
    self->y = axis_from_zero(all, 0);
    const char *caption = caption_text(self, whole.area / whole.time_ns, notes);
    struct plot plot = {
        arena_printf(writer->arena, "%s over time: %s", series->subject.event, caption), "time (s)",
        self->unit, axis_ticks(writer->arena, &self->x),
        .y_ticks = axis_ticks(writer->arena, &self->y)};
    EACH (scope_series, series->by_scope)
        plot.margin = MAX(plot.margin, text_width(lane_name(writer->arena, scope_series)));
    figure_begin(writer, "", series->subject.event, caption);
    plot_begin(writer, &plot);
    write_stretches(self, lacks_values, "gap", 0, 100);
    write_stretches(self, is_inexact, "inexact", 102, 105);
    begin_paths(self, UNITS);
    write_band(self);
    write_means(self);
    writer_printf(writer, "</svg>");
    plot_end(writer);
    if (series->by_scope.count)
        write_lanes(self, plot);
    figure_end(writer);
}

static const char *guide_text(const struct writer *writer, const struct downsampler *downsampler)
{
    return arena_printf(
        writer->arena,
        "%s.%s Hatching marks time with no measurement, and a bar along the top marks estimates "
        "and lower bounds.",
        html_plural(writer, downsampler->intervals, "interval"),
        downsampler->halvings
            ? arena_printf(writer->arena,
                           " The line is the mean of each %s, and the band reaches from their "
                           "least to their greatest.",
                           number_grouped(writer->arena, UINT64_C(1) << downsampler->halvings, 0))
            : "");
}

void html_timeline(const struct writer *writer, const struct downsampler *downsampler)
{
    struct html_section section =
        section_new(writer, "timeline", "Over time", guide_text(writer, downsampler));
    struct time_chart chart = {writer, downsampler, .points = downsampler_points(downsampler)};
    if (!chart.points)
        return;
    chart.x =
        axis_between(0, (value_t)downsampler->spans[chart.points - 1].end_ns / NS_PER_SECOND, 0);
    section_open_charts(&section);
    for (size_t i = 0; i < LENGTH(downsampler->series); i++) {
        chart.series = downsampler->series[i];
        if (chart.series && chart.series->measured)
            write_chart(&chart, &section.notes);
    }
    section_open(&section);
    for (size_t i = 0; i < LENGTH(downsampler->series); i++) {
        const struct event_series *series = downsampler->series[i];
        if (series && !series->measured)
            writer_printf(writer, "<p class=guide>%s has no value in any interval: %s</p>\n",
                          html_text(writer, series->subject.event),
                          status_name(series->subject.status.code));
    }
    section_limit_note(&section, DOWNSAMPLE_EVENTS, downsampler->events, "event");
    section_close(&section);
}
