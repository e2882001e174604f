/* How to run a measurement: what to launch or attach to, for how long, and how many times. */
#pragma once

#include "result/report.h"

#define UNTIL_ORDERED UINT64_MAX
#define ENDLESS UINT64_MAX

/* Whose work a region counts. */
enum region_scope { REGIONS_OFF, REGIONS_OF_THREAD, REGIONS_OF_PROCESS };

struct run_request {
    char *const *command;         /* NULL for none */
    string_list recorded_command; /* the command as the report is to show it */
    string_list environment;      /* NAME=VALUE words for the command alone, each name once */
    string_list recorded_environment;
    int output;            /* the descriptor for its standard output and error, or 0 to keep ours */
    index_list pids, tids; /* to attach to */
    bool wait_all;
    enum region_scope regions;
    bool regions_by_thread;      /* each region also gets a row for each of its threads */
    bool markers;                /* PAPI's and LIKWID's marks are regions too */
    const char *markers_library; /* then, what to preload */
    bool strict;
    uint64_t slice_ms; /* for user-space multiplexing */

    uint64_t timeout_ms;     /* 0 for none */
    uint64_t interval_ms;    /* 0 for none */
    uint64_t interval_count; /* 0 for no limit */
    uint64_t delay_ms;       /* before counting begins, or UNTIL_ORDERED */
    const char *control;     /* as control_open() takes it, or NULL */

    uint64_t repeats; /* 0 for one run with no statistics, or ENDLESS */
    uint64_t warmups;
    const char *pre, *post; /* shell commands, or NULL */
    bool syncs;
    bool ignores_failure;        /* a command that fails does not end the series */
    struct timespec replaced_at; /* when the file that the report replaces was written; or zero */
    label_list labels;
    label_list parameters; /* the values of -L, in the order typed and with no secret masked */
};

static inline bool run_attaches(const struct run_request *how)
{
    return how->pids.count || how->tids.count;
}

static inline bool run_is_repeated(const struct run_request *how)
{
    return how->repeats || how->warmups;
}

/* Whether nothing but a signal would end the count. */
static inline bool run_awaits_signal(const struct run_request *how)
{
    return !how->command && !run_attaches(how) && !how->timeout_ms && !how->interval_count;
}
