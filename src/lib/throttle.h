/*
 * Notices when the kernel pauses a counter that interrupts too often. Its time running goes on
 * meanwhile, so the only trace is a record in the counter's ring.
 */
#pragma once

#include <stdatomic.h>

#include "base/count.h"
#include "plan/plan.h"
#include "sys/perf.h"

/* Zeroed, it watches nothing. */
struct throttle {
    struct perf_event_mmap_page *ring;
    int owner;              /* the descriptor that the ring is mapped from */
    _Atomic uint64_t state; /* how far the ring has been read, and in its low bits what was found */
};

/* A watchpoint, or a software event that goes up by one at a time, is never paused. */
bool throttle_applies(const struct group_member *member);

/* Watches fd, a sampling counter, and its leader. Several may be watched. Returns 0 or -errno. */
int throttle_watch(struct throttle *throttle, int fd, int leader);
void throttle_close(struct throttle *throttle);

/*
 * Reads the new records, which must happen before the kernel has gone round the ring, and gives
 * what they mean for the group's counts. It is async-signal-safe, and for any thread.
 */
struct count_status throttle_check(struct throttle *throttle);
/* Forgets past throttling, when the counts are reset. No throttle_check() may be under way. */
void throttle_forget(struct throttle *throttle, bool is_running);
