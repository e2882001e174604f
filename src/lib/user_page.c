#include "lib/user_page.h"

#include <pthread.h>

/* How many general and fixed counters every core type of a hybrid CPU has. */
static struct counter_counts common;

static void find_common_counters(void)
{
    common = sys_intel_counters();
}

bool hybrid_counters_are_readable(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_common_counters);
    return PMC_IS_READABLE && common.general > 0;
}

/*
 * The thread may be moved to another kind of core after it has read a counter's index, and reading
 * a counter that a core lacks would end the program with SIGSEGV.
 */
static uint64_t read_if_common(uint32_t index)
{
    return pmc_is_among(index, common) ? pmc_read(index) : 0;
}

bool hybrid_read(const struct perf_event_mmap_page *page, struct hybrid_reading *reading)
{
    uint32_t lock = 0;
    bool is_read = false;
    do {
        lock = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        const uint32_t index = page->index;
        struct user_reading live = {.value = (uint64_t)page->offset};
        is_read =
            !index || (pmc_is_among(index, common) && user_page_read(page, read_if_common, &live));
        *reading = (struct hybrid_reading){.is_on_counter = index != 0,
                                           .value = live.value,
                                           .waited_ns = live.waited_ns,
                                           .running_ns = page->time_running};
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (page->lock != lock);
    return is_read;
}
