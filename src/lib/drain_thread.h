/* A thread that empties the rings of a set's detach watch, as the library has no poll loop. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "counter/detach_watch.h"

/* Zeroed, it has no thread, and locking it costs nothing. */
struct drain_thread {
    struct detach_watch *watch; /* NULL while there is no thread */
    pthread_t thread;
    pthread_mutex_t lock;
    int cancel_state; /* of the program's thread that holds the lock */
    sem_t started;
    int ends; /* an eventfd that tells the thread to end */
};

/* If no thread can be had, the rings are drained only at reads, and the watch sees any overflow. */
void drain_thread_create(struct drain_thread *thread, struct detach_watch *watch);
void drain_thread_destroy(struct drain_thread *thread);
/* For a forked child, which does not have the thread. */
void drain_thread_disown(struct drain_thread *thread);

/* The thread leaves the watch alone between these two calls. */
void drain_thread_lock(struct drain_thread *thread);
void drain_thread_unlock(struct drain_thread *thread);
