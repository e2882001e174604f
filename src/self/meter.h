/* One thread's counters for regions, as ctrstat ordered them. They run for the thread's life. */
#pragma once

#include "self/arch/pmc.h"
#include "self/notice.h"
#include "self/user_page.h"

/* One counter at one moment. */
struct mark {
    uint64_t value, waited_ns, enabled_ns;
};

struct meter {
    size_t paged; /* how many counters can be read from user space: all, or 0 */
    struct perf_event_mmap_page *pages[BOARD_COUNTERS + 1]; /* up to a NULL */
    size_t count;                                           /* with the clock, if there is one */
    bool has_clock;
    int fds[BOARD_COUNTERS]; /* negative when not open */
    bool leads[BOARD_COUNTERS];
    uint64_t missing; /* a bit for each that could not be opened or read */
    int cause;        /* the errno behind that */
};

void meter_open(struct meter *meter, const struct board_orders *orders);
/* A forked child has the descriptors, but not the pages. */
void meter_close(struct meter *meter, bool has_pages);
void meter_read(struct meter *meter, struct mark *marks);

/* Fills the first meter->paged marks, of which there is at least one, if they are on counters. */
static inline __attribute__((always_inline)) bool meter_read_registers(const struct meter *meter,
                                                                       struct mark *marks)
{
    /* All of a thread's counters are enabled for the same time. */
    uint64_t enabled_ns = 0;
    if (!PMC_IS_READABLE || !user_page_time(meter->pages[0], pmc_timer, &enabled_ns))
        return false;
    struct perf_event_mmap_page *const *page = meter->pages;
    do {
        struct user_reading reading;
        if (!user_page_read(*page, pmc_read, &reading))
            return false;
        *marks++ = (struct mark){reading.value, reading.waited_ns, enabled_ns};
    } while (*++page);
    return true;
}
