/* Fits the tables and sentences of a comparison to the width of a terminal. */
#pragma once

#include "print/columns.h"

/* A name that leaves no room for its figures gets a line of its own, with them below it. */
void diff_write_columns(const struct writer *writer, const struct columns *columns);
/* Escapes the text, and puts spaces into each word that is wider than room, so that it wraps. */
const char *diff_break_words(struct arena *arena, const char *text, int room);
