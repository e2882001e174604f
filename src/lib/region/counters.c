#include "lib/region/counters.h"

#include <errno.h>

#include "counter/counters.h"
#include "counter/open.h"
#include "counter/owner_thread.h"
#include "counter/ring_buffer.h"
#include "lib/region/descriptors.h"
#include "sys/process.h"

static int open_configured(const struct shm_counter *counter, int leader, uint64_t *id)
{
    union perf_attr attr = counter->attr;
    attr.fields.disabled = leader < 0;
    if (counter->is_core)
        attr.fields.config1 |= PMC_CONFIG1_REQUEST;
    const int fd = counter_open(&attr, (struct open_target){.cpu = ANY_CPU, .leader = leader});
    if (fd < 0)
        return fd;
    int result = sys_perf_id(fd, id);
    if (result == 0 && *counter->filter)
        result = sys_perf_filter(fd, counter->filter);
    if (result == 0)
        return descriptor_move_aside(fd);
    sys_perf_close(fd);
    return result;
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
    if (!counters->paged || !config->counters[0].core_type)
        return;
    if (hybrid_counters_are_readable()) {
        counters->paged_by_core_type = counters->paged;
        counters->paged = 0;
    } else {
        unmap_pages(counters);
    }
}

static void open_on_thread(struct region_counters *counters, const struct shm_config *config)
{
    int leader = -1;
    counters->losses.is_open_to_prctl = !owner_thread_start();
    for (size_t i = 0; i < counters->count; i++) {
        const struct shm_counter *counter = &config->counters[i];
        leader = counter->leads ? -1 : leader;
        counters->fds[i] =
            counter->is_clock ? -1 : open_configured(counter, leader, &counters->ids[i]);
        counters->leads[i] = leader < 0 && counters->fds[i] >= 0;
        leader = counters->leads[i] ? counters->fds[i] : leader;
        if (counters->fds[i] < 0 && !counter->is_clock)
            region_losses_add(&counters->losses, i, -counters->fds[i]);
    }
    counters->opening_ns = owner_thread_cpu_time();
    owner_thread_end();
    if (PMC_IS_READABLE)
        map_pages(counters, config);
    for (size_t i = 0; i < counters->count; i++)
        if (counters->leads[i])
            sys_perf_enable(counters->fds[i]);
    if (counters->pages[0])
        counters->clock_offset_ns = region_counters_clock(counters) - sys_now_ns();
}

static void close_if_ours(struct region_counters *counters, size_t index)
{
    if (counters->fds[index] < 0)
        return;
    if (sys_perf_has_id(counters->fds[index], counters->ids[index]))
        sys_perf_close(counters->fds[index]);
    descriptor_note_closed();
    counters->fds[index] = -1;
}

void region_counters_close(struct region_counters *counters, enum counters_held held)
{
    if (counters->process) {
        process_counters_free(counters->process);
        return;
    }
    if (held == HELD_ALL)
        unmap_pages(counters);
    for (size_t i = 0; i < counters->count; i++)
        close_if_ours(counters, i);
}

static void read_group(struct region_counters *counters, size_t first,
                       struct region_reading *readings)
{
    size_t end = first + 1;
    ssize_t members = 1;
    for (; end < counters->count && !counters->leads[end]; end++)
        members += counters->fds[end] >= 0;
    uint64_t words[READ_HEADER + SHM_COUNTERS];
    const struct group_counts counts = sys_perf_has_id(counters->fds[first], counters->ids[first])
                                           ? group_read(counters->fds[first], words, SHM_COUNTERS)
                                           : (struct group_counts){.count = -EBADF};
    const uint64_t waited_ns = counts.enabled_ns - counts.running_ns;
    /* A pinned group that got no counter reads as empty, and a closed member leaves its group. */
    int cause = counts.count ? EBADF : EBUSY;
    if (counts.count < 0)
        cause = (int)-counts.count;
    for (size_t i = first, next = 0; i < end; i++) {
        if (counters->fds[i] < 0)
            continue;
        if (counts.count == members) {
            readings[i] = (struct region_reading){
                {.value = counts.values[next++], .waited_ns = waited_ns}, counts.enabled_ns};
            continue;
        }
        region_losses_add(&counters->losses, i, cause);
        close_if_ours(counters, i);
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
    struct user_time time;
    if (!clock || !user_page_time(clock, pmc_timer, &time))
        return false;
    const uint64_t enabled_ns = time.enabled_ns;
    for (size_t i = 0; i < counters->paged_by_core_type; i++) {
        struct hybrid_reading reading;
        if (!hybrid_read(counters->pages[i], &reading))
            return false;
        const uint64_t waited_ns =
            reading.is_on_counter ? reading.waited_ns : enabled_ns - reading.running_ns;
        readings[i] =
            (struct region_reading){{.value = reading.value, .waited_ns = waited_ns}, enabled_ns};
    }
    /* The lock has changed if the thread was switched out, and perhaps moved, meanwhile. */
    return __atomic_load_n(&clock->lock, __ATOMIC_ACQUIRE) == lock;
}

/* The fast paths get the pages' clock at no cost, so the other paths must keep to that one. */
uint64_t region_counters_clock(const struct region_counters *counters)
{
    struct user_time time;
    if (PMC_IS_READABLE && counters->pages[0] &&
        user_page_time(counters->pages[0], pmc_timer, &time))
        return time.clock_ns;
    return sys_now_ns() + counters->clock_offset_ns;
}

static void read_thread(struct region_counters *counters, struct region_reading *readings)
{
    struct user_time time;
    const bool has_read = counters->paged
                              ? region_counters_read_registers(counters, readings, &time)
                              : read_core_types(counters, readings);
    for (size_t i = 0; !has_read && i < counters->count; i++)
        if (counters->leads[i])
            read_group(counters, i, readings);
}

static void read_once(struct region_counters *counters, struct region_reading *readings)
{
    if (counters->process)
        process_counters_read(counters->process, readings, &counters->losses);
    else
        read_thread(counters, readings);
}

/* The skew is taken from the closest of several pairs of reads, as any one may be held up. */
static void measure_skew(struct region_counters *counters, const struct shm_config *config)
{
    enum { READS = 4 };
    struct region_reading readings[2][SHM_COUNTERS] = {0};
    counters->skew = read_skew_new(config);
    read_once(counters, readings[0]);
    for (size_t i = 1; i < READS; i++) {
        read_once(counters, readings[i % 2]);
        read_skew_learn(&counters->skew, readings[(i - 1) % 2], readings[i % 2]);
    }
}

bool region_counters_open(struct region_counters *counters, const struct shm_config *config)
{
    const size_t count = config->counter_count;
    *counters = (struct region_counters){
        .count = count, .has_clock = count && config->counters[count - 1].is_clock};
    if (config->is_of_process) {
        counters->losses.is_open_to_prctl = !owner_thread_start();
        counters->process = process_counters_new(config, count - counters->has_clock);
        owner_thread_end();
        if (!counters->process)
            return false;
    } else {
        open_on_thread(counters, config);
    }
    if (config->fits_hybrid_cpu)
        measure_skew(counters, config);
    return true;
}

uint64_t region_counters_read(struct region_counters *counters, struct region_reading *readings)
{
    read_once(counters, readings);
    if (counters->skew.config && !counters->losses.missing) {
        const uint64_t doubt_ns = read_skew_doubt(&counters->skew, readings);
        if (doubt_ns)
            read_once(counters, readings);
        read_skew_remove(&counters->skew, readings, doubt_ns);
    }
    const uint64_t now = region_counters_clock(counters);
    if (counters->has_clock)
        readings[counters->count - 1] = (struct region_reading){{.value = now}, now};
    return now;
}
