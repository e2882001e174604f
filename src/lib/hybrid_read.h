/*
 * Reading a hybrid CPU's counters from user space. An event has a counter for each kind of core.
 * Only that of the thread's present kind is in a register; the others' counts are in their pages.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct hybrid_reading {
    bool is_on_counter;
    uint64_t value;
    uint64_t waited_ns;  /* if it is on a counter: its time enabled less its time running */
    uint64_t running_ns; /* if it is not */
};

/* Whether this CPU's counters can be read so. Call it before hybrid_read(). */
bool hybrid_counters_are_readable(void);
/* False if the count takes a system call. */
bool hybrid_read(const struct perf_event_mmap_page *page, struct hybrid_reading *reading);
