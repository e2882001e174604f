#include "lib/throttle.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "counter/ring_buffer.h"

/* Records are multiples of 8 bytes, which leaves a position's low bits free for these. */
enum { IS_PAUSED = 1, WAS_PAUSED = 2, WAS_OVERRUN = 4, FINDINGS = 7 };

/* Each interrupt leaves a record of 8 bytes, so this has room for 4,096 that get no answer. */
static size_t ring_bytes(void)
{
    return MAX((size_t)32 << 10, (size_t)getpagesize());
}

bool throttle_applies(const struct group_member *member)
{
    return member->encoding.type == PERF_TYPE_SOFTWARE
               ? evsel_is_cpu_time(member->evsel)
               : member->encoding.type != PERF_TYPE_BREAKPOINT;
}

int throttle_watch(struct throttle *throttle, int fd, int leader)
{
    if (!throttle->ring) {
        throttle->state = 0;
        throttle->owner = fd;
        throttle->ring = sys_perf_map(fd, ring_bytes(), false);
    }
    if (!throttle->ring)
        return -errno;
    const int result = fd == throttle->owner ? 0 : sys_perf_share_ring(fd, throttle->owner);
    /* From Linux 6.16 the whole group is paused, and the record is its leader's. */
    return result < 0 || leader == fd ? result : sys_perf_share_ring(leader, throttle->owner);
}

void throttle_close(struct throttle *throttle)
{
    ring_unmap(&throttle->ring, ring_bytes());
}

/* Reads the records from the position in state up to the head, and returns the new state. */
static uint64_t read_on(const struct perf_event_mmap_page *ring, uint64_t state)
{
    const uint64_t start = state & ~(uint64_t)FINDINGS;
    struct ring_reader reader = ring_read_from(ring, start);
    uint64_t found = state & FINDINGS;
    struct perf_event_header header;
    while (reader.end - start < ring->data_size && ring_next(&reader, &header, sizeof header)) {
        if (header.type == PERF_RECORD_THROTTLE)
            found |= IS_PAUSED | WAS_PAUSED;
        if (header.type == PERF_RECORD_UNTHROTTLE)
            found &= ~(uint64_t)IS_PAUSED;
    }
    const bool is_overrun = ring_head(ring) - start >= ring->data_size;
    return reader.end | (is_overrun ? (state & FINDINGS) | WAS_OVERRUN : found);
}

struct count_status throttle_check(struct throttle *throttle)
{
    uint64_t state = throttle->state;
    uint64_t next = 0;
    while (throttle->ring) {
        next = read_on(throttle->ring, state);
        if (atomic_compare_exchange_weak(&throttle->state, &state, next))
            break;
    }
    if (next & WAS_PAUSED)
        return status_new(STATUS_PARTIAL,
                          "the kernel paused its counter, as there were more interrupts than "
                          "kernel.perf_event_max_sample_rate allows; use a longer period");
    if (next & WAS_OVERRUN)
        return status_new(STATUS_PARTIAL,
                          "the kernel may have paused its counter unnoticed, as thousands of "
                          "interrupts came while their signal was held up");
    return (struct count_status){0};
}

void throttle_forget(struct throttle *throttle, bool is_running)
{
    if (!throttle->ring)
        return;
    const uint64_t state = read_on(throttle->ring, throttle->state);
    throttle->state = (state & ~(uint64_t)FINDINGS) |
                      (is_running && state & IS_PAUSED ? IS_PAUSED | WAS_PAUSED : 0);
}
