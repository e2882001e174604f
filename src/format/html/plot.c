#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"
#include <math.h>
#include <sys/param.h>

enum { MOST_STEPS = 4, MOST_DECADES = 400, MOST_DECIMALS = 12, HEIGHT = 120, LEAST_MARGIN = 5 };

/* Rounds a step up to the next of 1, 2, 5, 10, 20 and so on. */
static value_t round_step(value_t wanted)
{
    value_t decade = 1;
    for (int i = 0; i < MOST_DECADES && decade > wanted; i++)
        decade /= 10;
    for (int i = 0; i < MOST_DECADES && decade * 10 <= wanted; i++)
        decade *= 10;
    const value_t digit = wanted / decade - 1e-9L;
    if (digit <= 2)
        return decade * (digit <= 1 ? 1 : 2);
    return decade * (digit <= 5 ? 5 : 10);
}

/* The greatest multiple of step that is not above value. */
static value_t round_down(value_t value, value_t step)
{
    const value_t steps = value / step + 1e-9L;
    if (!(fabsl(steps) < 0x1p62L))
        return value;
    const int64_t whole = (int64_t)steps;
    return (value_t)(whole - (whole > steps)) * step;
}

struct axis axis_between(value_t low, value_t high, value_t min_step)
{
    if (!(high > low))
        high = low + 1;
    return (struct axis){low, high, round_step(MAX((high - low) / (MOST_STEPS + 1), min_step))};
}

struct axis axis_around(struct value_range extent, value_t min_step)
{
    value_t low = extent.least;
    value_t high = extent.most;
    if (high - low <= fabsl(high) * 1e-12L) {
        const value_t room = high == 0 ? 1 : MAX(fabsl(high) / 100, min_step);
        low -= high == 0 ? 0 : room;
        high += room;
    }
    const value_t step = round_step(MAX((high - low) / MOST_STEPS, min_step));
    return (struct axis){round_down(low, step), -round_down(-high, step), step};
}

struct axis axis_from_zero(struct value_range extent, value_t min_step)
{
    value_range_add(&extent, 0);
    return axis_around(extent, min_step);
}

double axis_place(const struct axis *axis, value_t value)
{
    const value_t place = 100 * (value - axis->low) / (axis->high - axis->low);
    return place > 0 ? (double)MIN(place, 100) : 0;
}

static int decimals_of(value_t step)
{
    int decimals = 0;
    for (; step < 0.999L && decimals < MOST_DECIMALS; decimals++)
        step *= 10;
    return decimals;
}

/* A large label gets a prefix such as K, unless the ticks are too close for that to shorten it. */
static const char *label_of(struct arena *arena, const struct axis *axis, value_t value)
{
    const value_t largest = MAX(fabsl(axis->low), fabsl(axis->high));
    value_t shortened = largest;
    const char *prefix = number_prefix(&shortened);
    const value_t factor = shortened / largest;
    if (value == 0)
        return "0";
    if (largest >= 1e21L)
        return arena_printf(arena, "%.4Lg", value);
    if (largest < 1e4L || decimals_of(axis->step * factor) > 2)
        return number_grouped(arena, value, decimals_of(axis->step));
    return arena_printf(arena, "%s%s",
                        number_grouped(arena, value * factor, decimals_of(axis->step * factor)),
                        prefix);
}

tick_list axis_ticks(struct arena *arena, const struct axis *axis)
{
    tick_list ticks = {0};
    const value_t first = -round_down(-axis->low, axis->step);
    const value_t slack = axis->step / 1000;
    for (int i = 0; i <= 2 * MOST_STEPS && first + i * axis->step <= axis->high + slack; i++) {
        const value_t near = first + i * axis->step;
        const value_t value = fabsl(near) < slack ? 0 : near;
        APPEND(
            arena, ticks,
            (struct axis_tick){axis_place(axis, value), label_of(arena, axis, value), value == 0});
    }
    return ticks;
}

void figure_begin(const struct writer *writer, const char *class, const char *name,
                  const char *caption)
{
    writer_printf(writer,
                  "<figure class='%s'><figcaption><b>%s</b> <small>%s</small></figcaption>\n",
                  class, html_text(writer, name), html_text(writer, caption));
}

void figure_end(const struct writer *writer)
{
    writer_printf(writer, "</figure>\n");
}

void plot_box(const struct writer *writer, const char *class, double left, double right, double low,
              double high)
{
    writer_printf(writer, "<rect class=%s x=%.2f%% y=%.2f%% width=%.2f%% height=%.2f%% />", class,
                  left, 100 - MAX(low, high), MAX(right - left, 0.15),
                  MAX(low, high) - MIN(low, high));
}

void plot_line(const struct writer *writer, const char *class, double left, double right, double up)
{
    writer_printf(writer, "<line class=%s x1=%.2f%% x2=%.2f%% y1=%.2f%% y2=%.2f%% />", class, left,
                  right, 100 - up, 100 - up);
}

void plot_begin(const struct writer *writer, const struct plot *plot)
{
    int margin = MAX(plot->margin, LEAST_MARGIN);
    EACH (tick, plot->y_ticks)
        margin = MAX(margin, text_width(tick->label));
    writer_printf(
        writer,
        "<div class=plot style='padding-left:%dch'><svg height=%d role=img aria-label='%s'>"
        "\n<text class='start unit' x=-%dch y=-13>%s</text>",
        margin + 2, plot->height ? plot->height : HEIGHT, html_text(writer, plot->description),
        margin + 2, html_text(writer, plot->y_title));
    EACH (tick, plot->y_ticks) {
        plot_line(writer, tick->is_zero ? "zero" : "grid", 0, 100, tick->place);
        writer_printf(writer, "<text class=end x=-6 y=%.2f%% dy=4>%s</text>", 100 - tick->place,
                      html_text(writer, tick->label));
    }
    EACH (tick, plot->x_ticks)
        writer_printf(writer,
                      "<rect class=tick x=%.2f%% y=100%% width=1 height=4 />"
                      "<text x=%.2f%% y=100%% dy=17>%s</text>",
                      tick->place, tick->place, html_text(writer, tick->label));
    writer_printf(writer, "<text class=unit x=50%% y=100%% dy=33>%s</text>\n",
                  html_text(writer, plot->x_title));
}

void plot_end(const struct writer *writer)
{
    writer_printf(writer, "</svg></div>\n");
}

const char *track_picture(const struct writer *writer, const tick_list *ticks, const char *shapes)
{
    const char *rules = "";
    EACH (tick, *ticks)
        rules = arena_printf(writer->arena, "%s<line class=%s x1=%.4g%% x2=%.4g%% y2=100%% />",
                             rules, tick->is_zero ? "zero" : "grid", tick->place, tick->place);
    return arena_printf(writer->arena, "<svg aria-hidden=true>%s%s</svg>", rules, shapes);
}

/* A phone has room only for the labels of 0 and of the ends. */
const char *track_heading(const struct writer *writer, const tick_list *ticks, const char *title)
{
    const char *labels = "";
    EACH (tick, *ticks) {
        const bool is_first = tick == ticks->items;
        const bool is_last = tick == &ticks->items[ticks->count - 1];
        const bool is_main = tick->is_zero || ticks->count < 3 || (is_first && !tick[1].is_zero) ||
                             (is_last && !tick[-1].is_zero);
        labels = arena_printf(writer->arena, "%s<text%s x=%.4g%% y=70%%>%s</text>", labels,
                              is_main ? "" : " class=minor", tick->place, tick->label);
    }
    return arena_printf(writer->arena, "<span class=unit>%s</span><svg aria-hidden=true>%s</svg>",
                        html_text(writer, title), labels);
}

const char *track_bar(const struct writer *writer, const char *class, double from, double to)
{
    return arena_printf(writer->arena, "<rect class=%s x=%.2f%% width=%.2f%% y=22%% height=56%% />",
                        class, MIN(from, to), MAX(from, to) - MIN(from, to));
}

value_t plot_value(const struct row *row, value_t value)
{
    return row_is_time(row) ? value / NS_PER_MS : value;
}

const char *plot_unit(const struct row *row)
{
    if (*row->unit)
        return counts_unit(row);
    return row_adds_up(row) ? "events" : "value";
}

value_t plot_min_step(const struct row *row)
{
    return !*row->unit && row_adds_up(row);
}

/* Shade 0 is only for zero, so that a small value never looks like none. */
int shade_of(value_t value, value_t most)
{
    if (!(value > 0))
        return 0;
    return value < most ? 1 + (int)(value / most * (HTML_SHADES - 1)) : HTML_SHADES - 1;
}

const char *shade_key(const struct writer *writer, const char *most)
{
    const char *keys = "";
    for (int shade = 0; shade < HTML_SHADES; shade++)
        keys = arena_printf(writer->arena, "%s<span class='key h%d'></span>", keys, shade);
    return arena_printf(writer->arena, "0 %s %s", keys, html_text(writer, most));
}
