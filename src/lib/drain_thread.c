#include "lib/drain_thread.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/multiplex_thread.h"

static void *drain_until_told(void *context)
{
    struct drain_thread *thread = context;
    struct pollfd fds[] = {{.fd = thread->ends, .events = POLLIN},
                           {.fd = detach_watch_fd(thread->watch), .events = POLLIN}};
    sem_post(&thread->started);
    /* A program that closes our descriptors must not make this thread spin. */
    while (!fds[0].revents && !(fds[1].revents & ~POLLIN)) {
        if (poll(fds, LENGTH(fds), -1) <= 0 || fds[1].revents != POLLIN)
            continue;
        pthread_mutex_lock(&thread->lock);
        detach_watch_drain(thread->watch);
        pthread_mutex_unlock(&thread->lock);
    }
    return NULL;
}

void drain_thread_create(struct drain_thread *thread, struct detach_watch *watch)
{
    const int ends = detach_watch_fd(watch) >= 0 ? eventfd(0, EFD_CLOEXEC) : -1;
    if (ends < 0)
        return;
    *thread =
        (struct drain_thread){.watch = watch, .lock = PTHREAD_MUTEX_INITIALIZER, .ends = ends};
    sem_init(&thread->started, 0, 0);
    if (thread_create_without_signals(&thread->thread, drain_until_told, thread) != 0) {
        drain_thread_disown(thread);
        return;
    }
    /* A set of the whole process would otherwise count the thread's start. */
    while (sem_wait(&thread->started) != 0)
        continue;
}

void drain_thread_destroy(struct drain_thread *thread)
{
    if (!thread->watch)
        return;
    eventfd_write(thread->ends, 1);
    pthread_join(thread->thread, NULL);
    drain_thread_disown(thread);
}

void drain_thread_disown(struct drain_thread *thread)
{
    if (thread->watch)
        close(thread->ends);
    thread->watch = NULL;
}

/* A caller that was cancelled in a read would leave the lock held. */
void drain_thread_lock(struct drain_thread *thread)
{
    if (!thread->watch)
        return;
    pthread_mutex_lock(&thread->lock);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread->cancel_state);
}

void drain_thread_unlock(struct drain_thread *thread)
{
    if (!thread->watch)
        return;
    const int cancel_state = thread->cancel_state;
    pthread_mutex_unlock(&thread->lock);
    pthread_setcancelstate(cancel_state, NULL);
}
