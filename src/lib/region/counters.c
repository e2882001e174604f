#include "lib/region/counters.h"

#include <errno.h>

#include "counter/counters.h"
#include "counter/open.h"
#include "lib/hybrid_read.h"
#include "sys/process.h"

static void lose(struct meter *meter, size_t counter, int cause)
{
    meter->missing |= (uint64_t)1 << counter;
    meter->cause = cause;
}

static int open_posted(const struct board_counter *counter, int leader)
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

static void unmap_pages(struct meter *meter)
{
    for (size_t i = 0; meter->pages[i]; i++) {
        sys_perf_unmap(meter->pages[i], 0);
        meter->pages[i] = NULL;
    }
    meter->paged = meter->paged_by_core_type = 0;
}

static void map_pages(struct meter *meter, const struct board_orders *orders)
{
    for (size_t i = 0; i < meter->count - meter->has_clock; i++, meter->paged++) {
        if (orders->counters[i].is_core && meter->fds[i] >= 0)
            meter->pages[i] = sys_perf_map(meter->fds[i], 0, false);
        if (!meter->pages[i]) {
            unmap_pages(meter);
            return;
        }
    }
    if (!meter->paged || !orders->counters[0].on_one_core_type)
        return;
    if (core_types_are_readable()) {
        meter->paged_by_core_type = meter->paged;
        meter->paged = 0;
    } else {
        unmap_pages(meter);
    }
}

void meter_open(struct meter *meter, const struct board_orders *orders)
{
    *meter = (struct meter){.count = orders->counter_count};
    int leader = -1;
    for (size_t i = 0; i < meter->count; i++) {
        const struct board_counter *counter = &orders->counters[i];
        meter->has_clock = counter->is_clock;
        leader = counter->leads ? -1 : leader;
        meter->fds[i] = counter->is_clock ? -1 : open_posted(counter, leader);
        meter->leads[i] = leader < 0 && meter->fds[i] >= 0;
        leader = meter->leads[i] ? meter->fds[i] : leader;
        if (meter->fds[i] < 0 && !counter->is_clock)
            lose(meter, i, -meter->fds[i]);
    }
    if (PMC_IS_READABLE)
        map_pages(meter, orders);
    for (size_t i = 0; i < meter->count; i++)
        if (meter->leads[i])
            sys_perf_enable(meter->fds[i]);
}

void meter_close(struct meter *meter, bool has_pages)
{
    if (has_pages)
        unmap_pages(meter);
    for (size_t i = 0; i < meter->count; i++)
        if (meter->fds[i] >= 0)
            sys_perf_close(meter->fds[i]);
}

static void read_group(struct meter *meter, size_t first, struct mark *marks)
{
    uint64_t words[READ_HEADER + BOARD_COUNTERS];
    const ssize_t length = sys_perf_read(meter->fds[first], words, LENGTH(words));
    const bool is_whole = length > READ_HEADER && words[0] == (uint64_t)length - READ_HEADER;
    ssize_t next = READ_HEADER;
    for (size_t i = first; i < meter->count && (i == first || !meter->leads[i]); i++) {
        if (meter->fds[i] < 0)
            continue;
        if (is_whole && next < length) {
            marks[i] = (struct mark){words[next++], words[1] - words[2], words[1]};
            continue;
        }
        /* A pinned group that found no counter reads as nothing. The number may be ours no more. */
        lose(meter, i, length < 0 ? (int)-length : length ? EBADF : EBUSY);
        meter->fds[i] = -1;
    }
    meter->leads[first] = meter->fds[first] >= 0;
}

/* Only the page of an event that is on a counter has a clock that is up to date. */
static bool read_core_types(const struct meter *meter, struct mark *marks)
{
    const struct perf_event_mmap_page *clock = NULL;
    uint32_t lock = 0;
    for (size_t i = 0; !clock && i < meter->paged_by_core_type; i++) {
        lock = __atomic_load_n(&meter->pages[i]->lock, __ATOMIC_ACQUIRE);
        if (meter->pages[i]->index)
            clock = meter->pages[i];
    }
    uint64_t enabled_ns = 0;
    if (!clock || !user_page_time(clock, pmc_timer, &enabled_ns))
        return false;
    for (size_t i = 0; i < meter->paged_by_core_type; i++) {
        struct core_type_reading reading;
        if (!core_type_read(meter->pages[i], &reading))
            return false;
        const uint64_t waited_ns =
            reading.is_on_counter ? reading.waited_ns : enabled_ns - reading.running_ns;
        marks[i] = (struct mark){reading.value, waited_ns, enabled_ns};
    }
    /* The lock has changed if the thread was switched out, and perhaps moved, meanwhile. */
    return __atomic_load_n(&clock->lock, __ATOMIC_ACQUIRE) == lock;
}

static bool read_in_user_space(const struct meter *meter, struct mark *marks)
{
    if (meter->paged)
        return meter_read_registers(meter, meter->paged, marks);
    return meter->paged_by_core_type && read_core_types(meter, marks);
}

void meter_read(struct meter *meter, struct mark *marks)
{
    if (!read_in_user_space(meter, marks))
        for (size_t i = 0; i < meter->count; i++)
            if (meter->leads[i])
                read_group(meter, i, marks);
    if (meter->has_clock) {
        const uint64_t now = sys_now_ns();
        marks[meter->count - 1] = (struct mark){now, 0, now};
    }
}
