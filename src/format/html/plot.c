#include "format/html/plot.h"

#include <string.h>
#include <sys/param.h>

#include "format/html/style.h"
#include "format/parts/counts.h"
#include "print/escape.h"

enum { HEIGHT = 120, LEAST_MARGIN = 5 };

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

void plot_level(const struct writer *writer, const char *class, double left, double right,
                double up)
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
        plot_level(writer, tick->is_zero ? "zero" : "grid", 0, 100, tick->place);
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
    return *row->unit ? counts_unit(row) : row_adds_up(row) ? "events" : "value";
}

value_t plot_finest(const struct row *row)
{
    return !*row->unit && row_adds_up(row);
}

/* The first is for nothing at all, so that a little never passes for none. */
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
