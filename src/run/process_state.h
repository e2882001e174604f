/* What ctrstat changes about its own process in order to measure, and undoes for the workload. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "base/error.h"

/* poll() refuses more entries than the limit on descriptors, even unused ones. */
enum { LEAST_DESCRIPTOR_LIMIT = 6 };

struct process_state {
    int signals; /* a signalfd for SIGCHLD, SIGCONT and all that would otherwise end us */
    sigset_t original_mask;
    bool ignored_sigchld;
    bool ignores_hangup;
    struct rlimit original_descriptors;
};

/*
 * Call it first of all, so that no descriptor of ours takes the place of a closed standard stream.
 */
void reserve_standard_streams(void);
bool process_state_enter(struct process_state *process_state, struct error *error);
/*
 * Makes the workload's orphans our children, so that we learn if some outlive it.
 * process_state_enter() turns this on.
 */
void process_adopt_orphans(bool adopts);
/* Turns address randomisation off for every program that we start, for the named option. */
bool process_disable_aslr(const char *option, struct error *error);
/* A shell stops its script at Ctrl-C only if the command has died of it. Process 1 can't. */
void process_end_by_sigint(void);
/* Undoes the changes in a child that is about to exec. It is safe after vfork. */
void process_state_restore(const struct process_state *process_state);
