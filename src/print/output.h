/*
 * Where a report goes. Text is gathered in memory and delivered at once, so a regular file is
 * replaced whole or not at all, and is not touched if there is nothing to deliver. Intervals are
 * flushed as they come.
 */
#pragma once

#include "print/writer.h"

struct destination {
    const char *path; /* NULL for the descriptor; "-" for standard output */
    int fd;
    bool append;
    bool whole; /* what is flushed stays out of sight until the delivery */
};

struct output {
    struct writer writer;

    const char *name;
    const char *replaces; /* the regular file to replace or create, or NULL */
    bool append, whole;
    char *temporary; /* the file that fd writes to, and that will take its place; or NULL */
    int fd;          /* negative until a file is opened */
    bool owns_fd;
    char *text;
    size_t length;
    struct arena text_arena;
    struct stream stream;
};

/* Finds out now, before anything is measured, whether the destination can be written. */
bool output_open(struct output *output, struct arena *arena, struct destination destination,
                 struct error *error);
/* Each sends what has been written to output->page so far. A flush is added to, and a delivery
 * is replaced by the next. */
bool output_flush(struct output *output, struct error *error);
bool output_deliver(struct output *output, struct error *error);
/* Safe on a zeroed output. */
/* Removes a file that is half written. It is async-signal-safe. */
void output_abandon(const struct output *output);
void output_close(struct output *output);
