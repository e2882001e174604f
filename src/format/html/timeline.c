/* The page's charts of each event over time. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/html/split.h"
#include "format/html/style.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/notes.h"
#include "print/number.h"

/* Paths are drawn in a box of this many units each way, which is stretched to fit. */
enum { UNITS = 2000, LANE_HEIGHT = 14, MOST_TILES = 128, LONGEST_LANE_NAME = 16 };

struct chart {
    const struct page *page;
    const struct envelope *envelope;
    const struct course *course;
    size_t points;
    struct axis x, y;
    amount factor; /* from the course's figures to the unit */
    const char *unit;
};

/* Where a point begins, which is where the one before it ends. */
static double edge(const struct chart *self, size_t point)
{
    return point ? axis_place(&self->x,
                              (amount)self->envelope->spans[point - 1].end_ns / NS_PER_SECOND)
                 : 0;
}

static int across(const struct chart *self, size_t point)
{
    return (int)(edge(self, point) * UNITS / 100 + 0.5);
}

static int down(const struct chart *self, amount figure)
{
    return UNITS - (int)(axis_place(&self->y, figure * self->factor) * UNITS / 100 + 0.5);
}

static const char *figure_text(const struct chart *self, amount figure)
{
    amount value = figure * self->factor;
    const char *prefix = value >= 1e4L ? number_prefix(&value) : "";
    return arena_printf(self->page->arena, "%s%s", number_brief(self->page->arena, value), prefix);
}

static void begin_paths(const struct chart *self, size_t height)
{
    page_printf(self->page, "<svg viewBox='0 0 %d %zu' preserveAspectRatio=none>", UNITS, height);
}

static bool lacks_values(const struct chart *self, size_t point)
{
    return self->course->points[point].extent.count < self->envelope->spans[point].intervals;
}

static bool is_inexact(const struct chart *self, size_t point)
{
    return self->course->points[point].is_inexact;
}

static void write_stretches(const struct chart *self, bool (*holds)(const struct chart *, size_t),
                            const char *class, double low, double high)
{
    for (size_t first = 0, end = 0; first < self->points; first = ++end) {
        while (end < self->points && holds(self, end))
            end++;
        if (end > first)
            plot_box(self->page, class, edge(self, first), edge(self, end), low, high);
    }
}

static void write_band(const struct chart *self)
{
    page_printf(self->page, "<path class=band d='");
    for (size_t i = 0; i < self->points; i++) {
        const struct extent *extent = &self->course->points[i].extent;
        if (extent->count > 1)
            page_printf(self->page, "M%d %dH%dV%dH%dz", across(self, i), down(self, extent->most),
                        across(self, i + 1), down(self, extent->least), across(self, i));
    }
    page_printf(self->page, "' />\n");
}

/* Steps, since a figure is of a whole interval. The pen is lifted where there is none. */
static void write_means(const struct chart *self)
{
    page_printf(self->page, "<path class=line d='");
    for (size_t i = 0; i < self->points; i++) {
        const struct envelope_point *point = &self->course->points[i];
        if (!point->extent.count)
            continue;
        if (i && point[-1].extent.count)
            page_printf(self->page, "V");
        else
            page_printf(self->page, "M%d ", across(self, i));
        page_printf(self->page, "%dH%d", down(self, envelope_point_mean(point)),
                    across(self, i + 1));
    }
    page_printf(self->page, "' />");
}

/* A lane's shade for the points from first on, or -1 where none of them has a value. */
static int tile_shade(const struct lane *lane, size_t first, size_t width, amount most)
{
    int shade = -1;
    for (size_t i = first; i < MIN(first + width, ENVELOPE_POINTS); i++)
        if (!isnan(lane->peaks[i]))
            shade = MAX(shade, shade_of(lane->peaks[i], most));
    return shade;
}

static void write_shade(const struct chart *self, int shade, amount most)
{
    const size_t width = howmany(self->points, MOST_TILES);
    page_printf(self->page, "<path class=h%d d='", shade);
    EACH (lane, self->course->lanes)
        for (size_t first = 0, end = 0; first < self->points; first = end += width) {
            while (end < self->points && tile_shade(lane, end, width, most) == shade)
                end += width;
            if (end > first)
                page_printf(self->page, "M%d %tdH%dv1H%dz", across(self, first),
                            lane - self->course->lanes.items, across(self, MIN(end, self->points)),
                            across(self, first));
        }
    page_printf(self->page, "' />\n");
}

/* The end of a long name, where those of cgroups and boxes differ. */
static const char *lane_name(struct arena *arena, const struct lane *lane)
{
    const char *name = escape(arena, grid_scope(arena, &lane->first), ESCAPE_CONTROLS);
    const char *end = name;
    while ((*end & 0xc0) == 0x80 || strlen(end) > LONGEST_LANE_NAME)
        end++;
    return arena_printf(arena, "%s%s%s", end == name ? "" : "…", end,
                        scope_compare(&lane->first, &lane->last) ? "+" : "");
}

static const char *noun_of(const struct course *course)
{
    return course->lanes.count ? split_noun(&course->lanes.items->first) : "row";
}

static void write_lanes(const struct chart *self, struct plot plot)
{
    const struct page *page = self->page;
    const struct course *course = self->course;
    const size_t count = course->lanes.count;
    amount most = 0;
    plot.y_ticks = (tick_list){0};
    EACH (lane, course->lanes) {
        const double middle = (double)(lane - course->lanes.items) + 0.5;
        APPEND(page->arena, plot.y_ticks,
               (struct axis_tick){100 - 100 * middle / (double)count, lane_name(page->arena, lane),
                                  false});
        for (size_t i = 0; i < self->points; i++)
            most = lane->peaks[i] > most ? lane->peaks[i] : most;
    }
    plot.height = (int)count * LANE_HEIGHT;
    plot.y_title =
        count < course->scopes
            ? arena_printf(page->arena, "the busiest of each %s%s",
                           course->scopes % count ? "up to " : "",
                           html_many(page, howmany(course->scopes, count), noun_of(course)))
            : arena_printf(page->arena, "each %s", noun_of(course));
    plot.description =
        arena_printf(page->arena, "%s over time, for %s", course->subject.event, plot.y_title);
    plot_begin(page, &plot);
    plot_box(page, "gap", 0, 100, 0, 100);
    begin_paths(self, count);
    for (int shade = 0; shade < HTML_SHADES; shade++)
        write_shade(self, shade, most);
    page_printf(page, "</svg>");
    for (size_t i = 1; i < count; i++)
        plot_level(page, "seam", 0, 100, 100 * (double)i / (double)count);
    plot_end(page);
    page_printf(
        page, "<p class=guide>%s</p>\n",
        shade_key(page, arena_printf(page->arena, "%s %s", figure_text(self, most), self->unit)));
}

static void choose_unit(struct chart *self)
{
    const struct row *subject = &self->course->subject;
    const bool is_cpus = self->course->is_rate && subject->is_cpu_time;
    self->factor = is_cpus ? 1.0L / NS_PER_SECOND : plot_value(subject, 1);
    self->unit = is_cpus ? "CPUs utilized"
                         : arena_printf(self->page->arena, "%s%s", plot_unit(subject),
                                        self->course->is_rate ? "/s" : "");
}

static const char *caption_text(const struct chart *self, amount mean, string_list *notes)
{
    struct arena *arena = self->page->arena;
    const struct course *course = self->course;
    const struct verdict verdict = course->subject.verdict;
    const uint64_t missing = self->envelope->intervals - course->measured;
    const char *text = arena_printf(arena, "mean %s, peak %s %s at %s s", figure_text(self, mean),
                                    figure_text(self, course->peak), self->unit,
                                    number_seconds(arena, course->peak_ns, 3));
    if (course->scopes > 1)
        text = arena_printf(arena, "%s of %s: %s", course->subject.is_averaged ? "mean" : "sum",
                            html_many(self->page, course->scopes, noun_of(course)), text);
    if (missing)
        text = arena_printf(arena, "%s; no value in %s", text,
                            html_many(self->page, missing, "interval"));
    else if (verdict.status != STATUS_COUNTED)
        text = arena_printf(arena, "%s; %s", text, status_name(verdict.status));
    return arena_printf(arena, "%s%s", text, notes_mark(arena, notes, verdict.reason));
}

static void write_course(struct chart *self, string_list *notes)
{
    const struct page *page = self->page;
    const struct course *course = self->course;
    struct envelope_point whole = {0};
    choose_unit(self);
    for (size_t i = 0; i < self->points; i++)
        envelope_point_merge(&whole, &course->points[i]);
    struct extent all = whole.extent;
    all.least *= self->factor;
    all.most *= self->factor;
    self->y = axis_from_zero(all, 0);
    const char *caption = caption_text(self, whole.area / whole.time_ns, notes);
    struct plot plot = {
        arena_printf(page->arena, "%s over time: %s", course->subject.event, caption), "time (s)",
        self->unit, axis_ticks(page->arena, &self->x),
        .y_ticks = axis_ticks(page->arena, &self->y)};
    EACH (lane, course->lanes)
        plot.margin = MAX(plot.margin, text_width(lane_name(page->arena, lane)));
    figure_begin(page, "", course->subject.event, caption);
    plot_begin(page, &plot);
    write_stretches(self, lacks_values, "gap", 0, 100);
    write_stretches(self, is_inexact, "inexact", 102, 105);
    begin_paths(self, UNITS);
    write_band(self);
    write_means(self);
    page_printf(page, "</svg>");
    plot_end(page);
    if (course->lanes.count)
        write_lanes(self, plot);
    figure_end(page);
}

static const char *guide_text(const struct page *page, const struct envelope *envelope)
{
    return html_textf(
        page,
        "%s.%s Hatching marks time with no measurement, and a bar along the top marks estimates "
        "and lower bounds.",
        html_many(page, envelope->intervals, "interval"),
        envelope->halvings
            ? arena_printf(page->arena,
                           " The line is the mean of each %s, and the band reaches from their "
                           "least to their greatest.",
                           number_grouped(page->arena, UINT64_C(1) << envelope->halvings, 0))
            : "");
}

void html_timeline(const struct page *page, const struct envelope *envelope)
{
    struct section section = {page, "timeline", "Over time", .guide = guide_text(page, envelope)};
    struct chart chart = {page, envelope, .points = envelope_points(envelope)};
    if (!chart.points)
        return;
    chart.x = axis_between(0, (amount)envelope->spans[chart.points - 1].end_ns / NS_PER_SECOND, 0);
    section_open_charts(&section);
    for (size_t i = 0; i < LENGTH(envelope->courses); i++)
        if ((chart.course = envelope->courses[i]) != NULL && chart.course->measured)
            write_course(&chart, &section.notes);
    section_open(&section);
    for (size_t i = 0; i < LENGTH(envelope->courses); i++) {
        const struct course *course = envelope->courses[i];
        if (course && !course->measured)
            page_printf(page, "<p class=guide>%s has no value in any interval: %s</p>\n",
                        html_text(page, course->subject.event),
                        status_name(course->subject.verdict.status));
    }
    html_tell_of_limit(page, ENVELOPE_EVENTS, envelope->events, "event");
    section_close(&section);
}
