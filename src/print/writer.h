/* What every format writes to, and the few ways of laying out text that they share. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"

enum { LINE_WIDTH = 80 };

enum grouping { GROUPING_ON_TERMINAL, GROUPING_ON, GROUPING_OFF };

/* The user's choices of how a report looks. */
struct style {
    bool summary;    /* follow intervals with their total */
    bool lists_runs; /* with each one's elapsed time */

    /* For perf's formats. */
    const char *separator;
    bool names_summary; /* -x has the word in the place of a time */
    bool is_dated;      /* a comment with the date comes first */
    bool metric_only;
    enum grouping grouping; /* of thousands */
};

/* What a format remembers from one interval to the next. */
struct stream {
    uint64_t intervals; /* written so far */
    struct arena arena;
    void *state; /* the format's own, in that arena */
};

struct writer {
    FILE *file;
    struct arena *arena; /* for text in the making; a failure there is a failure to write */
    struct style style;
    struct stream *stream;
    bool terminal;
    bool colour;
    bool is_rewritten; /* it is a file that is watched, and can be replaced at each interval */
    bool continues;    /* it is appended to a file that already has text */
};

enum color { COLOR_PLAIN, COLOR_STRONG, COLOR_FAINT, COLOR_CAUTION };

void writer_printf(const struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Escaped text in a field of that many columns; a negative width aligns it left, as in printf. */
void writer_cell(const struct writer *writer, enum color color, int width, const char *text);
/* Any text, broken at spaces. The cursor is at column indent, and ends on a new line. */
void writer_wrap(const struct writer *writer, int indent, int width, const char *text);
/* The format's state for this stream, zeroed at first; NULL fails the page. */
void *writer_state(const struct writer *writer, size_t size);
