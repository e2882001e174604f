#include "lib/registry.h"

#include <errno.h>
#include <pthread.h>

#include "lib/last_error.h"
#include "lib/set.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned depth;
static __thread int cancel_state;
static ctr_set *sets;

/* A recursive mutex would not do: its owner is a thread id, which a fork changes. */
void registry_lock(void)
{
    if (depth++ > 0)
        return;
    /* A thread that was cancelled in an open() or a read() would keep the lock for good. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
}

void registry_unlock(void)
{
    if (--depth > 0)
        return;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

static void in_child(void)
{
    for (ctr_set *set = sets; set; set = set->next)
        set_disown(set);
    registry_unlock();
}

static bool hears_forks;

static void listen_for_forks(void)
{
    hears_forks = pthread_atfork(registry_lock, registry_unlock, in_child) == 0;
}

int registry_add(ctr_set *set)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, listen_for_forks);
    if (!hears_forks)
        return failure(ENOMEM, "out of memory");
    registry_lock();
    set->next = sets;
    sets = set;
    registry_unlock();
    return 0;
}

void registry_remove(const ctr_set *set)
{
    registry_lock();
    ctr_set **link = &sets;
    while (*link != set)
        link = &(*link)->next;
    *link = set->next;
    registry_unlock();
}
