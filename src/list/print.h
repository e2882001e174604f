/*
 * Rows of a few short cells and a text. In a terminal they fit its width, under a heading; anywhere
 * else each row is one whole line, and nothing comes between them but their own details.
 */
#pragma once

#include "print/writer.h"

enum { SHEET_CELLS = 4 };

struct detail {
    const char *label;
    const char *text;
};

/* Any bytes will do: they are escaped when written. */
struct sheet_row {
    const char *cells[SHEET_CELLS]; /* NULL for an empty one; a column of those is left out */
    const char *text;
    bool faint;
    ARRAY(struct detail) details;
};

struct sheet {
    const struct writer *writer;
    int width; /* or 0 for no terminal */
    ARRAY(struct sheet_row) rows;
    bool written;
};

/* Adds nothing when text is NULL or empty. */
void sheet_detail(struct sheet *sheet, struct sheet_row *row, const char *label, const char *text);
void sheet_add(struct sheet *sheet, const struct sheet_row *row);
/* Writes the rows added so far, and forgets them. heading may be NULL. */
void sheet_write(struct sheet *sheet, const char *heading);
