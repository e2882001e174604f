#include "lib/handler_slot.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lib/arch/thread.h"
#include "lib/registry.h"

struct handler_slot {
    struct handler_slot *next;
    ctr_set *set;                 /* NULL while it is free */
    _Atomic(const void *) thread; /* NULL while it is closed */
    atomic_int visits;            /* under way */
};

static _Atomic(struct handler_slot *) posts;

struct handler_slot *handler_slot_acquire(ctr_set *set)
{
    registry_lock();
    struct handler_slot *handler_slot = posts;
    while (handler_slot && handler_slot->set)
        handler_slot = handler_slot->next;
    if (!handler_slot && (handler_slot = calloc(1, sizeof *handler_slot))) {
        handler_slot->next = posts;
        posts = handler_slot;
    }
    if (handler_slot)
        handler_slot->set = set;
    registry_unlock();
    return handler_slot;
}

void handler_slot_release(struct handler_slot *handler_slot)
{
    registry_lock();
    if (handler_slot)
        handler_slot->set = NULL;
    registry_unlock();
}

void handler_slot_open(struct handler_slot *handler_slot, const void *thread)
{
    handler_slot->thread = thread;
}

const void *handler_slot_close(struct handler_slot *handler_slot)
{
    const void *thread = atomic_exchange(&handler_slot->thread, NULL);
    while (thread != this_thread() && handler_slot->visits > 0)
        sched_yield();
    return thread;
}

void handler_slot_disown(struct handler_slot *handler_slot)
{
    handler_slot->thread = NULL;
    handler_slot->visits = 0;
}

bool handler_slot_is_mine(const struct handler_slot *handler_slot)
{
    return handler_slot->thread == this_thread();
}

void handler_slots_visit(void (*visit)(ctr_set *set, void *context), void *context)
{
    for (struct handler_slot *handler_slot = posts; handler_slot;
         handler_slot = handler_slot->next) {
        if (!handler_slot_is_mine(handler_slot))
            continue;
        handler_slot->visits++;
        if (handler_slot_is_mine(handler_slot))
            visit(handler_slot->set, context);
        handler_slot->visits--;
    }
}
