/* Footnotes: lines refer to them by number, and each is written once, below the lines. */
#pragma once

#include "print/writer.h"

/* Adds note to notes if it is new, and returns its mark, " [N]". Returns "" for NULL. */
const char *notes_mark(struct arena *arena, string_list *notes, const char *note);
/* Writes a blank line and the notes from index first on, if there are any. */
void notes_write(const struct writer *writer, int margin, const string_list *notes, size_t first);
