/* The fewest sets for a short list, by a search over its subsets. A bit stands for each bundle. */
#include "plan/planner.h"

enum { SUBSETS = 1 << SEARCH_LIMIT };

struct search {
    struct planner *planner;
    const sched_group_list *sched_groups;
    const item_list *always_on;
    item_list items;
    bool fits[SUBSETS];
    uint8_t sets[SUBSETS];   /* the fewest that hold the subset */
    uint16_t first[SUBSETS]; /* the first of those */
};

static bool try_subset(struct search *self, unsigned subset)
{
    self->items.count = 0;
    EACH (rider, *self->always_on)
        APPEND(self->planner->arena, self->items, *rider);
    for (; subset; subset &= subset - 1) {
        EACH (item, self->sched_groups->items[__builtin_ctz(subset)]->items) {
            (*item)->reserved = 0;
            APPEND(self->planner->arena, self->items, *item);
        }
    }
    return fit_items(self->planner, &self->items, FIT_RUNS);
}

static bool smaller_ones_fit(const struct search *self, unsigned subset)
{
    for (unsigned rest = subset; rest; rest &= rest - 1)
        if (!self->fits[subset ^ (rest & -rest)])
            return false;
    return true;
}

/* A bundle that fits nowhere still gets a set, to itself. */
static void solve(struct search *self, unsigned subset)
{
    const unsigned lowest = subset & -subset;
    self->fits[subset] = smaller_ones_fit(self, subset) && try_subset(self, subset);
    self->sets[subset] = UINT8_MAX;
    for (unsigned part = subset; part; part = (part - 1) & subset) {
        if ((part & lowest) && (self->fits[part] || part == lowest) &&
            self->sets[subset ^ part] + 1 < self->sets[subset]) {
            self->sets[subset] = self->sets[subset ^ part] + 1;
            self->first[subset] = (uint16_t)part;
        }
    }
}

size_t min_passes_search(struct planner *planner, const sched_group_list *sched_groups,
                         const item_list *always_on, size_t sets)
{
    struct search search = {planner, sched_groups, always_on, .fits = {true}};
    const unsigned all = (1U << sched_groups->count) - 1;
    for (unsigned subset = 1; subset <= all; subset++)
        solve(&search, subset);

    /* The search has left other alternatives chosen, so each set is fitted once more. */
    const bool is_better = search.sets[all] < sets;
    unsigned left = all;
    for (int set = 0; left && (size_t)set < sets; set++) {
        unsigned subset = is_better ? search.first[left] : 0;
        for (size_t i = 0; i < sched_groups->count; i++) {
            if (subset >> i & 1)
                sched_groups->items[i]->set = set;
            else if (!is_better && sched_groups->items[i]->set == set)
                subset |= 1U << i;
        }
        try_subset(&search, subset);
        left ^= subset;
    }
    return is_better ? search.sets[all] : sets;
}
