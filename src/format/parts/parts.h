#pragma once

#include "print/columns.h"
#include "print/writer.h"
#include "result/box_imbalance.h"
#include "result/downsample.h"
#include "result/report.h"
#include "result/task_tree.h"

/* What was counted. */
const char *summary_title(struct arena *arena, const struct report *report);
/* How long it took, on average. */
const char *summary_times(struct arena *arena, const struct report *report);
/* How the last run failed, or NULL. */
const char *summary_failure(struct arena *arena, const struct report *report);

/* The least, the greatest and the deviation of each row that has them, and of the elapsed time. */
void repeats_write(const struct writer *writer, const struct report *report);
/* Each run's elapsed time, with a bar. */
void repeats_write_runs(const struct writer *writer, const struct report *report);
/* From none to the longest, in proportion. */
const char *repeats_bar(value_t value, value_t largest);

/* With a line of headings. */
struct columns rank_stats_columns(const struct writer *writer, const struct report *report);
/* The sentence that names the slowest. */
const char *rank_stats_slowest(struct arena *arena, const struct report *report);

/* The report without its regions' rows. */
struct report regions_left_out(struct arena *arena, const struct report *report);
/* Lines refer to notes by number; each new one is added to notes. */
void regions_write(const struct writer *writer, const struct report *report, string_list *notes);

struct region_block {
    const char *region;
    const char *calls; /* how many, in words; "" where they are a column */
    struct columns columns;
};

typedef ARRAY(struct region_block) region_block_list;

region_block_list region_blocks(const struct writer *writer, const struct report *report,
                                string_list *notes);

/* Lines refer to notes by number; each new one is added to notes. */
void tree_write(const struct writer *writer, const row_list *rows, string_list *notes);
/* A heading and a line for each branch, whose name is not indented. The family has a column. */
struct columns tree_columns(const struct writer *writer, const struct task_tree *tree,
                            string_list *notes);

struct matrix_cell {
    const char *text;
    enum color color;
    const struct box_stats *box; /* where it is of one box at one place; else NULL */
};

struct matrix_column {
    ARRAY(struct matrix_cell) cells; /* a heading, the boxes, their total and their imbalance */
};

typedef ARRAY(struct matrix_column) matrix_column_list;

/* The lines' names, each place, and all places together if there are several. */
matrix_column_list matrix_columns(struct arena *arena, const struct box_rows *event);

/* Titles refer to notes by number; each new one is added to notes. */
void matrix_write(const struct writer *writer, const row_list *rows, string_list *notes);
/* The marks of all the rows' notes, each once. */
const char *matrix_marks(struct arena *arena, const row_list *rows, string_list *notes);

void sparklines_write(const struct writer *writer, const struct downsampler *downsampler,
                      uint64_t period_ns);
