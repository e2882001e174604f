/*
 * How a handler finds the running sets of the thread that it interrupted, with no lock, while other
 * threads stop and destroy sets. Posts are reused and never freed.
 */
#pragma once

#include <stdbool.h>

#include "ctrstat.h"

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
