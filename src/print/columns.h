/* A table of text: lines of cells, aligned in columns. A column with no text takes no room. */
#pragma once

#include "print/writer.h"

struct cell {
    const char *text; /* already escaped for a terminal */
    enum color color;
};

struct columns {
    /*
     * One letter for each column: l (left), r (right), u (a unit, one space after its number) or,
     * for the last column, w (text that is wrapped to wrap_width).
     */
    const char *alignment;
    ARRAY(struct cell) cells;
    string_list details;     /* labelled texts, each written below a line of cells */
    index_list detail_lines; /* the line that each detail follows */
    int wrap_width;          /* 0 if lines may be of any length */
    bool flush_left;         /* lines have no margin */
    /* After a cell wider than its column, go on below and do not shift. No line passes LINE_WIDTH.
     */
    bool stays_aligned;
};

/* Makes a table of count columns: one of names, followed by numbers. */
struct columns columns_of_figures(const struct writer *writer, size_t count);
/* Adds the next cell, which is empty if text is NULL. A line has one cell for each column. */
void columns_add(const struct writer *writer, struct columns *columns, enum color color,
                 const char *text);
/* Adds "label: text" below the last line, unless text is NULL or empty. */
void columns_add_detail(const struct writer *writer, struct columns *columns, const char *label,
                        const char *text);
/*
 * Fits the table in LINE_WIDTH. The widest columns of text are narrowed, and a cell that is then
 * too wide for its column moves the rest of its line down. If that is not enough, it is folded.
 */
void columns_write(const struct writer *writer, const struct columns *columns);
/* Leaves out the first line, which is the heading, but keeps the room that it needs. */
void columns_write_body(const struct writer *writer, const struct columns *columns);
/* Moves the columns that exceed LINE_WIDTH to a block below, which repeats the first column. */
void columns_write_folded(const struct writer *writer, const struct columns *columns);

/* To choose the widths: start from the minimum of each column, measure, adjust and write. */
void columns_measure(const struct columns *columns, int *widths);
int columns_total_width(const struct columns *columns, const int *widths);
/* Narrows the widest of some columns, given as bits, and tells whether LINE_WIDTH was reached. */
bool columns_narrow(const struct columns *columns, int *widths, uint64_t narrowable);
void columns_write_sized(const struct writer *writer, const struct columns *columns,
                         const int *widths);
