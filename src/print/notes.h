/* Notes that lines refer to by number, and that are listed once below them. */
#pragma once

#include "print/writer.h"

/* " [N]" for a note, which is added to notes if it is new; "" for NULL. */
const char *notes_mark(struct arena *arena, string_list *notes, const char *note);
/* Those from first on, if there are any, after a blank line. */
void notes_write(const struct writer *writer, int margin, const string_list *notes, size_t first);
