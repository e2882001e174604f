/*
 * The steps of making a plan, and what they share. Terms become items; items that belong together
 * form bundles; bundles are packed into sets; and last a bundle becomes a kernel group on each PMU.
 */
#pragma once

#include "plan/plan.h"

/* A term with all its parts, or one piece of a watched range. */
struct plan_item {
    const struct evsel *evsel;
    const struct encoding *asked;
    struct group_member *parts; /* with the alternatives that were chosen */
    size_t part_count;
    bool claimed;               /* by an event of its own, and not only by formulas */
    uint32_t reserved;          /* the one counter that packing wants it on, or 0 */
    struct count_status status; /* with no value when it is left out */
    struct placement *placements;
    const struct encoding *topdown; /* the part that is a share of slots, or NULL */
    bool is_added;                  /* to lead such a part, for no term of the user's */
};

typedef ARRAY(struct plan_item *) item_list;

struct sched_group {
    item_list items;
    int typed_group; /* or NO_GROUP */
    bool is_ours;    /* made for formulas, so others may join it and it may be split */
    size_t order;    /* the first event that uses it */
    int set;
};

typedef ARRAY(struct sched_group *) sched_group_list;

struct use {
    size_t evsel; /* NOWHERE for an item that was added */
    struct plan_item *item;
};

typedef ARRAY(struct use) use_list;

struct planner {
    struct arena *arena;
    struct plan *plan;
    sched_group_list sched_groups;
    use_list *uses;                /* for each event */
    struct sched_group *reference; /* or NULL */
};

static inline bool item_is_watchpoint(const struct plan_item *item)
{
    return item->asked->type == PERF_TYPE_BREAKPOINT;
}

void planner_decide(struct planner *planner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* gather.c */
void make_sched_groups(struct planner *planner);

/* topdown.c */
/* The term's part that counts only in a group that Intel's slots event leads, or NULL. */
const struct encoding *topdown_part(const struct planner *planner, const struct evsel *evsel);
/* The slots event for that part, or NULL without memory. */
const struct evsel *topdown_leader(const struct planner *planner, const struct evsel *evsel,
                                   const struct encoding *part);
/* Puts slots first and its shares next, and tells whether the bundle has any. */
bool topdown_order(const struct sched_group *sched_group);

/* pack.c: gives each bundle its set, and the plan their number. */
void pack_sets(struct planner *planner);

/* fit.c */
/* Whether there are only so many counters for it, and whether two compete for the same ones. */
bool item_needs_counter(const struct plan_item *item);
bool items_compete(const struct plan_item *a, const struct plan_item *b);
/* Whether all can be on the counters at once. If so, each gets the alternative that lets it. */
bool fit_items(struct planner *planner, const item_list *items, enum fit needed);
/* Reserves a counter for each so that the busiest has the fewest, and returns that number. */
size_t fit_reserve(struct planner *planner, const item_list *items, const item_list *always_on);
/* Asks the kernel about the group as it would be opened: with its selector first. */
struct candidates;
enum fit fit_ask_kernel(const struct plan_request *request, const struct candidates *candidates);

/* Whether it selects its own block, and what would select it otherwise: see pmu_rules_selector().
 */
bool member_is_selector(const struct group_member *member);
struct group_member selector_for(const struct group_member *member);

/* conflict.c: why the losers don't all fit beside the others, for the first of them that does not.
 */
const char *conflict_explain(const struct planner *planner, const item_list *losers,
                             const item_list *others);

/* sites.c */
target_list targets_for(struct arena *arena, const struct plan_request *request,
                        const struct group_member *member);

/* Sets each group's clock and timekeeper, adding groups where none will serve. */
void add_clocks(struct planner *planner);
