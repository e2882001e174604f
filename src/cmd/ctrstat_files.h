/* Keeps the files that ctrstat writes apart from each other, and from those of the command. */
#pragma once

#include <sys/stat.h>

#include "print/output.h"
#include "run/run_request.h"

/* Whether the file is a word of the command, or a program on its PATH that a word names. */
bool command_names_file(struct arena *arena, const struct run_request *how,
                        const struct stat *file);

/* When the report at that path was written; or zero if there is none. */
struct timespec replaced_report_time(const char *path);
/* The same, at the earliest, for a rank's file that a shell's ">" has already emptied. */
struct timespec truncated_report_time(int fd);

/* The files that --command-output must leave alone. */
struct files_in_use {
    const struct run_request *requests;
    size_t request_count;
    const struct output *shown, *saved; /* saved is zeroed if it is not open */
};

/* Opens what --command-output names, and empties it if it is a file. Returns -1 on failure. */
int command_output_open(struct arena *arena, const char *name, struct files_in_use in_use,
                        struct error *error);
