/* The HTML page's charts of how the repeats differed, in the order that they ran. */
#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "format/parts/parts.h"
#include "result/statistics.h"

enum { MOST_CHARTS = 48, MOST_DOTS = 200 };

static const struct row elapsed_row = {ELAPSED_ROW};

struct dot {
    value_t value;
    size_t repeat;
    bool is_left_out;
};

/* The values of one event in the runs of one report. */
struct run_values {
    ARRAY(struct dot) dots;
    size_t repeats;
    struct stats stats; /* of the runs that are not left out */
    enum status status;
};

static struct run_values gather_values(struct arena *arena, const struct report *report,
                                       const struct row *subject)
{
    const bool is_elapsed = subject == &elapsed_row;
    struct run_values values = {0};
    ARRAY(value_t) kept = {0};
    if (report_is_merged(report) || (is_elapsed && !report_is_timed(report)))
        return values;
    EACH (run, report->runs) {
        struct row row = {.value = run->elapsed_ns};
        values.repeats = MAX(values.repeats, run->repeat + 1);
        /* With --multiplex passes, a run has only some of the events. */
        if (!is_elapsed &&
            !(total_find(&run->counts, subject, &row) && status_has_value(row.status.code)))
            continue;
        APPEND(arena, values.dots, (struct dot){row.value, run->repeat, run->is_left_out});
        if (!run->is_left_out) {
            APPEND(arena, kept, row.value);
            values.status = MAX(values.status, row.status.code);
        }
    }
    if (kept.count)
        values.stats = statistics_of(kept.items, kept.count);
    return values;
}

static const char *stats_text(struct arena *arena, const struct row *subject,
                              const struct run_values *values, bool is_brief)
{
    const struct stats *stats = &values->stats;
    struct row row = *subject;
    row.stats = stats;
    if (!stats->n)
        return "no value";
    const char *text = counts_figure(arena, &row, stats->mean);
    if (stats->n > 1)
        text = arena_printf(arena, "mean %s ± %s", text,
                            counts_figure(arena, &row, (stats->high - stats->low) / 2));
    if (stats->n > 1 && !is_brief)
        text = arena_printf(
            arena, "%s; min %s, median %s, max %s, std. dev. %s", text,
            counts_figure(arena, &row, stats->min), counts_figure(arena, &row, stats->median),
            counts_figure(arena, &row, stats->max), counts_figure(arena, &row, stats->stddev));
    return values->status == STATUS_COUNTED
               ? text
               : arena_printf(arena, "%s (%s)", text, status_name(values->status));
}

/* The part of a chart that one report has. */
struct panel {
    const struct writer *writer;
    const struct row *subject;
    const struct axis *y;
    double left, right;
};

static double y_of(const struct panel *self, value_t value)
{
    return axis_place(self->y, plot_value(self->subject, value));
}

/* If there are too many runs for a dot each, neighbours share a stroke between their extremes. */
static void write_dots(const struct panel *self, const struct run_values *values)
{
    const struct axis x = axis_between(0.5L, values->repeats + 0.5L, 1);
    const size_t group = howmany(values->dots.count, MOST_DOTS);
    struct value_range extent = {0};
    EACH (dot, values->dots) {
        const double at =
            self->left + axis_place(&x, dot->repeat + 1) * (self->right - self->left) / 100;
        const bool is_last =
            dot == &values->dots.items[values->dots.count - 1] || dot[1].is_left_out;
        if (dot->is_left_out) {
            writer_printf(self->writer, "<text class=failed x=%.2f%% y=%.2f%% dy=4>✗</text>", at,
                          100 - y_of(self, dot->value));
            continue;
        }
        value_range_add(&extent, dot->value);
        if (extent.count < group && !is_last)
            continue;
        if (group == 1)
            writer_printf(self->writer, "<circle class=data cx=%.2f%% cy=%.2f%% r=%d />", at,
                          100 - y_of(self, dot->value), values->dots.count > 50 ? 2 : 3);
        else
            plot_box(self->writer, "data", at - 0.15, at + 0.15, y_of(self, extent.least) - 0.8,
                     y_of(self, extent.most) + 0.8);
        extent = (struct value_range){0};
    }
}

static void write_panel(const struct panel *self, const struct run_values *values)
{
    const struct stats *stats = &values->stats;
    if (!values->dots.count)
        plot_box(self->writer, "gap", self->left, self->right, 0, 100);
    if (stats->n > 1)
        plot_box(self->writer, "band", self->left, self->right, y_of(self, stats->low),
                 y_of(self, stats->high));
    write_dots(self, values);
    if (stats->n > 1)
        plot_line(self->writer, "mean", self->left, self->right, y_of(self, stats->mean));
}

static void write_chart(const struct writer *writer, const struct report *reports, size_t count,
                        const struct row *subject)
{
    struct arena *arena = writer->arena;
    SCOPED_ARENA scratch = {0};
    struct run_values *by_report = NEW(&scratch, struct run_values, count);
    struct plot plot = {.x_title = count > 1 ? "each one's runs, in order" : "run",
                        .y_title = plot_unit(subject)};
    struct value_range extent = {0};
    const char *caption = "";
    const double width = 100 / (double)count;
    for (size_t i = 0; by_report && i < count; i++) {
        const struct run_values *values = &by_report[i];
        const char *number = count > 1 ? arena_printf(arena, "#%zu", i + 1) : "";
        by_report[i] = gather_values(&scratch, &reports[i], subject);
        EACH (dot, values->dots)
            value_range_add(&extent, plot_value(subject, dot->value));
        if (values->stats.n > 1) {
            value_range_add(&extent,
                            plot_value(subject, values->stats.min < 0 ? values->stats.low
                                                                      : MAX(values->stats.low, 0)));
            value_range_add(&extent, plot_value(subject, values->stats.high));
        }
        caption = arena_printf(arena, "%s%s%s%s%s", caption, i ? "; " : "", number,
                               *number ? " " : "", stats_text(arena, subject, values, count > 1));
        APPEND(arena, plot.x_ticks, (struct axis_tick){width * ((double)i + 0.5), number, false});
    }
    arena->failed |= scratch.failed;
    if (!by_report || !extent.count)
        return;
    const struct axis x = axis_between(0.5L, by_report->repeats + 0.5L, 1);
    const struct axis y = axis_around(extent, plot_min_step(subject));
    const double gutter = count > 1 ? width / 12 : 0;
    if (count == 1)
        plot.x_ticks = axis_ticks(arena, &x);
    plot.y_ticks = axis_ticks(arena, &y);
    plot.description = arena_printf(arena, "%s in each run: %s", subject->event, caption);
    figure_begin(writer, "", counts_name(arena, subject), caption);
    plot_begin(writer, &plot);
    for (size_t i = 0; i < count; i++)
        write_panel(&(struct panel){writer, subject, &y, width * (double)i + gutter,
                                    width * (double)(i + 1) - gutter},
                    &by_report[i]);
    plot_end(writer);
    figure_end(writer);
}

void html_runs(const struct writer *writer, const struct report *reports, size_t count)
{
    const row_list *rows = report_whole_counts(reports);
    struct html_section section = section_new(
        writer, "runs", "Runs",
        "A dot is a run, a stroke the range of several, and ✗ one that failed and is left out. "
        "The dashed line is the mean, and the band and ± its 95% confidence interval. "
        "The axes need not start at 0.");
    size_t charts = 0;
    for (size_t i = 0; i < count; i++)
        if (reports[i].repeats && reports[i].runs.count > (size_t)reports[i].passes &&
            !report_is_merged(&reports[i]))
            section_open(&section);
    if (!section.is_open)
        return;
    section_open_charts(&section);
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        const struct row whole = total_row(&event);
        if (status_has_value(whole.status.code) && charts++ < MOST_CHARTS)
            write_chart(writer, reports, count, &whole);
    }
    write_chart(writer, reports, count, &elapsed_row);
    section_limit_note(&section, MOST_CHARTS, charts, "event");
    section_close(&section);
}
