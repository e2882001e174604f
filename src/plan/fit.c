/* Decides whether items fit on the counters together, by asking the kernel or from tables. */
#include "plan/candidates.h"
#include "vendor/pmu_rules.h"

bool item_needs_counter(const struct plan_item *item)
{
    return !item->status.reason && pmu_counters_are_limited(item->asked);
}

bool items_compete(const struct plan_item *a, const struct plan_item *b)
{
    for (size_t i = 0; i < a->part_count && item_needs_counter(a); i++)
        if (item_part_on(b, &a->asked[i]))
            return true;
    return false;
}

bool member_is_selector(const struct group_member *member)
{
    return member->encoding.selector && member->encoding.counters == SELECTOR_COUNTER;
}

struct group_member selector_for(const struct group_member *member)
{
    struct group_member selector = *member;
    selector.encoding.config[0] = member->encoding.selector;
    selector.encoding.counters = SELECTOR_COUNTER;
    return selector;
}

enum fit fit_ask_kernel(const struct plan_request *request, const struct candidates *candidates)
{
    struct group_member members[COUNTER_LIMIT + 1];
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct group_member *member = &candidates->chosen[i];
        if (member_is_selector(member) || (member->encoding.selector && !count)) {
            members[0] = member_is_selector(member) ? *member : selector_for(member);
            count = 1;
        }
    }
    for (size_t i = 0; i < candidates->count; i++)
        if (!member_is_selector(&candidates->chosen[i]))
            members[count++] = candidates->chosen[i];
    return request->try_group(members, count);
}

static bool fits_by_tables(struct candidates *candidates)
{
    struct register_shortage shortage;
    if (candidates->count < 2)
        return !candidates->has_choice || candidates_assign(candidates, 0);
    if (candidates_domain_clash(candidates) || candidates_lacks_register(candidates, &shortage))
        return false;
    return candidates_assign(candidates, EVERY_RULE);
}

/*
 * A group that opens but does not run may only be waiting for another program's events. If the NMI
 * watchdog or an erratum is what leaves it no room, it will never run.
 */
static bool will_never_run(const struct candidates *candidates)
{
    struct candidates exact = *candidates;
    exact.is_exact = true;
    return candidates_assign(&exact, 0) && !candidates_assign(&exact, EVERY_RULE);
}

/*
 * The tables are loaded only if there is a code to choose. The kernel overrules them on a typed
 * group, unless a selector is needed: the kernel refuses such events alone too, so its answer would
 * say nothing about the group.
 */
static bool fits_by_kernel(const struct plan_request *request, struct candidates *candidates,
                           enum fit needed)
{
    bool may_overrule = candidates->count > 1 && needed == FIT_OPENS;
    for (size_t i = 0; i < candidates->count; i++)
        may_overrule &= !candidates->parts[i]->asked->selector;
    if (candidates->has_choice && !candidates_assign(candidates, 0) && !may_overrule)
        return false;
    if (candidates->count < 2)
        return true;
    const enum fit fit = fit_ask_kernel(request, candidates);
    return fit == FIT_RUNS || (fit >= needed && !will_never_run(candidates));
}

static bool fits_pmu(const struct planner *planner, const item_list *items,
                     const struct encoding *on, enum fit needed)
{
    const struct plan_request *request = &planner->plan->request;
    struct candidates candidates;
    if (!candidates_init(&candidates, request->catalog, !request->try_group, items, on))
        return false;
    const bool fits = request->try_group ? fits_by_kernel(request, &candidates, needed)
                                         : fits_by_tables(&candidates);
    for (size_t i = 0; fits && i < candidates.count; i++)
        candidates.parts[i]->encoding = candidates.chosen[i].encoding;
    return fits;
}

static bool is_first_on(const item_list *items, struct plan_item *const *item,
                        const struct encoding *on)
{
    for (struct plan_item *const *other = items->items; other < item; other++)
        if (item_part_on(*other, on))
            return false;
    return true;
}

bool fit_items(struct planner *planner, const item_list *items, enum fit needed)
{
    EACH (item, *items)
        for (size_t i = 0; i < (*item)->part_count && item_needs_counter(*item); i++)
            if (is_first_on(items, item, &(*item)->asked[i]) &&
                !fits_pmu(planner, items, &(*item)->asked[i], needed))
                return false;
    return true;
}

size_t fit_reserve(struct planner *planner, const item_list *items, const item_list *always_on)
{
    struct catalog *catalog = planner->plan->request.catalog;
    struct counter_request *requests = NEW(planner->arena, struct counter_request, items->count);
    if (!requests || !items->count)
        return 0;
    uint32_t taken = 0;
    EACH (item, *always_on)
        if (items_compete(*item, items->items[0]) &&
            __builtin_popcount(pmu_counters_allowed(catalog, (*item)->asked, true)) == 1)
            taken |= pmu_counters_allowed(catalog, (*item)->asked, true);
    const bool is_exact = !planner->plan->request.try_group;
    for (size_t i = 0; i < items->count; i++) {
        requests[i] = counter_request_for(catalog, items->items[i]->asked, is_exact);
        if (items->items[i]->asked->selector)
            requests[i].allowed = requests[i].preferred;
        if (requests[i].allowed & ~taken)
            requests[i].allowed &= ~taken;
    }
    const size_t depth = match_evenly(requests, items->count);
    for (size_t i = 0; i < items->count; i++)
        items->items[i]->reserved = 1U << requests[i].counter;
    return depth;
}
