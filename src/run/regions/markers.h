/* ctrstat's side of --markers, which preloads the library in bindings/markers into the command. */
#pragma once

#include "counter/detach_watch.h"
#include "job/job.h"
#include "run/run_request.h"

#define MARKERS_LIBRARY "libctrstat-markers"

/* Makes PAPI_EVENTS the list of events if nothing else is named. Returns its warnings. */
string_list markers_choose_events(struct arena *arena, struct event_request *what);
/* Finds the library, and returns a path to it that LD_PRELOAD can hold; or NULL. */
const char *markers_find_library(struct arena *arena, struct error *error);
/* Returns our own environment with the library preloaded, or NULL without memory. */
char *const *markers_environment(struct arena *arena, const char *library);

/* Refuses a command whose marks are certain to be out of the library's reach. */
bool markers_check_command(const char *command, struct error *error);
/* Returns the warning for a command that entered no region, with or without --markers. */
const char *markers_explain_no_region(struct arena *arena, const struct run_request *how);

/* Notices a process that loads libpapi or liblikwid, and has lost LD_PRELOAD. */
struct preload_watch {
    struct detach_watch *execs;
    ARRAY(struct loading_task) bare; /* the processes that have not mapped our library since exec */
    char program[COMM_SIZE];         /* the first of them to map one of the others, or "" */
};

/* Call it before the watch of execs is opened. It must not be moved until that is closed. */
void preload_watch_start(struct preload_watch *watch, struct detach_watch *execs);
/* The status that applies to all the regions, after the last read of the counters. */
struct count_status preload_watch_status(const struct preload_watch *watch, struct arena *arena);
