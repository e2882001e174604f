/*
 * Follows the log of one image as Valgrind writes it, in order to look at each object as soon as it
 * is loaded. By the end of the run, the command may have deleted or replaced the file.
 */
#pragma once

#include "run/valgrind/functions.h"
#include "run/valgrind/toggle_scan.h"

/* Zeroed, it is at the start of the log. */
struct load_watch {
    int watch;                /* the log's inotify watch while one is set, or 0 or -1 */
    off_t position;           /* of the first line that has not been read */
    const char *toggle_doubt; /* why CALLGRIND_TOGGLE_COLLECT may have lost counts, or NULL */
};

/* What all the watches of a run share. */
struct load_watchers {
    int inotify;
    struct toggle_scan toggles;
    struct sim_functions *functions; /* or NULL */
};

/* Reads the new lines. The inotify descriptor then gets IN_IGNORED when there are more. */
void load_watch_update(struct load_watch *watch, struct load_watchers *shared, const char *log,
                       pid_t pid);
/* Reads the last lines of an image that has ended. */
void load_watch_finish(struct load_watch *watch, struct load_watchers *shared, const char *log,
                       pid_t pid);
