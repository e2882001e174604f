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
    item_list riders; /* in every set */
    ARRAY(struct set) sets;
    size_t least; /* the sets that the reservations need, or 0 without any */
};

static bool has_choice(const struct item *item)
{
    return item->asked->counters || item->asked->alternative_count;
}

static bool has_alternatives(const struct item *item)
{
    return item->asked->alternative_count > 0;
}

static bool is_tied(const struct item *item)
{
    return __builtin_popcount(item->asked->counters) == 1 && !has_alternatives(item);
}

static bool needs_selector(const struct item *item)
{
    return !item->verdict.reason && item->parts->encoding.selector != 0;
}

static bool is_pinned(const struct item *item)
{
    return item->term->modifiers.pinned;
}

static bool any_item(const struct bundle *bundle, bool (*test)(const struct item *))
{
    EACH (item, bundle->items)
        if (test(*item))
            return true;
    return false;
}

static void add_items(struct arena *arena, item_list *items, const item_list *more)
{
    EACH (item, *more)
        APPEND(arena, *items, *item);
}

static bool try_set(struct packing *self, struct set *set, struct bundle *bundle)
{
    const uint32_t reserved = bundle->items.items[0]->reserved;
    const size_t before = set->items.count;
    if ((set->reserved & reserved) || set->refusals >= MOST_REFUSALS)
        return false;
    add_items(self->planner->arena, &set->items, &bundle->items);
    if (!fit_items(self->planner, &set->items, FIT_RUNS)) {
        set->items.count = before;
        set->refusals += !reserved && self->sets.count > MOST_REFUSALS;
        return false;
    }
    set->reserved |= reserved;
    bundle->set = (int)(set - self->sets.items);
    return true;
}

static bool try_sets(struct packing *self, struct bundle *bundle)
{
    EACH (set, self->sets)
        if (try_set(self, set, bundle))
            return true;
    return false;
}

static struct set *open_set(struct packing *self)
{
    struct set *set = APPEND(self->planner->arena, self->sets, (struct set){0});
    if (set)
        add_items(self->planner->arena, &set->items, &self->riders);
    return set;
}

static void place(struct packing *self, struct bundle *bundle)
{
    uint32_t *reserved = &bundle->items.items[0]->reserved;
    if (try_sets(self, bundle))
        return;
    if (*reserved && self->sets.count >= self->least) {
        *reserved = 0;
        if (try_sets(self, bundle))
            return;
    }
    /* What does not fit even there gets the set to itself, and the kernel's own rotation. */
    struct set *set = open_set(self);
    if (set && !try_set(self, set, bundle)) {
        set->refusals = MOST_REFUSALS;
        bundle->set = (int)self->sets.count - 1;
    }
}

static int rank(const struct bundle *bundle)
{
    return 5 * (int)bundle->items.count + any_item(bundle, has_choice) + any_item(bundle, is_tied) +
           2 * any_item(bundle, needs_selector);
}

static int hardest_first(const void *a, const void *b)
{
    const struct bundle *first = *(struct bundle *const *)a;
    const struct bundle *second = *(struct bundle *const *)b;
    return rank(first) != rank(second) ? rank(second) - rank(first)
                                       : ORDER(first->order, second->order);
}

/* Where events are tied to counters, as on POWER, the busiest counter sets the number of sets. */
static void reserve_counters(struct packing *self, const bundle_list *bundles)
{
    item_list singles = {0};
    bool any_alternatives = false;
    bool all_tied = true;
    EACH (bundle, *bundles) {
        struct item *item = (*bundle)->items.items[0];
        item->reserved = 0;
        if ((*bundle)->items.count > 1 || item->part_count > 1 || !encoding_is_core(item->asked) ||
            item->asked->on_one_core_type)
            continue;
        any_alternatives |= has_alternatives(item);
        all_tied &= item->asked->counters != 0;
        APPEND(self->planner->arena, singles, item);
    }
    if (any_alternatives || all_tied)
        self->least = fit_reserve(self->planner, &singles, &self->riders);
}

/* First fit is best where all are alike. With nothing reserved, it finds one set if one will do. */
static bool is_worth_a_search(const struct packing *self, const bundle_list *bundles)
{
    bool all_alike = true;
    EACH (bundle, *bundles)
        all_alike &= (*bundle)->items.count == 1 && item_is_watchpoint((*bundle)->items.items[0]);
    return !all_alike && bundles->count <= SEARCH_LIMIT && self->sets.count > (self->least ? 1 : 2);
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

static size_t pack(struct planner *planner, bundle_list bundles, item_list riders)
{
    struct packing packing = {.planner = planner, .riders = riders};
    SORT(bundles, hardest_first);
    reserve_counters(&packing, &bundles);
    EACH (bundle, bundles)
        place(&packing, *bundle);
    if (is_worth_a_search(&packing, &bundles))
        return fewest_sets(planner, &bundles, &riders, packing.sets.count);
    for (size_t i = 0; packing.least && i < packing.sets.count; i++)
        restore_codes(planner, &packing.sets.items[i]);
    return packing.sets.count;
}

/* There is one counter for a selector, so all in a set that need it become one group. */
static void share_selectors(struct planner *planner)
{
    const bundle_list bundles = planner->bundles;
    EACH (bundle, bundles) {
        if (!any_item(*bundle, needs_selector))
            continue;
        (*bundle)->is_ours = false;
        for (struct bundle **other = bundle + 1; other < bundles.items + bundles.count; other++) {
            if ((*other)->set == (*bundle)->set && any_item(*other, needs_selector)) {
                add_items(planner->arena, &(*bundle)->items, &(*other)->items);
                (*other)->items.count = 0;
            }
        }
    }
}

static void leave_out_the_rest(struct planner *planner, const bundle_list *bundles)
{
    struct packing packing = {.planner = planner};
    struct set *only = open_set(&packing);
    EACH (bundle, *bundles) {
        if (!only || try_set(&packing, only, *bundle))
            continue;
        const char *reason =
            arena_printf(planner->arena,
                         planner->plan->request.is_one_set
                             ? "a conflict: %s. Use another set, or multiplex"
                             : "skipped for a conflict: %s. '--multiplex passes' would count it",
                         conflict_explain(planner, &(*bundle)->items, &only->items));
        EACH (item, (*bundle)->items)
            if (item_needs_counter(*item))
                (*item)->verdict = (struct verdict){STATUS_NOT_COUNTED, reason};
    }
}

static bundle_list select_bundles(const struct planner *planner, bool (*test)(const struct item *))
{
    bundle_list chosen = {0};
    EACH (bundle, planner->bundles)
        if (any_item(*bundle, test) &&
            (*bundle != planner->reference || planner->reference->order != NOWHERE))
            APPEND(planner->arena, chosen, *bundle);
    return chosen;
}

static void clear_sets(const struct planner *planner)
{
    EACH (bundle, planner->bundles)
        (*bundle)->set = EVERY_SET;
}

/* A count must be exact, so what does not fit beside the reference gets passes without it. */
static size_t pack_passes(struct planner *planner, const bundle_list *bundles, item_list riders)
{
    bundle_list roomy = {0};
    bundle_list crowded = {0};
    item_list items = {0};
    EACH (bundle, *bundles) {
        items.count = 0;
        (*bundle)->items.items[0]->reserved = 0;
        add_items(planner->arena, &items, &riders);
        add_items(planner->arena, &items, &(*bundle)->items);
        bundle_list *list = fit_items(planner, &items, FIT_RUNS) ? &roomy : &crowded;
        APPEND(planner->arena, *list, *bundle);
    }
    size_t first = pack(planner, roomy, riders);
    if (!first && planner->reference->order != NOWHERE) {
        first = 1;
    } else if (!first) {
        planner->reference->items.count = 0;
        planner->reference = NULL;
    }
    const size_t last = pack(planner, crowded, (item_list){0});
    EACH (bundle, crowded)
        (*bundle)->set += (int)first;
    planner->plan->crowded_passes = (int)last;
    return first + last;
}

/* The reference, and in a rotation what is pinned, is on a counter in every set. */
static size_t pack_with_riders(struct planner *planner, const bundle_list *bundles, bool rotates)
{
    bundle_list rest = {0};
    item_list riders = {0};
    clear_sets(planner);
    if (planner->reference)
        add_items(planner->arena, &riders, &planner->reference->items);
    EACH (bundle, *bundles) {
        if (rotates && any_item(*bundle, is_pinned) && !any_item(*bundle, has_alternatives) &&
            !any_item(*bundle, is_tied) && !any_item(*bundle, needs_selector))
            add_items(planner->arena, &riders, &(*bundle)->items);
        else if (*bundle != planner->reference)
            APPEND(planner->arena, rest, *bundle);
    }
    return rotates || !planner->reference ? pack(planner, rest, riders)
                                          : pack_passes(planner, &rest, riders);
}

void pack_sets(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const enum multiplex mode = plan->request.multiplex;
    size_t sets = 1;
    if (mode == MULTIPLEX_KERNEL) {
        /* The kernel rotates counters, but chooses no alternatives and rotates no watchpoints. */
        if (select_bundles(planner, has_alternatives).count)
            pack(planner, select_bundles(planner, item_needs_counter), (item_list){0});
        else if (select_bundles(planner, needs_selector).count)
            pack(planner, select_bundles(planner, has_choice), (item_list){0});
        share_selectors(planner);
        const bundle_list watchpoints = select_bundles(planner, item_is_watchpoint);
        sets = pack_with_riders(planner, &watchpoints, true);
        /* Where later turns would get no register, the first had better count all the time. */
        if (sets > 1 && plan->request.try_group && !sys_perf_moves_copies())
            sets = 1;
    } else {
        const bundle_list bundles = select_bundles(planner, item_needs_counter);
        if (mode == MULTIPLEX_NONE)
            leave_out_the_rest(planner, &bundles);
        else if (pack(planner, bundles, (item_list){0}) > 1)
            sets = pack_with_riders(planner, &bundles, mode == MULTIPLEX_USER);
        share_selectors(planner);
    }
    plan->sets = sets > 1 ? (int)sets : 1;
    if (plan->sets == 1)
        clear_sets(planner);
    if (plan_rotates(plan))
        spare_from_turns(planner);
}
