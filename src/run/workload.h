/* The launched command: starting it without ptrace, and reaping it and its orphans. */
#pragma once

#include "counter/exec_detach.h"
#include "result/report.h"
#include "run/process_state.h"

/* Set the first five and leave the rest zero. */
struct target {
    struct arena *arena;
    const struct surroundings *surroundings;
    char *const *argv;
    int input;          /* to become its standard input, or -1 */
    bool waits_for_all; /* its end is that of its last descendant */

    char *const *environment; /* may be set too; NULL for our own */

    pid_t pid;        /* 0 before it exists, and once it is reaped */
    bool has_orphans; /* with waits_for_all: it is reaped, and some descendant is not */
    bool held;        /* it waits at the gate for target_start() */
    int gate;
    int exec_error; /* the errno of a failed exec */
    struct witness witness;
    string_list strangers; /* children that we had before it, as from "daemon & exec ctrstat" */
    struct ending ending;
    uint64_t user_ns, system_ns;
};

/*
 * Creates the process and holds it before its exec, for counters that must be opened on its pid.
 * Without this, target_start() takes the faster way and the target inherits counters from us.
 */
bool target_hold(struct target *target, struct error *error);
/* Returns once the exec has succeeded or failed. */
bool target_start(struct target *target, struct error *error);
/* Fails with the message for an exec of name that gave that errno. */
bool target_explain(const char *name, int cause, struct error *error);
/* Reaps whatever has ended, without waiting. */
void target_reap(struct target *target);
static inline bool target_is_awaited(const struct target *target)
{
    return target->pid || target->has_orphans;
}

/* After the target has ended: the name of a descendant that still runs, or NULL. */
const char *target_survivor(const struct target *target);
/* Ends a target that is still held, and releases the rest. */
void target_close(struct target *target);
