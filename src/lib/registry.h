/* The sets that exist, so that a forked child can let go of its parent's counters. */
#pragma once

#include "ctrstat.h"

#include <stdbool.h>

/* Returns 0 or -errno. */
int registry_add(ctr_set *set);
void registry_remove(const ctr_set *set);

/* For all that the library shares between threads. No fork happens while it is held. It nests. */
void registry_lock(void);
void registry_unlock(void);

struct handler_slot;

/* Gives a closed post for the set, or NULL for lack of memory. */
struct handler_slot *handler_slot_acquire(ctr_set *set);
/* post must be closed, or NULL. */
void handler_slot_release(struct handler_slot *handler_slot);

/* thread is as this_thread() gives it. */
void handler_slot_open(struct handler_slot *handler_slot, const void *thread);
/* Waits for a visit that another thread is making. Returns the thread that it was open to. */
const void *handler_slot_close(struct handler_slot *handler_slot);
/* In a forked child, where no other thread will end its visit. */
void handler_slot_disown(struct handler_slot *handler_slot);
bool handler_slot_is_mine(const struct handler_slot *handler_slot);

/* Visits each set whose post is open to this thread. It is async-signal-safe. */
void handler_slots_visit(void (*visit)(ctr_set *set, void *context), void *context);
