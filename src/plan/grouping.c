/*
 * Decides which evsels count together: the members of a typed group, and the operands of a formula.
 * An operand that several formulas share is counted once where that fits.
 */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "plan/planner.h"

/* Any slots event that counts the same will do for a leader, pinned or not. */
static bool may_serve_as(const struct evsel *evsel, const struct plan_item *wanted)
{
    struct evsel same = *wanted->evsel;
    if (wanted->is_added) {
        same.modifiers.pinned = evsel->modifiers.pinned;
        same.modifiers.exclusive = evsel->modifiers.exclusive;
    }
    return evsels_equal(evsel, &same);
}

static bool items_equal(const struct plan_item *item, const struct plan_item *wanted)
{
    return !item->status.reason && item->asked->config[0] == wanted->asked->config[0] &&
           item->asked->config[1] == wanted->asked->config[1] && may_serve_as(item->evsel, wanted);
}

static struct plan_item *equal_item_in(const struct sched_group *sched_group,
                                       const struct plan_item *wanted, bool unclaimed)
{
    EACH (item, sched_group->items)
        if (!(unclaimed && (*item)->claimed) && items_equal(*item, wanted))
            return *item;
    return NULL;
}

static struct sched_group *new_sched_group(struct planner *planner, size_t order, bool is_flexible)
{
    struct sched_group *made = NEW(planner->arena, struct sched_group, 1);
    if (!made || !APPEND(planner->arena, planner->sched_groups, made))
        return NULL;
    *made = (struct sched_group){.is_flexible = is_flexible, .order = order, .set = EVERY_SET};
    return made;
}

/* An event typed twice is counted twice, so it shares a counter only with formulas. */
static void join(struct planner *planner, struct sched_group *sched_group, struct item_use *use,
                 bool claims)
{
    struct plan_item *equal = equal_item_in(sched_group, use->item, claims);
    for (size_t i = 0; equal && claims && i < equal->part_count; i++)
        equal->parts[i].owner = use->item->parts[i].owner;
    if (equal)
        use->item = equal;
    else
        APPEND(planner->arena, sched_group->items, use->item);
    use->item->claimed |= claims;
}

/* Adds the uses' items that the sched group lacks, provided that the group then still fits. */
static bool try_join(struct planner *planner, struct sched_group *sched_group,
                     struct item_use *uses, size_t count, enum fit needed)
{
    const size_t before = sched_group->items.count;
    for (size_t i = 0; i < count; i++)
        if (!equal_item_in(sched_group, uses[i].item, false))
            APPEND(planner->arena, sched_group->items, uses[i].item);
    const bool fits = sched_group->items.count == before ||
                      (sched_group->is_flexible && fit_items(planner, &sched_group->items, needed));
    if (!fits)
        sched_group->items.count = before;
    for (size_t i = 0; fits && i < count; i++)
        join(planner, sched_group, &uses[i], false);
    return fits;
}

static size_t count_held(const struct sched_group *sched_group, const use_list *uses)
{
    size_t held = 0;
    EACH (use, *uses)
        held += equal_item_in(sched_group, use->item, false) != NULL;
    return held;
}

/* Tries the groups that have some of the uses' items, those first that need the fewest added. */
static bool join_nearest(struct planner *planner, const use_list *uses)
{
    SCOPED_ARENA scratch = {0};
    const sched_group_list *all = &planner->sched_groups;
    size_t *held = NEW(&scratch, size_t, all->count);
    for (size_t i = 0; held && i < all->count; i++)
        held[i] = count_held(all->items[i], uses);
    for (size_t wanted = uses->count; held && wanted > 0; wanted--)
        for (size_t i = 0; i < all->count; i++)
            if (held[i] == wanted &&
                try_join(planner, all->items[i], uses->items, uses->count, FIT_RUNS))
                return true;
    planner->arena->failed |= scratch.failed;
    return false;
}

static struct sched_group *sched_group_with(const struct planner *planner,
                                            const struct plan_item *item, bool unclaimed)
{
    EACH (sched_group, planner->sched_groups)
        if ((!unclaimed || (*sched_group)->is_flexible || *sched_group == planner->reference) &&
            equal_item_in(*sched_group, item, unclaimed))
            return *sched_group;
    return NULL;
}

/* Part of a formula or range is useless, and would take counters from events that do fit. */
static void leave_out(struct planner *planner, const use_list *uses)
{
    item_list items = {0};
    size_t needed = 0;
    EACH (use, *uses) {
        if (!equal_item_in(&(struct sched_group){.items = items}, use->item, false))
            APPEND(planner->arena, items, use->item);
        needed += item_needs_counter(use->item);
    }
    const char *reason =
        arena_printf(planner->arena,
                     "skipped for a conflict: its own %zu parts don't fit on the counters at once: "
                     "%s. '--multiplex passes' would count it",
                     needed, conflict_explain(planner, &items, &(item_list){0}));
    EACH (use, *uses)
        use->item->status = status_new(STATUS_NOT_COUNTED, reason);
}

/* Gives each use a counter that is there already, or else one in current or in a new group. */
static void group_apart(struct planner *planner, size_t index, const use_list *uses,
                        struct sched_group *current)
{
    EACH (use, *uses) {
        /* The use before a top-down event's is that of its leader. */
        struct sched_group *holder =
            sched_group_with(planner, use[use->item->topdown ? -1 : 0].item, false);
        if (!holder && current && try_join(planner, current, use, 1, FIT_RUNS))
            continue;
        if (!holder)
            holder = current = new_sched_group(planner, index, true);
        if (!holder)
            return;
        join(planner, holder, use, false);
    }
}

static use_list value_uses_of(const struct planner *planner, size_t index)
{
    return (use_list){planner->uses[index].items, .count = planner->value_uses[index]};
}

static bool has_all_of(const use_list *whole, const use_list *part)
{
    EACH (wanted, *part)
        if (!FIND(use, *whole, items_equal(use->item, wanted->item)))
            return false;
    return true;
}

/* Returns the largest later formula that has all of this one's operands and more, or no uses. */
static use_list larger_formula(const struct planner *planner, size_t index)
{
    const event_list *events = planner->plan->request.events;
    const use_list own = value_uses_of(planner, index);
    use_list largest = {0};
    for (size_t i = index + 1; i < events->count; i++) {
        const use_list other = value_uses_of(planner, i);
        if (events->items[i].group == NO_GROUP && other.count > MAX(own.count, largest.count) &&
            has_all_of(&other, &own))
            largest = other;
    }
    return largest;
}

static void group_formula(struct planner *planner, size_t index)
{
    const use_list uses = value_uses_of(planner, index);
    if (join_nearest(planner, &uses))
        return;
    struct sched_group *current = new_sched_group(planner, index, true);
    if (!current)
        return;
    if (try_join(planner, current, uses.items, uses.count, FIT_RUNS)) {
        /* Its other parts then come here too, and do not start groups that it would repeat. */
        const use_list larger = larger_formula(planner, index);
        (void)try_join(planner, current, larger.items, larger.count, FIT_RUNS);
        return;
    }
    if (planner->plan->request.multiplex == MULTIPLEX_NONE) {
        leave_out(planner, &uses);
        return;
    }
    planner_decide(planner, "%s needs more counters than there are, so its terms are counted apart",
                   planner->plan->request.events->items[index].name);
    group_apart(planner, index, &uses, current);
}

/* A threshold is a rough test, so its other operands may be counted at other times. */
static void group_threshold(struct planner *planner, size_t index)
{
    const use_list *all = &planner->uses[index];
    const size_t own = planner->value_uses[index];
    if (all->count > own)
        group_apart(planner, index, &(use_list){all->items + own, .count = all->count - own}, NULL);
}

static void group_single(struct planner *planner, size_t index, bool may_share)
{
    struct item_use *use = planner->uses[index].items;
    struct sched_group *sched_group = may_share ? sched_group_with(planner, use->item, true) : NULL;
    if (!sched_group)
        sched_group = new_sched_group(planner, index, false);
    if (sched_group)
        join(planner, sched_group, use, true);
}

/* A weak group is also split if it would open but never run. */
static enum fit fit_needed(const struct plan_item *item)
{
    return item->evsel->modifiers.weak ? FIT_RUNS : FIT_OPENS;
}

/* Keeps the members that fit, in order. The rest are left out, or with :W start a new group. */
static void check_typed(struct planner *planner, struct sched_group *sched_group)
{
    topdown_order(sched_group);
    if (!sched_group->items.count ||
        fit_items(planner, &sched_group->items,
                  fit_needed(sched_group->items.items[sched_group->items.count - 1])))
        return;
    const item_list all = sched_group->items;
    sched_group->items = (item_list){0};
    EACH (item, all) {
        if (!APPEND(planner->arena, sched_group->items, *item) ||
            fit_items(planner, &sched_group->items, fit_needed(*item)))
            continue;
        sched_group->items.count--;
        if (!(*item)->evsel->modifiers.weak) {
            (*item)->status = status_new(
                STATUS_NOT_COUNTED,
                arena_printf(
                    planner->arena,
                    "conflicts with the rest of its group: %s. Split the group, or add :W "
                    "to let it be split",
                    conflict_explain(planner, &(item_list){item, 1, 1}, &sched_group->items)));
            continue;
        }
        planner_decide(planner, "a weak group is split before %s", (*item)->evsel->name);
        sched_group = new_sched_group(planner, sched_group->order, false);
        if (!sched_group || !APPEND(planner->arena, sched_group->items, *item))
            return;
    }
}

/* The members of a typed group are adjacent in the list, apart from stand-ins. */
static void group_typed(struct planner *planner)
{
    const event_list *events = planner->plan->request.events;
    struct sched_group *sched_group = NULL;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (event->group == NO_GROUP)
            continue;
        if (!sched_group || events->items[sched_group->order].group != event->group) {
            if (sched_group)
                check_typed(planner, sched_group);
            sched_group = new_sched_group(planner, i, false);
        }
        if (!sched_group)
            return;
        EACH (use, planner->uses[i])
            join(planner, sched_group, use, !event->operands.count && !use->item->is_added);
    }
    if (sched_group)
        check_typed(planner, sched_group);
}

void make_sched_groups(struct planner *planner)
{
    const struct plan_request *request = &planner->plan->request;
    const event_list *events = request->events;
    for (size_t i = 0; i < events->count; i++)
        planner->uses[i] = make_items(planner, &events->items[i], &planner->value_uses[i]);
    if (planner->arena->failed)
        return;
    const struct evsel *evsel = request->reference;
    if (evsel) {
        struct plan_item *item = new_item(planner, evsel, 0, evsel->parts.count, evsel->name);
        planner->reference = new_sched_group(planner, 0, false);
        if (item && planner->reference)
            APPEND(planner->arena, planner->reference->items, item);
    }
    group_typed(planner);

    /* Formulas go first, so that an event that is also an operand can share its counter. */
    bool may_share = request->reference != NULL;
    for (int formulas = 1; formulas >= 0; formulas--) {
        for (size_t i = 0; i < events->count && !planner->arena->failed; i++) {
            const struct event *event = &events->items[i];
            const bool is_formula = event->operands.count || planner->uses[i].count > 1;
            if (event->group != NO_GROUP || !planner->value_uses[i] || is_formula != formulas)
                continue;
            may_share |= is_formula;
            if (is_formula)
                group_formula(planner, i);
            else
                group_single(planner, i, may_share);
        }
        for (size_t i = 0; formulas && i < events->count && !planner->arena->failed; i++)
            group_threshold(planner, i);
    }
}
