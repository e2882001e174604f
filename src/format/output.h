/*
 * Where a report goes. Text is gathered in memory and delivered at once, so a regular file is
 * replaced whole or not at all, and is not touched if there is nothing to deliver.
 */
#pragma once

#include "format/page.h"

struct destination {
    const char *path; /* NULL for the descriptor; "-" for standard output */
    int fd;
    bool append;
};

struct output {
    struct page page;

    const char *name;
    const char *replaces; /* the regular file to replace or create, or NULL */
    bool append;
    int fd; /* negative until a file is opened */
    bool owns_fd;
    char *text;
    size_t length;
    struct arena text_arena;
};

/* Finds out now, before anything is measured, whether the destination can be written. */
bool output_open(struct output *output, struct arena *arena, struct destination destination,
                 struct error *error);
/* Sends what has been written to output->page so far. */
bool output_deliver(struct output *output, struct error *error);
/* Safe on a zeroed output. */
void output_close(struct output *output);
