#include "lib/multiplex_thread.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "lib/last_error.h"
#include "sys/process.h"

static void *turn(void *context)
{
    struct rotor *rotor = context;
    pthread_mutex_lock(&rotor->lock);
    while (!rotor->ends) {
        const uint64_t due = sys_now_ns() + rotor->slice_ns;
        const struct timespec deadline = {(time_t)(due / NS_PER_SECOND),
                                          (long)(due % NS_PER_SECOND)};
        /* A set that is started and stopped often must not put off its turns for ever. */
        while (!rotor->ends && pthread_cond_clockwait(&rotor->changed, &rotor->lock,
                                                      CLOCK_MONOTONIC, &deadline) == 0)
            ;
        while (!rotor->ends && !rotor->rotation)
            pthread_cond_wait(&rotor->changed, &rotor->lock);
        if (rotor->rotation)
            rotation_turn(rotor->rotation);
    }
    pthread_mutex_unlock(&rotor->lock);
    return NULL;
}

int rotor_create(struct rotor *rotor, uint64_t slice_ns)
{
    if (rotor->exists)
        return 0;
    *rotor = (struct rotor){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .slice_ns = slice_ns};
    /* The program's signals are for its own threads. */
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    const int cause = pthread_create(&rotor->thread, NULL, turn, rotor);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    rotor->exists = cause == 0;
    return cause ? failure(cause, "cannot start a thread to multiplex: %s", strerror(cause)) : 0;
}

void rotor_destroy(struct rotor *rotor)
{
    if (!rotor->exists)
        return;
    rotor_lock(rotor);
    rotor->ends = true;
    rotor_drive(rotor, NULL);
    rotor_unlock(rotor);
    pthread_join(rotor->thread, NULL);
    rotor->exists = false;
}

void rotor_lock(struct rotor *rotor)
{
    if (rotor->exists)
        pthread_mutex_lock(&rotor->lock);
}

void rotor_unlock(struct rotor *rotor)
{
    if (rotor->exists)
        pthread_mutex_unlock(&rotor->lock);
}

void rotor_drive(struct rotor *rotor, struct rotation *rotation)
{
    if (!rotor->exists)
        return;
    rotor->rotation = rotation;
    pthread_cond_signal(&rotor->changed);
}
