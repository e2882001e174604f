/* Reads a thread's own counter from user space, through the event's mapped perf_event_mmap_page. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/arch/pmc.h"

/* What user_page_count_since() needs of an earlier reading. Zeroed, it matches no page. */
struct user_mark {
    uint64_t at_top; /* the register's bits, moved to the top of the word */
    uint32_t lock; /* the kernel raises it at each change to the page, the first as it is mapped */
};

struct user_reading {
    uint64_t value;
    uint64_t waited_ns; /* time enabled less time running; constant while on a counter */
    struct user_mark mark;
};

/*
 * False when the event is not on a counter that we may read. The kernel writes the page only while
 * this thread is interrupted, so the compiler's order is all the ordering that it needs.
 */
static inline __attribute__((always_inline)) bool
user_page_read(const struct perf_event_mmap_page *page, uint64_t (*read_register)(uint32_t index),
               struct user_reading *reading)
{
    uint32_t lock = 0;
    do {
        lock = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        const uint32_t index = *(const volatile uint32_t *)&page->index;
        if (__builtin_expect(!index || index & PMC_NOT_A_COUNT, 0))
            return false;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        if (__builtin_expect(!page->cap_user_rdpmc, 0))
            return false;
        const uint64_t spare_bits = -(uint64_t)page->pmc_width;
        const uint64_t at_top = read_register(index) << (spare_bits & 63);
        reading->value = (uint64_t)page->offset + (uint64_t)((int64_t)at_top >> (spare_bits & 63));
        reading->waited_ns = page->time_enabled - page->time_running;
        reading->mark.at_top = at_top;
        reading->mark.lock = lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (__builtin_expect(page->lock != lock, 0));
    return true;
}

/*
 * Gives the count since a reading, unless the kernel has changed the page meanwhile. It does that
 * whenever the event leaves its counter, so the event has counted all the time.
 */
static inline __attribute__((always_inline)) bool
user_page_count_since(const struct perf_event_mmap_page *page, const struct user_mark *mark,
                      uint64_t *count)
{
    const uint32_t lock = mark->lock;
    const uint32_t index = page->index;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__builtin_expect(page->lock != lock, 0))
        return false;
    const uint64_t now = pmc_read(index);
    const uint32_t spare_bits = -(uint32_t)page->pmc_width;
    *count = ((now << (spare_bits & 63)) - mark->at_top) >> (spare_bits & 63);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return __builtin_expect(page->lock == lock, 1);
}

static inline __attribute__((always_inline)) uint64_t
user_page_ticks_to_ns(const struct perf_event_mmap_page *page, uint64_t ticks)
{
    return (uint64_t)((unsigned __int128)ticks * page->time_mult >> (page->time_shift & 63));
}

/* The time since the timer had that value. */
static inline __attribute__((always_inline)) uint64_t
user_page_time_since(const struct perf_event_mmap_page *page, uint64_t earlier)
{
    uint64_t ticks = pmc_timer() - earlier;
    if (PMC_TIMER_CAN_WRAP && page->cap_user_time_short)
        ticks &= page->time_mask;
    return user_page_ticks_to_ns(page, ticks);
}

struct user_time {
    uint64_t ticks;      /* the timer's own value */
    uint64_t enabled_ns; /* right only while the event is on a counter */
    uint64_t clock_ns;   /* the scheduler's clock, which also runs while the thread sleeps */
};

/* False unless the kernel shares its clock. */
static inline __attribute__((always_inline)) bool
user_page_time(const struct perf_event_mmap_page *page, uint64_t (*read_timer)(void),
               struct user_time *time)
{
    uint32_t lock = 0;
    do {
        lock = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        if (__builtin_expect(!page->cap_user_time, 0))
            return false;
        uint64_t ticks = time->ticks = read_timer();
        if (PMC_TIMER_CAN_WRAP && page->cap_user_time_short)
            ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
        const uint64_t timer_ns = user_page_ticks_to_ns(page, ticks);
        time->enabled_ns = page->time_enabled + page->time_offset + timer_ns;
        time->clock_ns = page->time_zero + timer_ns;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (__builtin_expect(page->lock != lock, 0));
    return true;
}

struct hybrid_reading {
    bool is_on_counter;
    uint64_t value;
    uint64_t waited_ns;  /* if on a counter: time enabled less time running */
    uint64_t running_ns; /* if not on a counter */
};

/*
 * On a hybrid CPU an event has a counter for each core type. Only that of the current core is in a
 * register; the others' counts are in their pages. This tells whether hybrid_read() works on this
 * CPU, and must be called first.
 */
bool hybrid_counters_are_readable(void);
/* Returns false if reading the count needs a system call. */
bool hybrid_read(const struct perf_event_mmap_page *page, struct hybrid_reading *reading);
