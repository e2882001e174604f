/* Lines of separated fields, as people type them and as spreadsheets save them. */
#pragma once

#include "base/arena.h"

/* Set arena and at, and leave the rest zero. */
struct csv_reader {
    struct arena *arena;
    const char *at;

    size_t line;   /* where the last record began, from 1 */
    bool unclosed; /* it ended inside quotes */
    size_t lines_passed;
};

/*
 * The next record's fields, trimmed and unquoted, without the empty ones; false at the end. Blank
 * lines and '#' comments are passed over. A record's first comma, semicolon or tab is its
 * separator.
 */
bool csv_read_record(struct csv_reader *records, string_list *fields);
