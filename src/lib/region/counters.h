/* One thread's counters for regions, as ctrstat configured them. They run for the thread's life. */
#pragma once

#include "lib/region/shm_attach.h"
#include "lib/user_page.h"

/* One counter at one moment. */
struct region_reading {
    uint64_t value, waited_ns, enabled_ns;
};

struct region_counters {
    size_t paged;              /* how many counters can be read from user space: all, or 0 */
    size_t paged_by_core_type; /* the same on a hybrid CPU, where paged is 0 */
    struct perf_event_mmap_page *pages[SHM_COUNTERS + 1]; /* up to a NULL */
    size_t count;                                         /* with the clock, if there is one */
    bool has_clock;
    int fds[SHM_COUNTERS]; /* negative when not open */
    bool leads[SHM_COUNTERS];
    uint64_t missing; /* a bit for each that could not be opened or read */
    int cause;        /* the errno of the last such failure */
};

/* What a process has of the counters. A forked child has the descriptors, but not the pages. */
enum counters_held { HELD_NOTHING, HELD_DESCRIPTORS, HELD_ALL };

void region_counters_open(struct region_counters *counters, const struct shm_config *config);
void region_counters_close(struct region_counters *counters, enum counters_held held);
void region_counters_read(struct region_counters *counters, struct region_reading *readings);

/* Returns false unless every event is on a counter. count is counters->paged, and not 0. */
static inline __attribute__((always_inline)) bool
region_counters_read_registers(const struct region_counters *counters, size_t count,
                               struct region_reading *readings)
{
    /* All of a thread's counters are enabled for the same time. */
    uint64_t enabled_ns = 0;
    if (!PMC_IS_READABLE || !user_page_time(counters->pages[0], pmc_timer, &enabled_ns))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct user_reading reading;
        if (!user_page_read(counters->pages[i], pmc_read, &reading))
            return false;
        readings[i] = (struct region_reading){reading.value, reading.waited_ns, enabled_ns};
    }
    return true;
}
