/* Whether items fit on the counters together, and on which. */
#include "vendor/pmu_rules.h"
#include "plan/candidates.h"

bool item_needs_counter(const struct item *item)
{
    return !item->verdict.reason && bank_is_limited(item->asked);
}

bool items_compete(const struct item *a, const struct item *b)
{
    for (size_t i = 0; i < a->part_count && item_needs_counter(a); i++)
        if (item_part_on(b, &a->asked[i]))
            return true;
    return false;
}

bool member_is_selector(const struct member *member)
{
    return member->encoding.selector && member->encoding.counters == SELECTOR_COUNTER;
}

struct member selector_for(const struct member *member)
{
    struct member selector = *member;
    selector.encoding.config[0] = member->encoding.selector;
    selector.encoding.counters = SELECTOR_COUNTER;
    return selector;
}

enum fit fit_ask_kernel(const struct plan_request *request, const struct contest *contest)
{
    struct member members[COUNTER_LIMIT + 1];
    size_t count = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const struct member *member = &contest->chosen[i];
        if (member_is_selector(member) || (member->encoding.selector && !count)) {
            members[0] = member_is_selector(member) ? *member : selector_for(member);
            count = 1;
        }
    }
    for (size_t i = 0; i < contest->count; i++)
        if (!member_is_selector(&contest->chosen[i]))
            members[count++] = contest->chosen[i];
    return request->try_group(members, count);
}

static bool has_choice_of_code(const struct contest *contest)
{
    for (size_t i = 0; i < contest->count; i++)
        if (contest->parts[i]->asked->counters || contest->parts[i]->asked->alternative_count)
            return true;
    return false;
}

static bool has_selector(const struct contest *contest)
{
    for (size_t i = 0; i < contest->count; i++)
        if (contest->parts[i]->asked->selector)
            return true;
    return false;
}

static bool fits_by_tables(struct contest *contest)
{
    struct register_shortage shortage;
    if (contest->count < 2)
        return !has_choice_of_code(contest) || contest_assign(contest, 0);
    return !contest_domain_clash(contest) && !contest_lacks_register(contest, &shortage) &&
           contest_assign(contest, EVERY_RULE);
}

/*
 * A group that opens and does not run may only have to wait for another program's events to give
 * way. If the watchdog or an erratum is what leaves it no room, it will never run.
 */
static bool will_never_run(const struct contest *contest)
{
    struct contest exact = *contest;
    exact.is_exact = true;
    return contest_assign(&exact, 0) && !contest_assign(&exact, EVERY_RULE);
}

/*
 * The tables are not even loaded unless there is a code to choose. The kernel has the last word on
 * a user's group, unless a selector is needed: it refuses such events alone too, so its answer
 * would say nothing.
 */
static bool fits_by_kernel(const struct plan_request *request, struct contest *contest,
                           enum fit needed)
{
    const bool may_overrule = contest->count > 1 && needed == FIT_OPENS && !has_selector(contest);
    if (has_choice_of_code(contest) && !contest_assign(contest, 0) && !may_overrule)
        return false;
    if (contest->count < 2)
        return true;
    const enum fit fit = fit_ask_kernel(request, contest);
    return fit == FIT_RUNS || (fit >= needed && !will_never_run(contest));
}

static bool fits_bank(const struct planner *planner, const item_list *items,
                      const struct encoding *bank, enum fit needed)
{
    const struct plan_request *request = &planner->plan->request;
    struct contest contest;
    contest_init(&contest, request->catalog, !request->try_group);
    if (!contest_add(&contest, items, bank))
        return false;
    if (request->try_group ? !fits_by_kernel(request, &contest, needed) : !fits_by_tables(&contest))
        return false;
    for (size_t i = 0; i < contest.count; i++)
        contest.parts[i]->encoding = contest.chosen[i].encoding;
    return true;
}

static bool is_first_on(const item_list *items, struct item *const *item,
                        const struct encoding *bank)
{
    for (struct item *const *other = items->items; other < item; other++)
        if (item_part_on(*other, bank))
            return false;
    return true;
}

bool fit_items(struct planner *planner, const item_list *items, enum fit needed)
{
    EACH (item, *items)
        for (size_t i = 0; i < (*item)->part_count && item_needs_counter(*item); i++)
            if (is_first_on(items, item, &(*item)->asked[i]) &&
                !fits_bank(planner, items, &(*item)->asked[i], needed))
                return false;
    return true;
}

size_t fit_reserve(struct planner *planner, const item_list *items, const item_list *riders)
{
    struct catalog *catalog = planner->plan->request.catalog;
    struct wish *wishes = NEW(planner->arena, struct wish, items->count);
    if (!wishes || !items->count)
        return 0;
    uint32_t taken = 0;
    EACH (rider, *riders)
        if (items_compete(*rider, items->items[0]) &&
            __builtin_popcount(bank_allows(catalog, (*rider)->asked, true)) == 1)
            taken |= bank_allows(catalog, (*rider)->asked, true);
    struct contest contest;
    contest_init(&contest, catalog, !planner->plan->request.try_group);
    for (size_t i = 0; i < items->count; i++) {
        wishes[i] = contest_wish(&contest, items->items[i]->asked);
        if (items->items[i]->asked->selector)
            wishes[i].allowed = wishes[i].preferred;
        if (wishes[i].allowed & ~taken)
            wishes[i].allowed &= ~taken;
    }
    const size_t depth = match_evenly(wishes, items->count);
    for (size_t i = 0; i < items->count; i++)
        items->items[i]->reserved = 1U << wishes[i].counter;
    return depth;
}
