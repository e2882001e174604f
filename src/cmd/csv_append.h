/* Keeps appended CSV rows true to the header that their file already has. */
#pragma once

#include "print/output.h"

/*
 * Compares the file's header with that of a report or a comparison. If it has only the first of the
 * columns, it warns and sets *columns to their number. Any other header of ours is an error.
 */
bool csv_append_check(const char *path, bool is_comparison, size_t *columns, struct error *error);
/* Cuts each record that the output has yet to send down to that many columns. */
void csv_append_trim(struct output *output, size_t columns);
