/* One thread's regions: those that it has entered, and what their calls add up to. */
#pragma once

#include "lib/region/counters.h"

enum { RECENT_REGIONS = 64 };

struct region {
    const char *literal; /* its name, at an address whose text can't change */
    size_t depth;        /* how many times it is open. Only the outermost is measured */
    uint64_t state;      /* a copy of the record's state, which the program could overwrite */
    struct shm_record *record;
    struct shm_column *current, *idle;
    struct region *next; /* in its bucket */
    uint64_t hash;
    char name[REGION_NAME_SIZE];
    struct region_reading start[];
};

struct region_thread {
    struct region_counters counters;
    const size_t *is_ours; /* from fork_mark(), as is plain */
    const size_t *plain;   /* the number of columns, if all are readable in user space; else 0 */
    struct region **top;   /* points into stack, whose first element is a sentinel */
    struct region *recent[RECENT_REGIONS]; /* by the address of the name */
    struct region *stack[1 + REGION_DEPTH];
    size_t excess; /* recursive calls of the top region that did not fit on the stack */
    struct region_reading now[SHM_COUNTERS], before[SHM_COUNTERS];

    const struct shm_client *client;
    struct arena arena;
    struct region **buckets;
    size_t bucket_count, region_count;
    struct reading *readings; /* of one call, for the formulas */
    struct row *rows;
};

/* Also starts the calling thread's counters. Gives NULL for lack of memory. */
struct region_thread *region_thread_new(const struct shm_client *client);
void region_thread_free(struct region_thread *thread, enum counters_held held);

/* Gives NULL when there is no room. The cost of adding is left out of the open regions. */
struct region *region_thread_find_or_add(struct region_thread *thread, const char *name);
/* Adds the call that ended at thread->now to the region's totals. */
void region_thread_add_call(struct region_thread *thread, struct region *region);

static inline void region_thread_publish(struct region *region)
{
    __atomic_store_n(&region->record->state, ++region->state, __ATOMIC_RELEASE);
}

/* Makes the idle columns the current ones. */
static inline void region_thread_commit(struct region *region)
{
    struct shm_column *filled = region->idle;
    region->idle = region->current;
    region->current = filled;
    region_thread_publish(region);
}

/*
 * The fast path that ends a call; count is *thread->plain. Returns false if a counter can't be read
 * from user space, or was multiplexed during the call.
 */
static inline __attribute__((always_inline)) bool
region_thread_end_plain(struct region_thread *thread, struct region *region, size_t count)
{
    struct region_reading *now = thread->now;
    if (!region_counters_read_registers(&thread->counters, count, now))
        return false;
    const struct shm_column *from = region->current;
    struct shm_column *to = region->idle;
    const struct region_reading *start = region->start;
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = now[i].value - start[i].value;
        if (__builtin_expect(now[i].waited_ns != start[i].waited_ns, 0))
            return false;
        to[i] = (struct shm_column){
            from[i].value + value, from[i].enabled_ns + (now[i].enabled_ns - start[i].enabled_ns),
            from[i].waited_ns, running_stats_add(from[i].per_call, (double)value)};
    }
    region_thread_commit(region);
    return true;
}
