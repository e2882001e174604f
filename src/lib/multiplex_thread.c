#include "lib/multiplex_thread.h"

#include <signal.h>
#include <string.h>

#include "lib/last_error.h"
#include "sys/process.h"

int thread_create_without_signals(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    const int cause = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return cause;
}

static void *run_slices(void *context)
{
    struct multiplex_thread *thread = context;
    pthread_mutex_lock(&thread->lock);
    while (!thread->ends) {
        const uint64_t due = sys_now_ns() + thread->slice_ns;
        const struct timespec deadline = {(time_t)(due / NS_PER_SECOND),
                                          (long)(due % NS_PER_SECOND)};
        /* Starting or stopping the set wakes this thread, but must not postpone the deadline. */
        while (!thread->ends && pthread_cond_clockwait(&thread->changed, &thread->lock,
                                                       CLOCK_MONOTONIC, &deadline) == 0)
            ;
        while (!thread->ends && !thread->multiplexer)
            pthread_cond_wait(&thread->changed, &thread->lock);
        if (thread->multiplexer)
            multiplexer_next_slice(thread->multiplexer);
    }
    pthread_mutex_unlock(&thread->lock);
    return NULL;
}

int multiplex_thread_create(struct multiplex_thread *thread, uint64_t slice_ns)
{
    if (thread->exists)
        return 0;
    *thread = (struct multiplex_thread){.lock = PTHREAD_MUTEX_INITIALIZER,
                                        .changed = PTHREAD_COND_INITIALIZER,
                                        .slice_ns = slice_ns};
    const int cause = thread_create_without_signals(&thread->thread, run_slices, thread);
    thread->exists = cause == 0;
    return cause ? failure(cause, "cannot start a thread to multiplex: %s", strerror(cause)) : 0;
}

void multiplex_thread_destroy(struct multiplex_thread *thread)
{
    if (!thread->exists)
        return;
    multiplex_thread_lock(thread);
    thread->ends = true;
    multiplex_thread_set_multiplexer(thread, NULL);
    multiplex_thread_unlock(thread);
    pthread_join(thread->thread, NULL);
    thread->exists = false;
}

void multiplex_thread_lock(struct multiplex_thread *thread)
{
    if (thread->exists)
        pthread_mutex_lock(&thread->lock);
}

void multiplex_thread_unlock(struct multiplex_thread *thread)
{
    if (thread->exists)
        pthread_mutex_unlock(&thread->lock);
}

void multiplex_thread_set_multiplexer(struct multiplex_thread *thread,
                                      struct multiplexer *multiplexer)
{
    if (!thread->exists)
        return;
    thread->multiplexer = multiplexer;
    pthread_cond_signal(&thread->changed);
}
