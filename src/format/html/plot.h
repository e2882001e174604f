/*
 * Axes and SVG shapes for the charts of the HTML page. A position in a chart is a percentage and
 * its text has a fixed size, so a chart fills any width and stays legible.
 */
#pragma once

#include "format/html/html.h"

/* A scale with round ticks. */
struct axis {
    value_t low, high, step;
};

/* Covers the extent, from a tick to a tick. The step is at least min_step, which may be 0. */
struct axis axis_around(struct value_range extent, value_t min_step);
/* Also covers 0, because the height of a bar or a rate means something only from there. */
struct axis axis_from_zero(struct value_range extent, value_t min_step);
/* Runs from low to high exactly, whether or not they are ticks. */
struct axis axis_between(value_t low, value_t high, value_t min_step);
/* Returns how far along the axis a value lies, from 0 to 100. */
double axis_place(const struct axis *axis, value_t value);

struct axis_tick {
    double place;
    const char *label;
    bool is_zero;
};

typedef ARRAY(struct axis_tick) tick_list;

tick_list axis_ticks(struct arena *arena, const struct axis *axis);

/* The CSS classes h0 to h7 shade a value, from zero to the greatest. */
enum { HTML_SHADES = 8 };

struct plot {
    const char *description; /* for screen readers */
    const char *x_title, *y_title;
    tick_list x_ticks, y_ticks;
    int height; /* in pixels; 0 for the default */
    int margin; /* the least room for the y labels, in characters */
};

void figure_begin(const struct writer *writer, const char *class, const char *name,
                  const char *caption);
void figure_end(const struct writer *writer);
void plot_begin(const struct writer *writer, const struct plot *plot);
void plot_end(const struct writer *writer);
/* Draws a rectangle. Positions are percentages, from the left and from the bottom. */
void plot_box(const struct writer *writer, const char *class, double left, double right, double low,
              double high);
/* Draws a horizontal line. */
void plot_line(const struct writer *writer, const char *class, double left, double right,
               double up);

/*
 * A track is a small chart in a line of a table. These return the markup of a track with its grid
 * lines, of the tick labels in the heading, and of a bar to pass in shapes.
 */
const char *track_picture(const struct writer *writer, const tick_list *ticks, const char *shapes);
const char *track_heading(const struct writer *writer, const tick_list *ticks, const char *title);
const char *track_bar(const struct writer *writer, const char *class, double from, double to);

/* plot_value() converts a value of the row to the unit that plot_unit() names. */
value_t plot_value(const struct row *row, value_t value);
const char *plot_unit(const struct row *row);
/* Returns the smallest step that is worth a tick: 1 for a plain count, and otherwise 0. */
value_t plot_min_step(const struct row *row);

/* shade_of() returns the number of a value's CSS class, and shade_key() the markup of a legend. */
int shade_of(value_t value, value_t most);
const char *shade_key(const struct writer *writer, const char *most);
