/*
 * Where a report goes. Text is gathered in memory and delivered at once, so a regular file is
 * replaced whole or not at all, and is not touched if there is nothing to deliver. Intervals are
 * flushed as they come.
 */
#pragma once

#include "print/report_file.h"
#include "print/writer.h"

struct destination {
    const char *path; /* NULL for the descriptor; "-" for standard output */
    int fd;
    bool append;
    bool whole;      /* flushes go to FILE.partial, and show in the file only on delivery */
    bool has_header; /* the first line is left out when appending to a file that has text */
    /* Flushes come from a measurement, so they never wait for a reader, and outlive a failure. */
    bool is_measuring;
};

struct output {
    struct writer writer;

    const char *name;
    struct report_file file; /* its path is NULL unless the text goes to a regular file by name */
    int fd;                  /* where the text goes otherwise */
    bool owns_fd;
    struct spool *spool; /* the queue for fd, or NULL if it is written directly */
    bool is_measuring;
    bool keeps_partial; /* FILE.partial holds intervals that cannot be had again */
    char *text;
    size_t length;
    struct arena text_arena;
    struct stream stream;
};

/* Finds out now, before anything is measured, whether the destination can be written. */
bool output_open(struct output *output, struct arena *arena, struct destination destination,
                 struct error *error);
/*
 * These send the text that output->writer has received so far. Later text follows a flush. It
 * replaces a rewrite, which needs writer.is_rewritten. A delivery is the end of the report.
 */
bool output_flush(struct output *output, struct error *error);
bool output_rewrite(struct output *output, struct error *error);
bool output_deliver(struct output *output, struct error *error);
/* Removes a file that is half written. It is async-signal-safe. */
void output_abandon(const struct output *output);
/* It is safe to close a zeroed output. */
void output_close(struct output *output);
