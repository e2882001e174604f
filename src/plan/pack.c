/*
 * Packs sched groups into as few sets as possible, each of which fits on the counters at once. The
 * method is first fit, hardest group first. For a short list, an exact search may then improve on
 * it. Last, groups that compete with no later slice are left on all the time.
 */

#include "plan/planner.h"

/* Asking the kernel takes time, so a set that has refused this often counts as full. */
enum { MOST_REFUSALS = 12 };

struct packed_set {
    item_list items;
    uint32_t reserved; /* a bit for each counter that an item has reserved */
    int refusals;
};

struct packing {
    struct planner *planner;
    item_list always_on; /* in every set */
    ARRAY(struct packed_set) sets;
    size_t min_sets; /* the sets that the reservations need, or 0 without any */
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

static bool try_set(struct packing *self, struct packed_set *set, struct sched_group *sched_group)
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

static struct packed_set *open_set(struct packing *self)
{
    struct packed_set *set = APPEND(self->planner->arena, self->sets, (struct packed_set){0});
    if (set)
        add_items(self->planner->arena, &set->items, &self->always_on);
    return set;
}

static void place(struct packing *self, struct sched_group *sched_group)
{
    uint32_t *reserved = &sched_group->items.items[0]->reserved;
    if (try_sets(self, sched_group))
        return;
    if (*reserved && self->sets.count >= self->min_sets) {
        *reserved = 0;
        if (try_sets(self, sched_group))
            return;
    }
    /* A group too large even for an empty set gets that set, and the kernel multiplexes it. */
    struct packed_set *set = open_set(self);
    if (set && !try_set(self, set, sched_group)) {
        set->refusals = MOST_REFUSALS;
        sched_group->set = (int)self->sets.count - 1;
    }
}

static int difficulty(const struct sched_group *sched_group)
{
    return 5 * (int)sched_group->items.count + any_item(sched_group, has_choice) +
           any_item(sched_group, is_tied) + 2 * any_item(sched_group, needs_selector);
}

static int hardest_first(const void *a, const void *b)
{
    const struct sched_group *first = *(struct sched_group *const *)a;
    const struct sched_group *second = *(struct sched_group *const *)b;
    return difficulty(first) != difficulty(second) ? difficulty(second) - difficulty(first)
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
        self->min_sets = fit_reserve(self->planner, &singles, &self->always_on);
}

enum { SEARCH_LIMIT = 10, SUBSETS = 1 << SEARCH_LIMIT };

struct subset_search {
    struct planner *planner;
    const sched_group_list *sched_groups;
    const item_list *always_on;
    item_list items;
    bool fits[SUBSETS];
    uint8_t sets[SUBSETS];   /* the fewest sets that hold the subset */
    uint16_t first[SUBSETS]; /* the first of those sets, as a subset */
};

static bool try_subset(struct subset_search *self, unsigned subset)
{
    self->items.count = 0;
    add_items(self->planner->arena, &self->items, self->always_on);
    for (; subset; subset &= subset - 1) {
        EACH (item, self->sched_groups->items[__builtin_ctz(subset)]->items) {
            (*item)->reserved = 0;
            APPEND(self->planner->arena, self->items, *item);
        }
    }
    return fit_items(self->planner, &self->items, FIT_RUNS);
}

static bool smaller_ones_fit(const struct subset_search *self, unsigned subset)
{
    for (unsigned rest = subset; rest; rest &= rest - 1)
        if (!self->fits[subset ^ (rest & -rest)])
            return false;
    return true;
}

/* A subset has a bit for each sched group. A group that fits nowhere still gets a set to itself. */
static void solve(struct subset_search *self, unsigned subset)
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

/* Tries every division of groups that now take that many sets. Returns the new number of sets. */
static size_t min_passes_search(struct planner *planner, const sched_group_list *sched_groups,
                                const item_list *always_on, size_t sets)
{
    struct subset_search search = {planner, sched_groups, always_on, .fits = {true}};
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

/* First fit is optimal for lone watchpoints, and without reservations if one set is enough. */
static bool is_worth_a_search(const struct packing *self, const sched_group_list *sched_groups)
{
    bool all_alike = true;
    EACH (sched_group, *sched_groups)
        all_alike &=
            (*sched_group)->items.count == 1 && item_is_watchpoint((*sched_group)->items.items[0]);
    return !all_alike && sched_groups->count <= SEARCH_LIMIT &&
           self->sets.count > (self->min_sets ? 1 : 2);
}

/* A reservation may have forced an alternative code on an event whose own code fits its set. */
static void restore_codes(struct planner *planner, const struct packed_set *set)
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
    for (size_t i = 0; packing.min_sets && i < packing.sets.count; i++)
        restore_codes(planner, &packing.sets.items[i]);
    return packing.sets.count;
}

/* Only one counter can hold a selector, so the groups of a set that need one are merged. */
static void share_selectors(struct planner *planner)
{
    const sched_group_list sched_groups = planner->sched_groups;
    EACH (sched_group, sched_groups) {
        if (!any_item(*sched_group, needs_selector))
            continue;
        (*sched_group)->is_flexible = false;
        for (struct sched_group **other = sched_group + 1;
             other < sched_groups.items + sched_groups.count; other++) {
            if ((*other)->set == (*sched_group)->set && any_item(*other, needs_selector)) {
                add_items(planner->arena, &(*sched_group)->items, &(*other)->items);
                (*other)->items.count = 0;
            }
        }
    }
}

static void pack_one_set(struct planner *planner, const sched_group_list *sched_groups)
{
    struct packing packing = {.planner = planner};
    struct packed_set *only = open_set(&packing);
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
        if (any_item(*sched_group, test) && (*sched_group)->order != NOWHERE)
            APPEND(planner->arena, chosen, *sched_group);
    return chosen;
}

static void clear_sets(const struct planner *planner)
{
    EACH (sched_group, planner->sched_groups)
        (*sched_group)->set = EVERY_SET;
}

/* Passes give exact counts, so groups that don't fit beside the reference run without it. */
static size_t pack_passes(struct planner *planner, const sched_group_list *sched_groups,
                          item_list always_on)
{
    sched_group_list with_reference = {0};
    sched_group_list without_reference = {0};
    item_list items = {0};
    EACH (sched_group, *sched_groups) {
        items.count = 0;
        (*sched_group)->items.items[0]->reserved = 0;
        add_items(planner->arena, &items, &always_on);
        add_items(planner->arena, &items, &(*sched_group)->items);
        sched_group_list *list =
            fit_items(planner, &items, FIT_RUNS) ? &with_reference : &without_reference;
        APPEND(planner->arena, *list, *sched_group);
    }
    size_t first = pack(planner, with_reference, always_on);
    if (!first && planner->reference->order != NOWHERE) {
        first = 1;
    } else if (!first) {
        planner->reference->items.count = 0;
        planner->reference = NULL;
    }
    const size_t last = pack(planner, without_reference, (item_list){0});
    EACH (sched_group, without_reference)
        (*sched_group)->set += (int)first;
    planner->plan->crowded_passes = (int)last;
    return first + last;
}

/* Keeps a counter in every set for the reference and, with slices, for pinned events. */
static size_t pack_with_always_on(struct planner *planner, const sched_group_list *sched_groups,
                                  bool is_sliced)
{
    sched_group_list rest = {0};
    item_list always_on = {0};
    clear_sets(planner);
    if (planner->reference)
        add_items(planner->arena, &always_on, &planner->reference->items);
    EACH (sched_group, *sched_groups) {
        if (is_sliced && any_item(*sched_group, is_pinned) &&
            !any_item(*sched_group, has_alternatives) && !any_item(*sched_group, is_tied) &&
            !any_item(*sched_group, needs_selector))
            add_items(planner->arena, &always_on, &(*sched_group)->items);
        else if (*sched_group != planner->reference)
            APPEND(planner->arena, rest, *sched_group);
    }
    if (is_sliced || !planner->reference)
        return pack(planner, rest, always_on);
    return pack_passes(planner, &rest, always_on);
}

static bool needs_counter_of(const struct plan_item *later, const struct plan_item *item)
{
    return items_compete(item, later) &&
           (!item_is_watchpoint(item) || watchpoints_are_alike(item->evsel, later->evsel));
}

static bool must_yield(const struct planner *planner, const struct sched_group *sched_group)
{
    EACH (other, planner->sched_groups)
        for (size_t i = 0; i < (*other)->items.count && (*other)->set > 0; i++)
            EACH (item, sched_group->items)
                if (needs_counter_of((*other)->items.items[i], *item))
                    return true;
    return false;
}

/* The time-sliced watchpoints, if each can have any register in any slice; else an empty list. */
static sched_group_list interchangeable_watchpoints(const struct planner *planner)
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
 * Each watched access traps, so a program runs faster in a slice with fewer watchpoints armed, and
 * scaling by time cannot correct for that. This spreads the watchpoints evenly over the slices, and
 * moves as few registers as possible.
 */
static void even_out_watchpoints(const struct planner *planner)
{
    const sched_group_list all = interchangeable_watchpoints(planner);
    const size_t slices = (size_t)planner->plan->sets;
    size_t registers = 0;
    EACH (sched_group, all)
        registers += (*sched_group)->set == 0;
    size_t moving = 0;
    while (registers + moving * (slices - 1) < all.count)
        moving++;
    if (moving > registers)
        return;
    const size_t fixed = registers - moving;
    for (size_t i = 0; i < all.count; i++)
        all.items[i]->set =
            i < fixed ? EVERY_SET : (int)((i - fixed) * slices / (all.count - fixed));
}

/* Takes groups that can count all the time out of the slices, so that their counts are exact. */
static void exempt_from_slices(const struct planner *planner)
{
    EACH (sched_group, planner->sched_groups)
        if ((*sched_group)->set == 0 && !must_yield(planner, *sched_group))
            (*sched_group)->set = EVERY_SET;
    even_out_watchpoints(planner);
}

void pack_sets(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const enum multiplex_mode mode = plan->request.multiplex;
    size_t sets = 1;
    if (mode == MULTIPLEX_KERNEL) {
        /* The kernel multiplexes counters but not watchpoints, and chooses no alternative codes. */
        if (select_sched_groups(planner, has_alternatives).count)
            pack(planner, select_sched_groups(planner, item_needs_counter), (item_list){0});
        else if (select_sched_groups(planner, needs_selector).count)
            pack(planner, select_sched_groups(planner, has_choice), (item_list){0});
        share_selectors(planner);
        const sched_group_list watchpoints = select_sched_groups(planner, item_is_watchpoint);
        sets = pack_with_always_on(planner, &watchpoints, true);
        /* If this kernel can't move watchpoints, the first set counts all the time. */
        if (sets > 1 && plan->request.try_group && !sys_perf_moves_copies())
            sets = 1;
    } else {
        const sched_group_list sched_groups = select_sched_groups(planner, item_needs_counter);
        if (mode == MULTIPLEX_NONE)
            pack_one_set(planner, &sched_groups);
        else if (pack(planner, sched_groups, (item_list){0}) > 1)
            sets = pack_with_always_on(planner, &sched_groups, mode == MULTIPLEX_USER);
        share_selectors(planner);
    }
    plan->sets = sets > 1 ? (int)sets : 1;
    if (plan->sets == 1)
        clear_sets(planner);
    if (plan_is_time_sliced(plan))
        exempt_from_slices(planner);
}
