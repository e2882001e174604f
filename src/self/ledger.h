/* One thread's regions: those that it has entered, and what their calls add up to. */
#pragma once

#include "self/meter.h"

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
    bool is_plain;                        /* every column is a counter with a page */
    struct region **top;                  /* in stack, whose first is no region */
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

/* The same as ledger_settle() for a plain ledger, unless a counter has waited for its turn. */
static inline __attribute__((always_inline)) bool ledger_settle_plain(const struct ledger *ledger,
                                                                      struct region *region)
{
    const struct board_column *from = region->current;
    struct board_column *to = region->idle;
    const struct mark *start = region->start;
    const struct mark *now = ledger->now;
    const struct mark *end = now + ledger->meter.count;
    do {
        const uint64_t value = now->value - start->value;
        if (__builtin_expect(now->waited_ns != start->waited_ns, 0))
            return false;
        *to = (struct board_column){from->value + value,
                                    from->enabled_ns + (now->enabled_ns - start->enabled_ns),
                                    from->waited_ns, moments_with(from->per_call, (double)value)};
    } while (from++, to++, start++, ++now != end);
    ledger_commit(region);
    return true;
}
