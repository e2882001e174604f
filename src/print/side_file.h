/*
 * A file that is named after a report's, such as run.json.partial. It never takes a name that is in
 * use: the next one is run.json.partial.2. A call that fails leaves errno set.
 */
#pragma once

#include "base/arena.h"

struct side_file {
    int fd;         /* open to read and write, or -1 */
    char *name;     /* NULL if it has none */
    bool is_beside; /* it was made in the report's directory */
};

#define NO_SIDE_FILE ((struct side_file){.fd = -1})

/* Creates the file beside path, with the permissions of model, or a new file's if that is NULL. */
bool side_file_create(struct side_file *side, const char *path, const char *suffix,
                      const char *model);
/* Creates a private file in $TMPDIR or, failing that, one in memory that has no name. */
bool side_file_create_elsewhere(struct side_file *side, const char *path, const char *suffix);
/* Gives the file at path a second name, and opens nothing. */
bool side_file_link(struct side_file *side, const char *path, const char *suffix);
/* These preserve errno. The first leaves the file on the disk. */
void side_file_close(struct side_file *side);
void side_file_remove(struct side_file *side);

/* Returns the part of path up to its last slash, or "./". */
const char *directory_of(struct arena *arena, const char *path);
/* Tells whether path still leads to the open file. */
bool is_file_at(int fd, const char *path);
