/* The process's event sets, for fork handlers and signal handlers to find. */
#pragma once

#include <stdbool.h>

#include "ctrstat.h"

/* A forked child drops the counters of each set that was added. Returns 0 or -errno. */
int registry_add(ctr_set *set);
/* The caller holds registry_lock(). */
void registry_remove(const ctr_set *set);

/* Guards all that the library shares between threads, and holds off fork(). It is recursive. */
void registry_lock(void);
void registry_unlock(void);

/*
 * A handler slot lets a signal or branch handler find the running sets of its thread with no lock,
 * while other threads stop and destroy sets. Slots are reused and never freed.
 */
struct handler_slot;

/* These two need registry_lock(). This gives a closed slot, or NULL for lack of memory. */
struct handler_slot *handler_slot_acquire(ctr_set *set);
/* The slot must be closed, or NULL. */
void handler_slot_release(struct handler_slot *slot);

/* Lets that thread's handlers visit the slot. thread comes from this_thread(). */
void handler_slot_open(struct handler_slot *slot, const void *thread);
/* Waits for any visit by another thread. Returns the thread that the slot was open to. */
const void *handler_slot_close(struct handler_slot *slot);
/* In a forked child, where no other thread will end its visit. */
void handler_slot_disown(struct handler_slot *slot);
bool handler_slot_is_mine(const struct handler_slot *slot);

/* Visits each set whose slot is open to this thread. It is async-signal-safe. */
void handler_slots_visit(void (*visit)(ctr_set *set, void *context), void *context);
