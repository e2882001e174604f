/* Lines of cells, aligned in columns. */
#pragma once

#include "print/writer.h"

struct cell {
    const char *text; /* any text, or NULL for none */
    enum color color;
};

/* Set alignment and leave the rest zero. */
struct columns {
    const char *alignment; /* a letter for each column: l or r */
    ARRAY(struct cell) cells;
};

/* That many in all: names on the left, and then figures. */
struct columns columns_of_figures(const struct writer *writer, size_t count);
/* Adds the next cell; a line ends when it has one for each column. */
void columns_add(const struct writer *writer, struct columns *columns, enum color color,
                 const char *text);
/* A column with no text takes no room. */
void columns_write(const struct writer *writer, const struct columns *columns);
/* Those that don't fit on the page go on in a block below, behind the first again. */
void columns_write_folded(const struct writer *writer, const struct columns *columns);
