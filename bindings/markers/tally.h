/* Each thread's calls and time by region, which LIKWID_MARKER_GET returns to the program. */
#pragma once

#include <stdint.h>

struct tally {
    const char *handle; /* NULL in an unused slot */
    uint64_t started_ns, total_ns;
    unsigned calls;
    unsigned depth; /* above 1 in a recursion, which is one call */
};

/* Finds or adds the calling thread's tally, which lasts until the next call; NULL without memory.
 */
struct tally *tally_of(const char *handle);
