/* What we change about our own process in order to measure, and undo for the target. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "base/error.h"

struct process_state {
    int signals; /* a signalfd for SIGCHLD and for all that would otherwise end us */
    sigset_t original_mask;
    bool ignored_sigchld;
    bool ignores_hangup;
    struct rlimit original_descriptors;
};

/* Call first of all: keeps our own descriptors from taking the place of closed standard streams. */
void reserve_standard_streams(void);
bool process_state_enter(struct process_state *process_state, struct error *error);
/* On from the entry: the target's orphans come to us, and so we learn that some outlive it. */
void process_adopt_orphans(bool adopts);
/* Turns address randomisation off for every program that we start. */
bool process_disable_aslr(struct error *error);
/* For a child that is about to exec; safe after vfork. */
void process_state_restore(const struct process_state *process_state);
