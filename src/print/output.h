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
    bool whole; /* flushes go to a temporary file, which appears only on delivery */
};

struct output {
    struct writer writer;

    const char *name;
    const char *replaces; /* the regular file to replace or create, or NULL */
    bool append, whole;
    char *temporary; /* the file that fd writes to, to be renamed to replaces; or NULL */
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
/*
 * Both send the text that output->writer has received so far. In a regular file, later text follows
 * a flush, but replaces a delivery.
 */
bool output_flush(struct output *output, struct error *error);
bool output_deliver(struct output *output, struct error *error);
/* Removes a file that is half written. It is async-signal-safe. */
void output_abandon(const struct output *output);
/* It is safe to close a zeroed output. */
void output_close(struct output *output);
