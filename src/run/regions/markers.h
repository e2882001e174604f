/* ctrstat's side of --markers, which preloads the library in bindings/markers into the command. */
#pragma once

#include "base/file_stamp.h"
#include "counter/detach_watch.h"
#include "job/job.h"
#include "run/run_request.h"

#define MARKERS_LIBRARY "libctrstat-markers"
#define RELINK_ADVICE "link it with libpapi.so or liblikwid.so, or mark it with ctr_region_begin()"

/* Whether PAPI_EVENTS is heeded, as nothing else names the events. */
bool markers_heed_papi_events(const struct event_request *what);
/* Makes PAPI_EVENTS the list of events if nothing else is named. Returns its warnings. */
string_list markers_choose_events(struct arena *arena, struct event_request *what,
                                  const string_list *variables);
/* Finds the library, and returns a path to it that LD_PRELOAD can hold; or NULL. */
const char *markers_find_library(struct arena *arena, struct error *error);
/* Returns a command's variables, and those that preload the library. */
string_list markers_variables(struct arena *arena, const string_list *variables,
                              const char *library);

/* Refuses a command whose marks are certain to be out of the library's reach. */
bool markers_check_command(const struct run_request *how, struct error *error);
/* Returns the warning for a command that entered no region, with or without --markers. */
const char *markers_explain_no_region(struct arena *arena, const struct run_request *how);

/* A file whose code some process has mapped. */
struct watched_file {
    const char *path;
    bool is_program;
    bool loads_shared_marks; /* a process that ran the program has loaded libpapi or liblikwid */
};

/* A process since its fork or its last exec. */
struct watched_process {
    uint32_t pid;
    struct watched_file *program; /* NULL until it has been mapped */
    bool is_preloaded;            /* it has mapped our library */
};

/* Notices the marks that our library does not replace. */
struct preload_watch {
    struct detach_watch *execs;
    struct timespec started;
    ARRAY(struct watched_process) processes;
    ARRAY(struct watched_file *) files;
    struct id_map files_by_path;
    const char *bare_program; /* the first to load libpapi or liblikwid without our library */
};

/* Must be called before the command starts. */
struct preload_watch preload_watch_new(struct detach_watch *execs);
void preload_watch_note(struct preload_watch *watch, const struct sideband_record *record);
/*
 * The status that applies to all the regions, after the last read of the counters. cleared lists
 * the files that earlier runs found no marks in, and gets more in the arena.
 */
struct count_status preload_watch_status(const struct preload_watch *watch, struct arena *arena,
                                         file_stamp_list *cleared);
