/* A sweep for people: for each event, a line for each box and a column for each socket or die. */
#pragma once

#include "print/writer.h"
#include "result/box_imbalance.h"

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
