#include "lib/registry.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lib/arch/thread.h"
#include "lib/last_error.h"
#include "lib/set.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned lock_depth;
static __thread int cancel_state;
static ctr_set *sets;

/*
 * The nesting is counted here, as a recursive mutex is owned by a thread id, which fork() changes.
 */
void registry_lock(void)
{
    if (lock_depth++ > 0)
        return;
    /* A thread that was cancelled in an open() or a read() would keep the lock for good. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
}

void registry_unlock(void)
{
    if (--lock_depth > 0)
        return;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

static void disown_sets_in_child(void)
{
    for (ctr_set *set = sets; set; set = set->next)
        set_disown(set);
    registry_unlock();
}

static bool has_fork_handlers;

static void add_fork_handlers(void)
{
    has_fork_handlers = pthread_atfork(registry_lock, registry_unlock, disown_sets_in_child) == 0;
}

int registry_add(ctr_set *set)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_fork_handlers);
    if (!has_fork_handlers)
        return failure_memory();
    registry_lock();
    set->next = sets;
    sets = set;
    registry_unlock();
    return 0;
}

void registry_remove(const ctr_set *set)
{
    ctr_set **link = &sets;
    while (*link != set)
        link = &(*link)->next;
    *link = set->next;
}

struct handler_slot {
    struct handler_slot *next;
    ctr_set *set;                 /* NULL while the slot is free */
    _Atomic(const void *) thread; /* whose handlers may visit; NULL while the slot is closed */
    atomic_int visits;            /* how many handlers are using the set at this moment */
};

static _Atomic(struct handler_slot *) handler_slots;

struct handler_slot *handler_slot_acquire(ctr_set *set)
{
    struct handler_slot *slot = handler_slots;
    while (slot && slot->set)
        slot = slot->next;
    if (!slot && (slot = calloc(1, sizeof *slot))) {
        slot->next = handler_slots;
        handler_slots = slot;
    }
    if (slot)
        slot->set = set;
    return slot;
}

void handler_slot_release(struct handler_slot *slot)
{
    if (slot)
        slot->set = NULL;
}

void handler_slot_open(struct handler_slot *slot, const void *thread)
{
    slot->thread = thread;
}

const void *handler_slot_close(struct handler_slot *slot)
{
    const void *thread = atomic_exchange(&slot->thread, NULL);
    while (thread != this_thread() && slot->visits > 0)
        sched_yield();
    return thread;
}

void handler_slot_disown(struct handler_slot *slot)
{
    slot->thread = NULL;
    slot->visits = 0;
}

bool handler_slot_is_mine(const struct handler_slot *slot)
{
    return slot->thread == this_thread();
}

void handler_slots_visit(void (*visit)(ctr_set *set, void *context), void *context)
{
    for (struct handler_slot *slot = handler_slots; slot; slot = slot->next) {
        if (!handler_slot_is_mine(slot))
            continue;
        slot->visits++;
        if (handler_slot_is_mine(slot))
            visit(slot->set, context);
        slot->visits--;
    }
}
