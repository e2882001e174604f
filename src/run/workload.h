/* The launched command: starting it without ptrace, and reaping it and its orphans. */
#pragma once

#include "result/report.h"
#include "run/process_state.h"
#include "run/tree_survey.h"

struct workload {
    struct arena *arena;
    const struct process_state *process_state;
    char *const *argv;
    /* These may be set after workload_new(). */
    string_list variables;      /* NAME=VALUE words, on top of our own environment */
    char *const *environment;   /* the whole of it, if the variables are not enough; or NULL */
    int input;                  /* to become its standard input, or -1 */
    int output;                 /* to become its standard output and error, or -1 */
    bool measures_rss;          /* see run/peak_rss.h. It must then be held */
    bool waits_for_all;         /* it has ended only once its last descendant has */
    struct tree_survey *survey; /* is shown each of its processes that we reap; or NULL */

    const char *file; /* what to execute: argv[0], or where its own PATH has it */
    pid_t pid;        /* 0 before it exists, and once it is reaped */
    bool has_orphans; /* with waits_for_all: it is reaped, and some descendant is not */
    bool held;        /* it waits for workload_start() before its exec */
    int gate;
    pid_t launcher; /* with measures_rss: it shares the held process's memory until the exec; else 0
                     */
    int exec_error; /* the errno of a failed exec */
    id_list older_children; /* our children from before it, as after "daemon & exec ctrstat" */
    rlim_t lineage; /* the mark that its descendants inherit, or 0 if every orphan is its own */
    struct exit_status exit_status;
    uint64_t user_ns, system_ns;
    uint64_t page_faults, task_switches;
    uint64_t max_rss, launcher_rss; /* in bytes */
};

struct workload workload_new(struct arena *arena, const struct process_state *process_state,
                             char *const *argv);

/*
 * Forks the process and holds it before its exec, for counters that must be opened on its pid.
 * Without this call, workload_start() uses vfork, and the workload inherits counters from us.
 */
bool workload_hold(struct workload *workload, struct error *error);
/* Returns once the exec has succeeded or failed. */
bool workload_start(struct workload *workload, struct error *error);
/* Fails with the message for an exec of name that gave that errno. */
bool workload_explain(const char *name, int cause, struct error *error);
/* Reaps whatever has ended, without waiting. */
void workload_reap(struct workload *workload);
static inline bool workload_is_awaited(const struct workload *workload)
{
    return workload->pid || workload->has_orphans;
}

/* Lists those of our children that are the workload or its orphans. */
id_list workload_roots(const struct workload *workload, struct arena *arena);
/* Once the workload has ended: the name of a descendant that still runs, or NULL. */
const char *workload_survivor(const struct workload *workload);
/* Ends a workload that is still held. */
void workload_close(struct workload *workload);
