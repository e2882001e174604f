/*
 * The parts of a report that the table, Markdown and HTML formats share. A function that takes
 * `notes` marks its lines with footnote numbers, and adds each new footnote to that list.
 */
#pragma once

#include "print/columns.h"
#include "result/box_imbalance.h"
#include "result/task_tree.h"

/* The first initializers of a made-up row that shows the elapsed time like an event. */
#define ELAPSED_ROW .event = "elapsed", .unit = "ns"

/* Starts a table with its line of headings, of which there is one for each letter of alignment. */
struct columns headed_columns(const struct writer *writer, const char *alignment, enum color color,
                              const char *const headings[]);
/*
 * Adds a cell for a number: ~ marks an estimate and > a lower bound, and only an exact count has
 * the given color. If the status has no value, the cell names the status instead.
 */
void add_marked_number(const struct writer *writer, struct columns *columns, enum status status,
                       enum color color, const char *number);

/* Says what was counted: the command, the CPUs or the tasks, and the number of runs or ranks. */
const char *summary_title(struct arena *arena, const struct report *report);
/* Gives the elapsed and CPU times, as means if there were several runs. */
const char *summary_times(struct arena *arena, const struct report *report);
/* Says how many passes ran, and how much the reference event varied between them. */
const char *summary_passes(struct arena *arena, const struct report *report);
/* Says how the command failed, or returns NULL if it succeeded. */
const char *summary_failure(struct arena *arena, const struct report *report);

/* Writes the minimum, median, maximum and deviation of each event and of the elapsed time. */
void repeats_write(const struct writer *writer, const struct report *report);
/* Writes a table of repeats or ranks, which is fitted to LINE_WIDTH if it has lines of regions. */
void runs_columns_write(const struct writer *writer, const struct report *report,
                        const struct columns *columns);
/* Writes each run's elapsed time, with a bar. */
void repeats_write_runs(const struct writer *writer, const struct report *report);
/* Returns a bar of # signs whose length is in proportion to value / largest. */
const char *repeats_bar(value_t value, value_t largest);

/* Tabulates each event's minimum, mean and maximum over the ranks of a merged report. */
struct columns rank_stats_columns(const struct writer *writer, const struct report *report);
/* Names the slowest rank, in the least balanced region if there is one, and in the whole run. */
const char *rank_stats_slowest(struct arena *arena, const struct report *report);

/*
 * Tabulates a task tree that has at least one event: a heading, and then a line for each node.
 * With is_plain, the names have no ASCII branches and the cells have no color.
 */
struct columns tree_columns(const struct writer *writer, const struct task_tree *tree,
                            bool is_plain, string_list *notes);

/* One uncore event, with a line for each box and a column for each socket or die. */
struct matrix {
    /* The boxes are followed by their total and imbalance, and several places by their sum. */
    struct columns columns;
    size_t width;            /* the number of columns, including the first, which has the names */
    struct box_stats *stats; /* for each cell; zeroed unless the cell is one box at one place */
};

/* The matrix has no cells if memory ran out. */
struct matrix matrix_new(const struct writer *writer, const struct box_rows *event);
/* Writes a sweep, as a matrix for each event. */
void matrix_write(const struct writer *writer, const row_list *rows, string_list *notes);
/* Returns the footnote marks of all the rows, without duplicates. */
const char *matrix_marks(struct arena *arena, const row_list *rows, string_list *notes);
