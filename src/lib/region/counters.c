#include "lib/region/counters.h"

#include <errno.h>

#include "counter/counters.h"
#include "counter/open.h"
#include "counter/owner_thread.h"
#include "counter/ring_buffer.h"
#include "sys/process.h"

static void mark_missing(struct region_counters *counters, size_t counter, int cause)
{
    counters->missing |= (uint64_t)1 << counter;
    counters->cause = cause;
}

static int open_configured(const struct shm_counter *counter, int leader)
{
    union perf_attr attr = counter->attr;
    attr.fields.disabled = leader < 0;
    if (counter->is_core)
        attr.fields.config1 |= PMC_CONFIG1_REQUEST;
    const int fd = counter_open(&attr, (struct open_target){.cpu = ANY_CPU, .leader = leader});
    const int result = fd >= 0 && *counter->filter ? sys_perf_filter(fd, counter->filter) : 0;
    if (result < 0)
        sys_perf_close(fd);
    return result < 0 ? result : fd;
}

static void unmap_pages(struct region_counters *counters)
{
    for (size_t i = 0; counters->pages[i]; i++)
        ring_unmap(&counters->pages[i], 0);
    counters->paged = counters->paged_by_core_type = 0;
}

static void map_pages(struct region_counters *counters, const struct shm_config *config)
{
    for (size_t i = 0; i < counters->count - counters->has_clock; i++, counters->paged++) {
        if (config->counters[i].is_core && counters->fds[i] >= 0)
            counters->pages[i] = sys_perf_map(counters->fds[i], 0, false);
        if (!counters->pages[i]) {
            unmap_pages(counters);
            return;
        }
    }
    if (!counters->paged || !config->counters[0].on_one_core_type)
        return;
    if (hybrid_counters_are_readable()) {
        counters->paged_by_core_type = counters->paged;
        counters->paged = 0;
    } else {
        unmap_pages(counters);
    }
}

void region_counters_open(struct region_counters *counters, const struct shm_config *config)
{
    *counters = (struct region_counters){.count = config->counter_count};
    int leader = -1;
    owner_thread_start();
    for (size_t i = 0; i < counters->count; i++) {
        const struct shm_counter *counter = &config->counters[i];
        counters->has_clock = counter->is_clock;
        leader = counter->leads ? -1 : leader;
        counters->fds[i] = counter->is_clock ? -1 : open_configured(counter, leader);
        counters->leads[i] = leader < 0 && counters->fds[i] >= 0;
        leader = counters->leads[i] ? counters->fds[i] : leader;
        if (counters->fds[i] < 0 && !counter->is_clock)
            mark_missing(counters, i, -counters->fds[i]);
    }
    owner_thread_end();
    if (PMC_IS_READABLE)
        map_pages(counters, config);
    for (size_t i = 0; i < counters->count; i++)
        if (counters->leads[i])
            sys_perf_enable(counters->fds[i]);
}

void region_counters_close(struct region_counters *counters, enum counters_held held)
{
    if (held == HELD_ALL)
        unmap_pages(counters);
    for (size_t i = 0; held != HELD_NOTHING && i < counters->count; i++)
        counter_close(&counters->fds[i]);
}

static void read_group(struct region_counters *counters, size_t first,
                       struct region_reading *readings)
{
    uint64_t words[READ_HEADER + SHM_COUNTERS];
    const struct group_counts counts = group_read(counters->fds[first], words, SHM_COUNTERS);
    const uint64_t waited_ns = counts.enabled_ns - counts.running_ns;
    /* A pinned group that got no counter reads as empty. Too few values mean a reused fd. */
    int cause = counts.count ? EBADF : EBUSY;
    if (counts.count < 0)
        cause = (int)-counts.count;
    ssize_t next = 0;
    for (size_t i = first; i < counters->count && (i == first || !counters->leads[i]); i++) {
        if (counters->fds[i] < 0)
            continue;
        if (next < counts.count) {
            readings[i] =
                (struct region_reading){counts.values[next++], waited_ns, counts.enabled_ns};
            continue;
        }
        /* The descriptor is not closed, as its number may now belong to the program. */
        mark_missing(counters, i, cause);
        counters->fds[i] = -1;
    }
    counters->leads[first] = counters->fds[first] >= 0;
}

/* Only the page of an event that is on a counter has a clock that is up to date. */
static bool read_core_types(const struct region_counters *counters, struct region_reading *readings)
{
    const struct perf_event_mmap_page *clock = NULL;
    uint32_t lock = 0;
    for (size_t i = 0; !clock && i < counters->paged_by_core_type; i++) {
        lock = __atomic_load_n(&counters->pages[i]->lock, __ATOMIC_ACQUIRE);
        if (counters->pages[i]->index)
            clock = counters->pages[i];
    }
    uint64_t enabled_ns = 0;
    if (!clock || !user_page_time(clock, pmc_timer, &enabled_ns))
        return false;
    for (size_t i = 0; i < counters->paged_by_core_type; i++) {
        struct hybrid_reading reading;
        if (!hybrid_read(counters->pages[i], &reading))
            return false;
        const uint64_t waited_ns =
            reading.is_on_counter ? reading.waited_ns : enabled_ns - reading.running_ns;
        readings[i] = (struct region_reading){reading.value, waited_ns, enabled_ns};
    }
    /* The lock has changed if the thread was switched out, and perhaps moved, meanwhile. */
    return __atomic_load_n(&clock->lock, __ATOMIC_ACQUIRE) == lock;
}

void region_counters_read(struct region_counters *counters, struct region_reading *readings)
{
    const bool has_read = counters->paged
                              ? region_counters_read_registers(counters, counters->paged, readings)
                              : read_core_types(counters, readings);
    for (size_t i = 0; !has_read && i < counters->count; i++)
        if (counters->leads[i])
            read_group(counters, i, readings);
    if (counters->has_clock) {
        const uint64_t now = sys_now_ns();
        readings[counters->count - 1] = (struct region_reading){now, 0, now};
    }
}
