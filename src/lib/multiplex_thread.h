/* A thread that turns a set's rotation. Signals would interrupt the program; this does not. */
#pragma once

#include <pthread.h>

#include "counter/multiplex.h"

/* Zeroed, it has no thread, and locking it costs nothing. */
struct rotor {
    bool exists;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t slice_ns;
    struct rotation *rotation; /* NULL while the set is stopped */
    bool ends;
};

/* Call before the counters are opened, or the thread would inherit them. Returns 0 or -errno. */
int rotor_create(struct rotor *rotor, uint64_t slice_ns);
void rotor_destroy(struct rotor *rotor);

/* No turn happens between these. */
void rotor_lock(struct rotor *rotor);
void rotor_unlock(struct rotor *rotor);
/* With the lock held: what to turn from now on, or NULL. */
void rotor_drive(struct rotor *rotor, struct rotation *rotation);
