/*
 * The frame of a chart. Places in it are percentages and its text has a fixed size, so it fills
 * any width and stays legible.
 */
#pragma once

#include "format/html/axis.h"
#include "format/html/markup.h"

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
