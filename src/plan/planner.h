/*
 * The steps of making a plan, and the state that they share:
 * 1. Each evsel becomes an item, and items that must count together form a sched group.
 * 2. Sched groups are packed into sets.
 * 3. Each sched group becomes one kernel group on each PMU that it uses.
 */
#pragma once

#include "plan/plan.h"

/* An evsel with all its encodings (parts), or one piece of a watched address range. */
struct plan_item {
    const struct evsel *evsel;
    const struct encoding *asked;
    struct group_member *parts; /* with the alternatives that were chosen */
    size_t part_count;
    bool claimed;               /* by an event of its own, and not only by formulas */
    uint32_t reserved;          /* the one counter that packing wants it on, or 0 */
    struct count_status status; /* with no value when it is left out */
    struct placement *placements;
    const struct encoding *topdown; /* the part that is a top-down event, or NULL */
    bool is_added;                  /* a slots leader that the user did not ask for */
    /* Of a top-down event, or NULL; see result/stale_slots.h. A group opens only its first. */
    struct plan_item *witness;
};

typedef ARRAY(struct plan_item *) item_list;

struct sched_group {
    item_list items;
    bool is_flexible; /* the user did not type it, so it may be joined or split */
    size_t order;     /* the first event that uses it; NOWHERE only for an unused reference */
    int set;
};

typedef ARRAY(struct sched_group *) sched_group_list;

struct item_use {
    size_t evsel; /* NOWHERE for an item that was added */
    struct plan_item *item;
};

typedef ARRAY(struct item_use) use_list;

struct planner {
    struct arena *arena;
    struct plan *plan;
    sched_group_list sched_groups;
    use_list *uses;     /* for each event */
    size_t *value_uses; /* for each event: how many of its uses are not just its threshold's */
    struct sched_group *reference; /* or NULL */
};

static inline bool item_is_watchpoint(const struct plan_item *item)
{
    return item->asked->type == PERF_TYPE_BREAKPOINT;
}

void planner_decide(struct planner *planner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* items.c */
/* Makes an item of count parts of the evsel, from the one at index first on; or returns NULL. */
struct plan_item *new_item(struct planner *planner, const struct evsel *evsel, size_t first,
                           size_t count, const char *owner);
/* Makes an item for each evsel of an event, and for each piece of a watched range. */
use_list make_items(struct planner *planner, const struct event *event, size_t *value_uses);
/* Puts slots first and the top-down events next. Returns whether the group has both. */
bool topdown_order(const struct sched_group *sched_group);
/* The witness that a group of these items opens, or NULL. */
struct plan_item *witness_among(const item_list *items);

/* grouping.c */
void make_sched_groups(struct planner *planner);

/* pack.c: assigns each sched group to a set, and stores the number of sets in the plan. */
void pack_sets(struct planner *planner);

/* fit.c */
/* Whether the item's PMU has a limited number of counters, and whether two items share them. */
bool item_needs_counter(const struct plan_item *item);
bool items_compete(const struct plan_item *a, const struct plan_item *b);
/* Whether the items fit on the counters at once. If so, each gets a code with which it fits. */
bool fit_items(struct planner *planner, const item_list *items, enum fit needed);
/* Reserves a counter for each item, as evenly as possible. Returns the busiest counter's load. */
size_t fit_reserve(struct planner *planner, const item_list *items, const item_list *always_on);

/* Some POWER events need a selector on PMC4; see pmu_rules_selector(). An event may be its own. */
bool member_is_selector(const struct group_member *member);
struct group_member selector_for(const struct group_member *member);

/* conflict.c: explains the first of the losers that does not fit beside the others. */
const char *conflict_explain(const struct planner *planner, const item_list *losers,
                             const item_list *others);

/* open_args.c: the tasks or CPUs to open the member on. */
target_list targets_for(struct arena *arena, const struct plan_request *request,
                        const struct group_member *member);

/* clocks.c: sets each group's clock and timekeeper, adding dummy groups where needed. */
void add_clocks(struct planner *planner);
