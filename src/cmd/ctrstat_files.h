/* Keeps the files that ctrstat writes apart from each other, and from those of the command. */
#pragma once

#include <sys/stat.h>

#include "job/job.h"
#include "print/output.h"
#include "run/run_request.h"

/*
 * Where the path is the file of our standard output or error, gives that descriptor in its place.
 * A report that replaced the file would cost the command's output.
 */
struct destination destination_sharing_stream(struct destination destination);

/* When the report at that path was written; or zero if there is none. */
struct timespec replaced_report_time(const char *path);
/* The same, at the earliest, for a rank's file that a shell's ">" has already emptied. */
struct timespec truncated_report_time(int fd);

/* The files that a report and --command-output must leave alone. */
struct files_in_use {
    const struct run_request *requests;
    size_t request_count;
    const struct event_request *what;
    const struct output *shown, *saved; /* saved is zeroed if it is not open */
};

/* Fails if the report of -o or --save would destroy one of those files, or the other report. */
bool report_files_check(struct arena *arena, struct files_in_use in_use, bool is_quiet,
                        struct error *error);

/* Fails if a command that is run again names a pipe, as <(...) gives, which one run would empty. */
bool command_pipes_check(struct files_in_use in_use, struct error *error);

/* Opens what --command-output names, and empties it if it is a file. Returns -1 on failure. */
int command_output_open(struct arena *arena, const char *name, struct files_in_use in_use,
                        struct error *error);
