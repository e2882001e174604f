/* What we change about our own process in order to measure, and undo for the target. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "base/error.h"

struct surroundings {
    int signals; /* a signalfd for SIGCHLD and for all that would otherwise end us */
    sigset_t original_mask;
    bool ignored_sigchld;
    bool ignores_hangup;
    struct rlimit original_descriptors;
};

/* Call first of all: keeps our own descriptors from taking the place of closed standard streams. */
void surroundings_hold_streams(void);
bool surroundings_enter(struct surroundings *surroundings, struct error *error);
/* On from the entry: the target's orphans come to us, and so we learn that some outlive it. */
void surroundings_adopt_orphans(bool adopts);
/* Turns address randomisation off for every program that we start. */
bool surroundings_fix_addresses(struct error *error);
/* For a child that is about to exec; safe after vfork. */
void surroundings_restore(const struct surroundings *surroundings);
