/* One thread's regions: those that it has entered, and what their calls add up to. */
#pragma once

#include "lib/region/counters.h"

enum { LEDGER_RECENT = 64 };

struct region {
    const char *literal; /* its name, at an address whose text can't change */
    size_t depth;        /* how many times it is open. Only the outermost is measured */
    uint64_t state;      /* the record's, which the program could overwrite there */
    struct board_record *record;
    struct board_column *current, *idle;
    struct region *next; /* in its bucket */
    uint64_t hash;
    char name[REGION_NAME_SIZE];
    struct mark start[];
};

struct ledger {
    struct meter meter;
    size_t plain;        /* how many columns there are if each is a counter with a page; else 0 */
    struct region **top; /* in stack, whose first is no region */
    struct region *recent[LEDGER_RECENT]; /* by the address of the name */
    struct region *stack[1 + REGION_DEPTH];
    size_t excess; /* calls of the top region from itself, for which the stack had no room */
    struct mark now[BOARD_COUNTERS], before[BOARD_COUNTERS];

    const struct notice *notice;
    struct arena arena;
    struct region **buckets;
    size_t bucket_count, region_count;
    struct reading *readings; /* of one call, for the formulas */
    struct row *rows;
};

/* With the calling thread's counters running, or NULL for lack of memory. */
struct ledger *ledger_make(const struct notice *notice);
void ledger_free(struct ledger *ledger, bool has_pages);

struct region *ledger_find(const struct ledger *ledger, const char *name);
/* NULL when there is no room. What this costs is left out of the regions that are open. */
struct region *ledger_add(struct ledger *ledger, const char *name);
/* Adds the call that ended at ledger->now. */
void ledger_settle(struct ledger *ledger, struct region *region);

static inline void ledger_publish(struct region *region)
{
    __atomic_store_n(&region->record->state, ++region->state, __ATOMIC_RELEASE);
}

/* Makes the idle columns the current ones. */
static inline void ledger_commit(struct region *region)
{
    struct board_column *filled = region->idle;
    region->idle = region->current;
    region->current = filled;
    ledger_publish(region);
}

/*
 * Ends a call in a plain ledger of count columns, with now as room for their marks. False if a
 * counter can't be read from user space, or has waited for its turn.
 */
static inline __attribute__((always_inline)) bool
ledger_end_plain(const struct ledger *ledger, struct region *region, size_t count, struct mark *now)
{
    if (!meter_read_registers(&ledger->meter, count, now))
        return false;
    const struct board_column *from = region->current;
    struct board_column *to = region->idle;
    const struct mark *start = region->start;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = now[i].value - start[i].value;
        if (__builtin_expect(now[i].waited_ns != start[i].waited_ns, 0))
            return false;
        to[i] = (struct board_column){
            from[i].value + value, from[i].enabled_ns + (now[i].enabled_ns - start[i].enabled_ns),
            from[i].waited_ns, moments_with(from[i].per_call, (double)value)};
    }
    ledger_commit(region);
    return true;
}
