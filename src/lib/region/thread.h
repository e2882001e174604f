/*
 * One thread's regions: the call paths that it has entered, and what their calls add up to. With
 * --regions=process there is one of these for all threads, which take turns at it.
 */
#pragma once

#include "lib/region/counters.h"
#include "lib/region/cpu_usage.h"

enum { RECENT_REGIONS = 64 };

/* A region inside one parent. A name that is entered in several parents has one of these in each.
 */
struct region {
    const char *literal;   /* its name, at an address whose text can't change */
    struct region *parent; /* the sentinel at the top level */
    size_t depth;          /* how many times it is open. Only the outermost is measured */
    uint64_t state;        /* a copy of the record's state, which the program could overwrite */
    struct shm_record *record;
    struct shm_column *current, *idle;
    struct user_time began; /* of the open call. The slow paths set only its clock_ns */
    uint32_t record_index;
    struct region *next; /* in its bucket */
    uint64_t hash;
    char name[REGION_NAME_SIZE];
    struct region_reading start[];
};

struct region_thread {
    struct region_counters counters;
    const bool *is_ours;   /* from fork_mark(), as is plain */
    const bool *plain;     /* whether every column is a counter that is readable in user space */
    struct region **top;   /* points into stack, whose first element is a sentinel */
    struct region *parent; /* of the next region. It is not on top after a recursive call */
    struct region *recent[RECENT_REGIONS]; /* by the addresses of the name and the parent */
    struct region *stack[1 + REGION_DEPTH];
    size_t excess; /* recursive calls of the top region that did not fit on the stack */
    bool is_flat;  /* two regions have overlapped, so none is the parent of another any more */
    struct region_reading now[SHM_COUNTERS], before[SHM_COUNTERS];
    uint64_t before_ns;

    const struct shm_client *client;
    struct shm_identity identity; /* without a region's name and parent */
    struct thread_usage *usage;
    struct arena arena;
    struct region **buckets;
    size_t bucket_count, region_count;
    struct reading *readings; /* of one call, for the formulas */
    struct row *rows;
};

/* Also starts the counters. Gives NULL for lack of memory. */
struct region_thread *region_thread_new(const struct shm_client *client);
void region_thread_free(struct region_thread *thread, enum counters_held held);

/* Whether each of the region's columns has a call in its figures. */
bool region_thread_has_figures(const struct region_thread *thread, const struct region *region);
/* Gives the region of that name inside thread->parent, or NULL. */
struct region *region_thread_find(const struct region_thread *thread, const char *name);
/* Adds one, and gives NULL when there is no room. */
struct region *region_thread_add(struct region_thread *thread, const char *name);
/* Adds the call that ended at thread->now and now_ns to the region's totals. */
void region_thread_add_call(struct region_thread *thread, struct region *region, uint64_t now_ns);
/* Discards the finished calls of that name inside every parent. False if none was ever entered. */
bool region_thread_discard(struct region_thread *thread, const char *name);

struct finished_calls {
    uint64_t count, elapsed_ns;
};

/* Adds up those of that name inside every parent. thread may be NULL. */
struct finished_calls region_thread_calls(const struct region_thread *thread, const char *name);

/*
 * What the thread does between these two is left out of its open regions. A process's regions go on
 * counting, since its other threads do not pause.
 */
void region_thread_pause(struct region_thread *thread);
void region_thread_resume(struct region_thread *thread);

static inline bool region_thread_is_shared(const struct region_thread *thread)
{
    return thread->counters.process != NULL;
}

/* Only the bits within a page choose the entry, so that it is the same in every run. */
static inline struct region **region_thread_recent(struct region_thread *thread, const char *name)
{
    const uintptr_t key = (uintptr_t)name ^ (uintptr_t)thread->parent;
    return &thread->recent[(key ^ key >> 6) % RECENT_REGIONS];
}

static inline void region_thread_publish(struct region *region)
{
    __atomic_store_n(&region->record->state, ++region->state, __ATOMIC_RELEASE);
}

/* Ends a call whose totals are in the idle columns, which become the current ones. */
static inline void region_thread_commit(struct region *region, uint64_t elapsed_ns)
{
    region->record->elapsed_ns += elapsed_ns;
    region->record->last_ns = region->began.clock_ns + elapsed_ns;
    struct shm_column *filled = region->idle;
    region->idle = region->current;
    region->current = filled;
    region_thread_publish(region);
}

/* The slow paths set the start of a call with this, which keeps the fast path from ending it. */
static inline void region_thread_set_start(struct region *region, uint64_t start_ns)
{
    region->began.clock_ns = start_ns;
    region->start[0].count.mark = (struct user_mark){0};
}

/*
 * The first half of the fast path that ends a call, which puts the call's counts into the idle
 * columns. *thread->plain must be set. Returns false unless the fast path also began the call, and
 * every event has stayed on its counter since.
 */
static inline __attribute__((always_inline)) bool
region_thread_read_call(const struct region_thread *thread, const struct region *region)
{
    struct perf_event_mmap_page *const *page = thread->counters.pages;
    const struct region_reading *start = region->start;
    struct shm_column *column = region->idle;
    do {
        if (!PMC_IS_READABLE || !user_page_count_since(*page, &start->count.mark, &column->value))
            return false;
        start++;
        column++;
    } while (*++page);
    return true;
}

/*
 * The second half, for a region whose columns each have a call in their figures already. The events
 * were enabled for just the elapsed time, as the thread was never switched out.
 */
static inline __attribute__((always_inline)) void
region_thread_add_plain_call(const struct region_thread *thread, struct region *region)
{
    const uint64_t elapsed_ns =
        user_page_time_since(thread->counters.pages[0], region->began.ticks);
    const struct shm_column *from = region->current;
    struct shm_column *to = region->idle;
    const struct shm_column *end = to + thread->counters.count;
    do {
        const uint64_t value = to->value;
        *to =
            (struct shm_column){from->value + value, from->enabled_ns + elapsed_ns, from->waited_ns,
                                running_stats_extend(from->per_call, (double)(int64_t)value)};
        from++;
    } while (++to != end);
    region_thread_commit(region, elapsed_ns);
}
