/* What a read of the regions' counters gives, whether they are a thread's or a process's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/user_page.h"

/* One counter at one moment. */
struct region_reading {
    struct user_reading count; /* its mark is zero unless it was read from a register */
    uint64_t enabled_ns;
};

struct region_losses {
    uint64_t missing;      /* a bit for each counter that could not be opened or read */
    int cause;             /* the errno of the last such failure */
    bool may_miss_threads; /* the process kept starting threads while its counters were opened */
    bool is_open_to_prctl; /* the program can stop the counters; see counter/owner_thread.h */
};

static inline void region_losses_add(struct region_losses *losses, size_t counter, int cause)
{
    losses->missing |= (uint64_t)1 << counter;
    losses->cause = cause;
}
