#include "format/html/plot.h"

#include <string.h>
#include <sys/param.h>

#include "format/html/style.h"
#include "format/parts/counts.h"
#include "print/escape.h"

enum { HEIGHT = 120, LEAST_MARGIN = 5 };

void figure_begin(const struct page *page, const char *class, const char *name, const char *caption)
{
    page_printf(page, "<figure class='%s'><figcaption><b>%s</b> <small>%s</small></figcaption>\n",
                class, html_text(page, name), html_text(page, caption));
}

void figure_end(const struct page *page)
{
    page_printf(page, "</figure>\n");
}

void plot_box(const struct page *page, const char *class, double left, double right, double low,
              double high)
{
    page_printf(page, "<rect class=%s x=%.2f%% y=%.2f%% width=%.2f%% height=%.2f%% />", class, left,
                100 - MAX(low, high), MAX(right - left, 0.15), MAX(low, high) - MIN(low, high));
}

void plot_level(const struct page *page, const char *class, double left, double right, double up)
{
    page_printf(page, "<line class=%s x1=%.2f%% x2=%.2f%% y1=%.2f%% y2=%.2f%% />", class, left,
                right, 100 - up, 100 - up);
}

void plot_begin(const struct page *page, const struct plot *plot)
{
    int margin = MAX(plot->margin, LEAST_MARGIN);
    EACH (tick, plot->y_ticks)
        margin = MAX(margin, text_width(tick->label));
    page_printf(page,
                "<div class=plot style='padding-left:%dch'><svg height=%d role=img aria-label='%s'>"
                "\n<text class='start unit' x=-%dch y=-13>%s</text>",
                margin + 2, plot->height ? plot->height : HEIGHT,
                html_text(page, plot->description), margin + 2, html_text(page, plot->y_title));
    EACH (tick, plot->y_ticks) {
        plot_level(page, tick->is_zero ? "zero" : "grid", 0, 100, tick->place);
        page_printf(page, "<text class=end x=-6 y=%.2f%% dy=4>%s</text>", 100 - tick->place,
                    html_text(page, tick->label));
    }
    EACH (tick, plot->x_ticks)
        page_printf(page,
                    "<rect class=tick x=%.2f%% y=100%% width=1 height=4 />"
                    "<text x=%.2f%% y=100%% dy=17>%s</text>",
                    tick->place, tick->place, html_text(page, tick->label));
    page_printf(page, "<text class=unit x=50%% y=100%% dy=33>%s</text>\n",
                html_text(page, plot->x_title));
}

void plot_end(const struct page *page)
{
    page_printf(page, "</svg></div>\n");
}

const char *track_picture(const struct page *page, const tick_list *ticks, const char *shapes)
{
    const char *rules = "";
    EACH (tick, *ticks)
        rules = arena_printf(page->arena, "%s<line class=%s x1=%.4g%% x2=%.4g%% y2=100%% />", rules,
                             tick->is_zero ? "zero" : "grid", tick->place, tick->place);
    return arena_printf(page->arena, "<svg aria-hidden=true>%s%s</svg>", rules, shapes);
}

/* A phone has room only for the labels of 0 and of the ends. */
const char *track_heading(const struct page *page, const tick_list *ticks, const char *title)
{
    const char *labels = "";
    EACH (tick, *ticks) {
        const bool is_first = tick == ticks->items;
        const bool is_last = tick == &ticks->items[ticks->count - 1];
        const bool is_main = tick->is_zero || ticks->count < 3 || (is_first && !tick[1].is_zero) ||
                             (is_last && !tick[-1].is_zero);
        labels = arena_printf(page->arena, "%s<text%s x=%.4g%% y=70%%>%s</text>", labels,
                              is_main ? "" : " class=minor", tick->place, tick->label);
    }
    return arena_printf(page->arena, "<span class=unit>%s</span><svg aria-hidden=true>%s</svg>",
                        html_text(page, title), labels);
}

const char *track_bar(const struct page *page, const char *class, double from, double to)
{
    return arena_printf(page->arena, "<rect class=%s x=%.2f%% width=%.2f%% y=22%% height=56%% />",
                        class, MIN(from, to), MAX(from, to) - MIN(from, to));
}

amount plot_value(const struct row *row, amount value)
{
    return row_is_time(row) ? value / NS_PER_MS : value;
}

const char *plot_unit(const struct row *row)
{
    return *row->unit ? grid_unit(row) : row_adds_up(row) ? "events" : "value";
}

amount plot_finest(const struct row *row)
{
    return !*row->unit && row_adds_up(row);
}

/* The first is for nothing at all, so that a little never passes for none. */
int shade_of(amount value, amount most)
{
    if (!(value > 0))
        return 0;
    return value < most ? 1 + (int)(value / most * (HTML_SHADES - 1)) : HTML_SHADES - 1;
}

const char *shade_key(const struct page *page, const char *most)
{
    const char *keys = "";
    for (int shade = 0; shade < HTML_SHADES; shade++)
        keys = arena_printf(page->arena, "%s<span class='key h%d'></span>", keys, shade);
    return arena_printf(page->arena, "0 %s %s", keys, html_text(page, most));
}
