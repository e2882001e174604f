/*
 * The counters of a thread's or a process's regions, as ctrstat configured them. They never stop.
 *
 * The program does not know of their descriptors, and may close them and open files of its own.
 * So a descriptor is read or closed only after its id has shown that it is still the counter.
 */
#pragma once

#include "lib/region/process_counters.h"
#include "lib/region/read_skew.h"
#include "lib/region/shm_attach.h"
#include "lib/user_page.h"

struct region_counters {
    size_t paged;              /* how many counters can be read from user space: all, or 0 */
    size_t paged_by_core_type; /* the same on a hybrid CPU, where paged is 0 */
    struct perf_event_mmap_page *pages[SHM_COUNTERS + 1]; /* up to a NULL */
    size_t count;                                         /* with the clock, if there is one */
    bool has_clock;
    int fds[SHM_COUNTERS];      /* negative when not open */
    uint64_t ids[SHM_COUNTERS]; /* see sys_perf_id() */
    bool leads[SHM_COUNTERS];
    struct region_losses losses;
    struct read_skew skew;
    uint64_t clock_offset_ns;         /* the pages' clock less sys_now_ns(); 0 without pages */
    uint64_t opening_ns;              /* the CPU time of the thread that opened them */
    struct process_counters *process; /* with --regions=process, it has all the descriptors */
};

/* What a process has of the counters. A forked child has the descriptors, but not the pages. */
enum counters_held { HELD_DESCRIPTORS, HELD_ALL };

/* False for lack of memory. */
bool region_counters_open(struct region_counters *counters, const struct shm_config *config);
void region_counters_close(struct region_counters *counters, enum counters_held held);
/* Gives the time of the readings, on a clock whose zero means nothing. */
uint64_t region_counters_read(struct region_counters *counters, struct region_reading *readings);
uint64_t region_counters_clock(const struct region_counters *counters);

/* Returns false unless every event is on a counter. counters->paged must not be 0. */
static inline __attribute__((always_inline)) bool
region_counters_read_registers(const struct region_counters *counters,
                               struct region_reading *readings, struct user_time *time)
{
    /* All of a thread's counters are enabled for the same time. */
    if (!PMC_IS_READABLE || !user_page_time(counters->pages[0], pmc_timer, time))
        return false;
    const uint64_t enabled_ns = time->enabled_ns;
    struct perf_event_mmap_page *const *page = counters->pages;
    do {
        readings->enabled_ns = enabled_ns;
        if (!user_page_read(*page, pmc_read, &readings->count))
            return false;
        readings++;
    } while (*++page);
    return true;
}
