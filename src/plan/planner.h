/*
 * The steps of making a plan, and what they share. Terms become items; items that belong together
 * form bundles; bundles are packed into sets; and last a bundle becomes a kernel group on each PMU.
 */
#pragma once

#include "plan/plan.h"

/* A term with all its parts, or one piece of a watched range. */
struct item {
    const struct term *term;
    const struct encoding *asked;
    struct member *parts; /* with the alternatives that were chosen */
    size_t part_count;
    bool claimed;           /* by an event of its own, and not only by formulas */
    uint32_t reserved;      /* the one counter that packing wants it on, or 0 */
    struct verdict verdict; /* with no value when it is left out */
    struct placement *placements;
    const struct encoding *topdown; /* the part that is a share of slots, or NULL */
    bool is_added;                  /* to lead such a part, for no term of the user's */
};

typedef ARRAY(struct item *) item_list;

struct bundle {
    item_list items;
    int typed_group; /* or NO_GROUP */
    bool is_ours;    /* made for formulas, so others may join it and it may be split */
    size_t order;    /* the first event that uses it */
    int set;
};

typedef ARRAY(struct bundle *) bundle_list;

struct use {
    size_t term; /* NOWHERE for an item that was added */
    struct item *item;
};

typedef ARRAY(struct use) use_list;

struct planner {
    struct arena *arena;
    struct plan *plan;
    bundle_list bundles;
    use_list *uses;           /* for each event */
    struct bundle *reference; /* or NULL */
};

static inline bool item_is_watchpoint(const struct item *item)
{
    return item->asked->type == PERF_TYPE_BREAKPOINT;
}

void planner_decide(struct planner *planner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* gather.c */
void gather_bundles(struct planner *planner);

/* topdown.c */
/* The term's part that counts only in a group that Intel's slots event leads, or NULL. */
const struct encoding *topdown_part(const struct planner *planner, const struct term *term);
/* The slots event for that part, or NULL without memory. */
const struct term *topdown_leader(const struct planner *planner, const struct term *term,
                                  const struct encoding *part);
/* Puts slots first and its shares next, and tells whether the bundle has any. */
bool topdown_order(const struct bundle *bundle);

/* pack.c: gives each bundle its set, and the plan their number. */
void pack_sets(struct planner *planner);

/* turns.c: in a rotation, takes out of the sets what can as well count all the time. */
void spare_from_turns(const struct planner *planner);

/* fit.c */
/* Whether there are only so many counters for it, and whether two compete for the same ones. */
bool item_needs_counter(const struct item *item);
bool items_compete(const struct item *a, const struct item *b);
/* Whether all can be on the counters at once. If so, each gets the alternative that lets it. */
bool fit_items(struct planner *planner, const item_list *items, enum fit needed);
/* Reserves a counter for each so that the busiest has the fewest, and returns that number. */
size_t fit_reserve(struct planner *planner, const item_list *items, const item_list *riders);
/* Asks the kernel about the group as it would be opened: with its selector first. */
struct contest;
enum fit fit_ask_kernel(const struct plan_request *request, const struct contest *contest);

/* Whether it selects its own block, and what would select it otherwise: see hardware_selector(). */
bool member_is_selector(const struct member *member);
struct member selector_for(const struct member *member);

/* conflict.c: why the losers don't all fit beside the others, for the first of them that does not.
 */
const char *conflict_explain(const struct planner *planner, const item_list *losers,
                             const item_list *others);

/* fewest.c */
enum { SEARCH_LIMIT = 10 };
/*
 * Tries every way to divide at most SEARCH_LIMIT bundles, which now take that many sets. If one
 * needs fewer, the bundles get their new sets. Returns the number of sets.
 */
size_t fewest_sets(struct planner *planner, const bundle_list *bundles, const item_list *riders,
                   size_t sets);

/* sites.c */
site_list sites_for(struct arena *arena, const struct plan_request *request,
                    const struct member *member);

/* Sets each group's clock and timekeeper, adding groups where none will serve. */
void add_clocks(struct planner *planner);
