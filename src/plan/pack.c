/* Packs bundles into as few sets as it can, each of which fits on the counters at once. */
#include <stdlib.h>

#include "plan/planner.h"

/* Asking the kernel takes time, so a set that has refused this often counts as full. */
enum { MOST_REFUSALS = 12 };

struct set {
    item_list items;
    uint32_t reserved; /* the counters that its items have */
    int refusals;
};

struct packing {
    struct planner *planner;
    item_list always_on; /* in every set */
    ARRAY(struct set) sets;
    size_t least; /* the sets that the reservations need, or 0 without any */
};

static bool has_choice(const struct plan_item *item)
{
    return item->asked->counters || item->asked->alternative_count;
}

static bool has_alternatives(const struct plan_item *item)
{
    return item->asked->alternative_count > 0;
}

static bool is_tied(const struct plan_item *item)
{
    return __builtin_popcount(item->asked->counters) == 1 && !has_alternatives(item);
}

static bool needs_selector(const struct plan_item *item)
{
    return !item->status.reason && item->parts->encoding.selector != 0;
}

static bool is_pinned(const struct plan_item *item)
{
    return item->evsel->modifiers.pinned;
}

static bool any_item(const struct sched_group *sched_group, bool (*test)(const struct plan_item *))
{
    EACH (item, sched_group->items)
        if (test(*item))
            return true;
    return false;
}

static void add_items(struct arena *arena, item_list *items, const item_list *more)
{
    EACH (item, *more)
        APPEND(arena, *items, *item);
}

static bool try_set(struct packing *self, struct set *set, struct sched_group *sched_group)
{
    const uint32_t reserved = sched_group->items.items[0]->reserved;
    const size_t before = set->items.count;
    if ((set->reserved & reserved) || set->refusals >= MOST_REFUSALS)
        return false;
    add_items(self->planner->arena, &set->items, &sched_group->items);
    if (!fit_items(self->planner, &set->items, FIT_RUNS)) {
        set->items.count = before;
        set->refusals += !reserved && self->sets.count > MOST_REFUSALS;
        return false;
    }
    set->reserved |= reserved;
    sched_group->set = (int)(set - self->sets.items);
    return true;
}

static bool try_sets(struct packing *self, struct sched_group *sched_group)
{
    EACH (set, self->sets)
        if (try_set(self, set, sched_group))
            return true;
    return false;
}

static struct set *open_set(struct packing *self)
{
    struct set *set = APPEND(self->planner->arena, self->sets, (struct set){0});
    if (set)
        add_items(self->planner->arena, &set->items, &self->always_on);
    return set;
}

static void place(struct packing *self, struct sched_group *sched_group)
{
    uint32_t *reserved = &sched_group->items.items[0]->reserved;
    if (try_sets(self, sched_group))
        return;
    if (*reserved && self->sets.count >= self->least) {
        *reserved = 0;
        if (try_sets(self, sched_group))
            return;
    }
    /* What does not fit even there gets the set to itself, and the kernel's own rotation. */
    struct set *set = open_set(self);
    if (set && !try_set(self, set, sched_group)) {
        set->refusals = MOST_REFUSALS;
        sched_group->set = (int)self->sets.count - 1;
    }
}

static int rank(const struct sched_group *sched_group)
{
    return 5 * (int)sched_group->items.count + any_item(sched_group, has_choice) +
           any_item(sched_group, is_tied) + 2 * any_item(sched_group, needs_selector);
}

static int hardest_first(const void *a, const void *b)
{
    const struct sched_group *first = *(struct sched_group *const *)a;
    const struct sched_group *second = *(struct sched_group *const *)b;
    return rank(first) != rank(second) ? rank(second) - rank(first)
                                       : ORDER(first->order, second->order);
}

/* Where events are tied to counters, as on POWER, the busiest counter sets the number of sets. */
static void reserve_counters(struct packing *self, const sched_group_list *sched_groups)
{
    item_list singles = {0};
    bool any_alternatives = false;
    bool all_tied = true;
    EACH (sched_group, *sched_groups) {
        struct plan_item *item = (*sched_group)->items.items[0];
        item->reserved = 0;
        if ((*sched_group)->items.count > 1 || item->part_count > 1 ||
            !encoding_is_core(item->asked) || item->asked->on_one_core_type)
            continue;
        any_alternatives |= has_alternatives(item);
        all_tied &= item->asked->counters != 0;
        APPEND(self->planner->arena, singles, item);
    }
    if (any_alternatives || all_tied)
        self->least = fit_reserve(self->planner, &singles, &self->always_on);
}

enum { SEARCH_LIMIT = 10, SUBSETS = 1 << SEARCH_LIMIT };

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

static size_t min_passes_search(struct planner *planner, const sched_group_list *sched_groups,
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

/* First fit is best where all are alike. With nothing reserved, it finds one set if one will do. */
static bool is_worth_a_search(const struct packing *self, const sched_group_list *sched_groups)
{
    bool all_alike = true;
    EACH (sched_group, *sched_groups)
        all_alike &=
            (*sched_group)->items.count == 1 && item_is_watchpoint((*sched_group)->items.items[0]);
    return !all_alike && sched_groups->count <= SEARCH_LIMIT &&
           self->sets.count > (self->least ? 1 : 2);
}

/* A reservation may have cost an event its own code, though that would fit in the set it got. */
static void restore_codes(struct planner *planner, const struct set *set)
{
    bool has_alternative = false;
    EACH (item, set->items) {
        (*item)->reserved = 0;
        has_alternative |= (*item)->parts->encoding.config[0] != (*item)->asked->config[0];
    }
    if (has_alternative)
        fit_items(planner, &set->items, FIT_RUNS);
}

static size_t pack(struct planner *planner, sched_group_list sched_groups, item_list always_on)
{
    struct packing packing = {.planner = planner, .always_on = always_on};
    SORT(sched_groups, hardest_first);
    reserve_counters(&packing, &sched_groups);
    EACH (sched_group, sched_groups)
        place(&packing, *sched_group);
    if (is_worth_a_search(&packing, &sched_groups))
        return min_passes_search(planner, &sched_groups, &always_on, packing.sets.count);
    for (size_t i = 0; packing.least && i < packing.sets.count; i++)
        restore_codes(planner, &packing.sets.items[i]);
    return packing.sets.count;
}

/* There is one counter for a selector, so all in a set that need it become one group. */
static void share_selectors(struct planner *planner)
{
    const sched_group_list sched_groups = planner->sched_groups;
    EACH (sched_group, sched_groups) {
        if (!any_item(*sched_group, needs_selector))
            continue;
        (*sched_group)->is_ours = false;
        for (struct sched_group **other = sched_group + 1;
             other < sched_groups.items + sched_groups.count; other++) {
            if ((*other)->set == (*sched_group)->set && any_item(*other, needs_selector)) {
                add_items(planner->arena, &(*sched_group)->items, &(*other)->items);
                (*other)->items.count = 0;
            }
        }
    }
}

static void leave_out_the_rest(struct planner *planner, const sched_group_list *sched_groups)
{
    struct packing packing = {.planner = planner};
    struct set *only = open_set(&packing);
    EACH (sched_group, *sched_groups) {
        if (!only || try_set(&packing, only, *sched_group))
            continue;
        const char *reason =
            arena_printf(planner->arena,
                         planner->plan->request.is_one_set
                             ? "a conflict: %s. Use another set, or multiplex"
                             : "skipped for a conflict: %s. '--multiplex passes' would count it",
                         conflict_explain(planner, &(*sched_group)->items, &only->items));
        EACH (item, (*sched_group)->items)
            if (item_needs_counter(*item))
                (*item)->status = status_new(STATUS_NOT_COUNTED, reason);
    }
}

static sched_group_list select_sched_groups(const struct planner *planner,
                                            bool (*test)(const struct plan_item *))
{
    sched_group_list chosen = {0};
    EACH (sched_group, planner->sched_groups)
        if (any_item(*sched_group, test) &&
            (*sched_group != planner->reference || planner->reference->order != NOWHERE))
            APPEND(planner->arena, chosen, *sched_group);
    return chosen;
}

static void clear_sets(const struct planner *planner)
{
    EACH (sched_group, planner->sched_groups)
        (*sched_group)->set = EVERY_SET;
}

/* A count must be exact, so what does not fit beside the reference gets passes without it. */
static size_t pack_passes(struct planner *planner, const sched_group_list *sched_groups,
                          item_list always_on)
{
    sched_group_list roomy = {0};
    sched_group_list crowded = {0};
    item_list items = {0};
    EACH (sched_group, *sched_groups) {
        items.count = 0;
        (*sched_group)->items.items[0]->reserved = 0;
        add_items(planner->arena, &items, &always_on);
        add_items(planner->arena, &items, &(*sched_group)->items);
        sched_group_list *list = fit_items(planner, &items, FIT_RUNS) ? &roomy : &crowded;
        APPEND(planner->arena, *list, *sched_group);
    }
    size_t first = pack(planner, roomy, always_on);
    if (!first && planner->reference->order != NOWHERE) {
        first = 1;
    } else if (!first) {
        planner->reference->items.count = 0;
        planner->reference = NULL;
    }
    const size_t last = pack(planner, crowded, (item_list){0});
    EACH (sched_group, crowded)
        (*sched_group)->set += (int)first;
    planner->plan->crowded_passes = (int)last;
    return first + last;
}

/* The reference, and in a rotation what is pinned, is on a counter in every set. */
static size_t pack_with_riders(struct planner *planner, const sched_group_list *sched_groups,
                               bool rotates)
{
    sched_group_list rest = {0};
    item_list always_on = {0};
    clear_sets(planner);
    if (planner->reference)
        add_items(planner->arena, &always_on, &planner->reference->items);
    EACH (sched_group, *sched_groups) {
        if (rotates && any_item(*sched_group, is_pinned) &&
            !any_item(*sched_group, has_alternatives) && !any_item(*sched_group, is_tied) &&
            !any_item(*sched_group, needs_selector))
            add_items(planner->arena, &always_on, &(*sched_group)->items);
        else if (*sched_group != planner->reference)
            APPEND(planner->arena, rest, *sched_group);
    }
    return rotates || !planner->reference ? pack(planner, rest, always_on)
                                          : pack_passes(planner, &rest, always_on);
}

static bool needs_place_of(const struct plan_item *later, const struct plan_item *item)
{
    return items_compete(item, later) &&
           (!item_is_watchpoint(item) || watchpoints_are_alike(item->evsel, later->evsel));
}

static bool must_give_way(const struct planner *planner, const struct sched_group *sched_group)
{
    EACH (other, planner->sched_groups)
        for (size_t i = 0; i < (*other)->items.count && (*other)->set > 0; i++)
            EACH (item, sched_group->items)
                if (needs_place_of((*other)->items.items[i], *item))
                    return true;
    return false;
}

/* Those that take turns, if each can have any register in any turn; else none. */
static sched_group_list loose_watchpoints(const struct planner *planner)
{
    sched_group_list found = {0};
    EACH (sched_group, planner->sched_groups) {
        EACH (item, (*sched_group)->items) {
            if ((*sched_group)->set == EVERY_SET || !item_is_watchpoint(*item))
                continue;
            if ((*sched_group)->items.count > 1 || (*item)->evsel->parts.count > 1 ||
                (found.count &&
                 !watchpoints_are_alike((*item)->evsel, found.items[0]->items.items[0]->evsel)))
                return (sched_group_list){0};
            APPEND(planner->arena, found, *sched_group);
        }
    }
    return found;
}

/*
 * Each watched access traps, so a program runs faster in a turn with fewer watchpoints armed, and
 * scaling by time cannot tell. So as few registers move as the turns allow, and as evenly.
 */
static void even_out_watchpoints(const struct planner *planner)
{
    const sched_group_list all = loose_watchpoints(planner);
    const size_t turns = (size_t)planner->plan->sets;
    size_t registers = 0;
    EACH (sched_group, all)
        registers += (*sched_group)->set == 0;
    size_t moving = 0;
    while (registers + moving * (turns - 1) < all.count)
        moving++;
    if (moving > registers)
        return;
    const size_t fixed = registers - moving;
    for (size_t i = 0; i < all.count; i++)
        all.items[i]->set =
            i < fixed ? EVERY_SET : (int)((i - fixed) * turns / (all.count - fixed));
}

static void exempt_from_slices(const struct planner *planner)
{
    EACH (sched_group, planner->sched_groups)
        if ((*sched_group)->set == 0 && !must_give_way(planner, *sched_group))
            (*sched_group)->set = EVERY_SET;
    even_out_watchpoints(planner);
}

void pack_sets(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const enum multiplex_mode mode = plan->request.multiplex;
    size_t sets = 1;
    if (mode == MULTIPLEX_KERNEL) {
        /* The kernel rotates counters, but chooses no alternatives and rotates no watchpoints. */
        if (select_sched_groups(planner, has_alternatives).count)
            pack(planner, select_sched_groups(planner, item_needs_counter), (item_list){0});
        else if (select_sched_groups(planner, needs_selector).count)
            pack(planner, select_sched_groups(planner, has_choice), (item_list){0});
        share_selectors(planner);
        const sched_group_list watchpoints = select_sched_groups(planner, item_is_watchpoint);
        sets = pack_with_riders(planner, &watchpoints, true);
        /* Where later turns would get no register, the first had better count all the time. */
        if (sets > 1 && plan->request.try_group && !sys_perf_moves_copies())
            sets = 1;
    } else {
        const sched_group_list sched_groups = select_sched_groups(planner, item_needs_counter);
        if (mode == MULTIPLEX_NONE)
            leave_out_the_rest(planner, &sched_groups);
        else if (pack(planner, sched_groups, (item_list){0}) > 1)
            sets = pack_with_riders(planner, &sched_groups, mode == MULTIPLEX_USER);
        share_selectors(planner);
    }
    plan->sets = sets > 1 ? (int)sets : 1;
    if (plan->sets == 1)
        clear_sets(planner);
    if (plan_is_time_sliced(plan))
        exempt_from_slices(planner);
}
