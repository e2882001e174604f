/* Keeps what is appended true to the format, and the CSV header, that its file already has. */
#pragma once

#include "format/format.h"
#include "print/output.h"

/* Fails if the file starts with ctrstat's JSON or CSV, and the format is another. */
bool append_check_format(const char *path, const struct format *format, struct error *error);

/*
 * Compares the file's header with that of a report or a comparison. If it has only the first of the
 * columns, it warns and sets *columns to their number. Any other header of ours is an error, and
 * so is one without the column for functions, if the rows will be by function.
 */
bool csv_append_check(const char *path, bool is_comparison, bool is_by_function, size_t *columns,
                      struct error *error);
/* Cuts each record that the output has yet to send down to that many columns. */
void csv_append_trim(struct output *output, size_t columns);
