/* Reading CSV as people type it and as spreadsheets save it. */
#pragma once

#include "base/arena.h"

struct csv_reader {
    struct arena *arena;
    const char *at; /* the text that is still to be read */

    size_t line;   /* the line on which the last record began, from 1 */
    bool unclosed; /* the last record ended inside quotes */
    size_t lines_passed;
};

/*
 * Reads the next record's fields, trimmed and unquoted, and drops the empty ones. Returns false at
 * the end of the text. Blank lines and '#' comments are skipped. The first comma, semicolon or tab
 * of a record is its separator.
 */
bool csv_read_record(struct csv_reader *reader, string_list *fields);
