#pragma once

#include "format/html/html.h"
#include "result/downsample.h"

struct axis {
    value_t low, high, step;
};

/* From a tick to a tick, around all of the extent. No step is less than finest, which may be 0. */
struct axis axis_around(struct value_range extent, value_t finest);
/* The same for bars and rates, whose lengths mean something only from 0. */
struct axis axis_from_zero(struct value_range extent, value_t finest);
/* From low to high exactly, with ticks between. */
struct axis axis_between(value_t low, value_t high, value_t finest);
/* How far along it a value lies, in percent: from 0 to 100. */
double axis_place(const struct axis *axis, value_t value);

struct axis_tick {
    double place;
    const char *label;
    bool is_zero;
};

typedef ARRAY(struct axis_tick) tick_list;

tick_list axis_ticks(struct arena *arena, const struct axis *axis);

/* The classes h0 and up shade a figure from nothing to the greatest. */
enum { HTML_SHADES = 8 };

extern const char html_style[];
/* The hatching that stands for what was not measured. */
extern const char html_patterns[];

struct plot {
    const char *description; /* for those who can't see it */
    const char *x_title, *y_title;
    tick_list x_ticks, y_ticks;
    int height; /* in pixels; 0 for the usual */
    int margin; /* the least room for the y labels, in characters */
};

void figure_begin(const struct writer *writer, const char *class, const char *name,
                  const char *caption);
void figure_end(const struct writer *writer);
void plot_begin(const struct writer *writer, const struct plot *plot);
void plot_end(const struct writer *writer);
/* Between two places across, and two places up from the bottom. */
void plot_box(const struct writer *writer, const char *class, double left, double right, double low,
              double high);
void plot_level(const struct writer *writer, const char *class, double left, double right,
                double up);

/* For a table's line: the shapes over the ticks' rules, and the labels for its heading. */
const char *track_picture(const struct writer *writer, const tick_list *ticks, const char *shapes);
const char *track_heading(const struct writer *writer, const tick_list *ticks, const char *title);
const char *track_bar(const struct writer *writer, const char *class, double from, double to);

/* A row's figure in the unit that counts_unit() names, and that unit for an axis. */
value_t plot_value(const struct row *row, value_t value);
const char *plot_unit(const struct row *row);
/* The least step worth a tick: 1 for a plain count. */
value_t plot_finest(const struct row *row);

/* Which class shades a value, and markup that says what the shades stand for. */
int shade_of(value_t value, value_t most);
const char *shade_key(const struct writer *writer, const char *most);
