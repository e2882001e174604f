/* A timer thread that moves a set to its next time slice. Signals would interrupt the program. */
#pragma once

#include <pthread.h>

#include "counter/multiplex.h"

/* Zeroed, it has no thread, and locking it costs nothing. */
struct multiplex_thread {
    bool exists;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t slice_ns;
    struct multiplexer *multiplexer; /* NULL while the set is stopped */
    bool ends;
};

/* As pthread_create(), for a thread of the library. The program's signals are for its own. */
int thread_create_without_signals(pthread_t *thread, void *(*function)(void *), void *argument);

/* Call before the counters are opened, or the thread would inherit them. Returns 0 or -errno. */
int multiplex_thread_create(struct multiplex_thread *thread, uint64_t slice_ns);
void multiplex_thread_destroy(struct multiplex_thread *thread);

/* No slice ends between these two calls. */
void multiplex_thread_lock(struct multiplex_thread *thread);
void multiplex_thread_unlock(struct multiplex_thread *thread);
/* Sets the multiplexer to drive from now on, or NULL. Call it with the lock held. */
void multiplex_thread_set_multiplexer(struct multiplex_thread *thread,
                                      struct multiplexer *multiplexer);
