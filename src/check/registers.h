/* Whether this process can read counters from user space, and if not, why. */
#pragma once

#include "ctrstat.h"
#include "machine/machine.h"

struct registers {
    ctr_set *key;         /* stopped, or NULL. x86 allows rdpmc for as long as it exists */
    const char *obstacle; /* NULL when they can be read */
    bool has_remedy;      /* the obstacle says what to do */
};

/* The caller destroys the key. */
struct registers registers_try(struct machine *machine);
