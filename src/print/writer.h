/* The stream that every format writes to, with helpers to color, pad and wrap text. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"

enum { LINE_WIDTH = 80 };

enum grouping { GROUPING_ON_TERMINAL, GROUPING_ON, GROUPING_OFF };

/* The user's choices of how a report looks. */
struct style {
    bool summary;          /* follow intervals with their total */
    bool lists_runs;       /* list the repeated runs, each with its elapsed time */
    bool shows_operands;   /* formats for people list the counts behind a top-down tree */
    size_t most_functions; /* that formats for people list; 0 for each format's usual number */

    /* For perf's formats. */
    const char *separator;
    bool names_summary; /* -x writes "summary" in the time column of the total */
    bool is_dated;      /* a comment with the date comes first */
    bool metric_only;
    bool hides_zeros;
    enum grouping grouping; /* of thousands */
};

/* What a format remembers from one interval to the next. */
struct stream {
    uint64_t intervals;      /* written so far */
    bool has_marked_partial; /* -x has written its comment for the intervals that follow */
    struct arena arena;
    void *state; /* private to the format, and allocated in the arena above */
};

struct writer {
    FILE *file;
    struct arena *arena; /* for temporary strings; if it runs out, the write fails */
    struct style style;
    struct stream *stream;
    bool terminal;
    bool colour;
    bool is_rewritten; /* the output is a file that can be replaced at each interval */
    bool continues;    /* the output is appended to a file that may already have text */
    /* Says what a built-in node of a top-down tree means, or gives NULL. It may itself be NULL. */
    const char *(*describe_node)(struct arena *arena, const char *name);
};

enum color { COLOR_PLAIN, COLOR_STRONG, COLOR_FAINT, COLOR_CAUTION };

void writer_printf(const struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Pads already escaped text to width columns. A negative width aligns it left, as in printf. */
void writer_cell(const struct writer *writer, enum color color, int width, const char *text);
/*
 * Escapes text, wraps it at spaces and ends the line. The cursor must be at column indent. A word
 * that is longer than a line is broken, after punctuation if it has some.
 */
void writer_wrap(const struct writer *writer, int indent, int width, const char *text);
/* Returns the format's state, zeroed at first. If it returns NULL, the write fails later. */
void *writer_state(const struct writer *writer, size_t size);

/* Adds note to notes if it is new, and returns its mark, " [N]". Returns "" for NULL. */
const char *notes_mark(struct arena *arena, string_list *notes, const char *note);
/* Writes a blank line and the notes from index first on, if there are any. */
void notes_write(const struct writer *writer, int margin, const string_list *notes, size_t first);
