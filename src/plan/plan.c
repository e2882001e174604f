#include "plan/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "plan/planner.h"

void planner_decide(struct planner *planner, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(planner->arena, format, args);
    va_end(args);
    APPEND(planner->arena, planner->plan->decisions, text);
}

/* A kernel group can't span sites or hardware PMUs, and a rotated watchpoint is moved by itself. */
static bool may_join(const struct plan *plan, const struct group *group,
                     const struct member *member)
{
    const struct member *first = group->members.items;
    const struct encoding *a = &first->encoding;
    const struct encoding *b = &member->encoding;
    if (!terms_share_cpus(first->term, member->term))
        return false;
    if (first->term->is_level != member->term->is_level && !encoding_is_uncore(a))
        return false;
    if (plan_rotates(plan) && (a->type == PERF_TYPE_BREAKPOINT || b->type == PERF_TYPE_BREAKPOINT))
        return false;
    if (!cgroups_are_same(first->term->cgroup, member->term->cgroup))
        return false;
    if (encoding_is_uncore(a) || encoding_is_uncore(b) || a->on_one_core_type ||
        b->on_one_core_type)
        return a->pmu == b->pmu && first->term->per_package == member->term->per_package;
    return true;
}

static struct placement add_member(struct planner *planner, const struct bundle *bundle,
                                   size_t first_group, const struct member *member)
{
    struct plan *plan = planner->plan;
    size_t index = first_group;
    while (index < plan->groups.count && !may_join(plan, &plan->groups.items[index], member))
        index++;
    if (index == plan->groups.count &&
        !APPEND(planner->arena, plan->groups,
                (struct group){.sites = sites_for(planner->arena, &plan->request, member),
                               .may_split = bundle->is_ours,
                               .set = bundle->set,
                               .clock = NOWHERE,
                               .timekeeper = NOWHERE}))
        return (struct placement){0};
    struct group *group = &plan->groups.items[index];
    if (APPEND(planner->arena, group->members, *member))
        group->members.items[0].refuses_sampling |= member->refuses_sampling;
    plan->counter_slots += group->sites.count;
    if (member->encoding.config[0] != member->asked->config[0])
        planner_decide(planner,
                       "%s is counted by its alternative code 0x%" PRIx64 ", since 0x%" PRIx64
                       " does not fit beside the other events",
                       member->term->name, member->encoding.config[0], member->asked->config[0]);
    return (struct placement){.group = index, .member = group->members.count - 1};
}

/* If the bundle needs a selector, that leads its group: one of its own events, or an extra one. */
static void lead_with_selector(struct planner *planner, const struct bundle *bundle)
{
    const struct member *needy = NULL;
    EACH (item, bundle->items) {
        if ((*item)->verdict.reason || !(*item)->parts->encoding.selector)
            continue;
        if (member_is_selector((*item)->parts)) {
            struct item *leader = *item;
            memmove(bundle->items.items + 1, bundle->items.items,
                    (size_t)(item - bundle->items.items) * sizeof(struct item *));
            bundle->items.items[0] = leader;
            return;
        }
        needy = needy ? needy : (*item)->parts;
    }
    struct term *term = needy ? NEW(planner->arena, struct term, 1) : NULL;
    if (!term)
        return;
    struct member selector = selector_for(needy);
    *term = *needy->term;
    term->name = arena_printf(planner->arena, "r%" PRIx64, selector.encoding.config[0]);
    term->parts.items = NULL;
    term->parts.count = term->parts.capacity = 0;
    selector.term = term;
    selector.asked = APPEND(planner->arena, term->parts, selector.encoding);
    if (!selector.asked)
        return;
    add_member(planner, bundle, planner->plan->groups.count, &selector);
    planner_decide(planner, "%s counts only while PMC4 selects its L2/L3 block, so %s leads it",
                   needy->term->name, term->name);
}

static void lead_with_slots(struct planner *planner, const struct bundle *bundle)
{
    const struct item *leader = topdown_order(bundle) ? bundle->items.items[0] : NULL;
    if (leader && leader->is_added && !leader->claimed && !leader->verdict.reason)
        planner_decide(planner, "%s counts only in a group that slots leads, so that is added",
                       leader->parts->owner);
}

/* Such an event is always running, in a group or not. */
static bool is_free_to_group(const struct bundle *bundle)
{
    const struct item *item = bundle->items.count == 1 ? bundle->items.items[0] : NULL;
    if (!item || item->verdict.reason || item->part_count != 1 || item->term->cpus ||
        bundle->set != EVERY_SET)
        return false;
    const uint32_t type = item->parts->encoding.type;
    return (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT) &&
           !item->term->modifiers.pinned && !item->term->modifiers.exclusive;
}

/* All that a plan without multiplexing counts is on the counters at once. */
static bool may_be_in_one_group(const struct plan *plan, const struct bundle *bundle)
{
    EACH (item, bundle->items)
        if ((*item)->term->modifiers.pinned || (*item)->term->modifiers.exclusive ||
            (*item)->parts->encoding.selector || (*item)->topdown)
            return false;
    return plan->request.is_one_set && plan->request.multiplex == MULTIPLEX_NONE;
}

/* The first group that the bundle's members may join, which is most often a new one. */
static size_t first_group_for(struct planner *planner, struct bundle *bundle, size_t *shared)
{
    const size_t largest = 256; /* the kernel refuses a group whose read would pass 16 KiB */
    const struct plan *plan = planner->plan;
    if (!plan->request.reads_often || bundle == planner->reference ||
        !(is_free_to_group(bundle) || may_be_in_one_group(plan, bundle)))
        return plan->groups.count;
    bundle->is_ours = true;
    if (*shared >= plan->groups.count || plan->groups.items[*shared].members.count >= largest ||
        !may_join(plan, &plan->groups.items[*shared], bundle->items.items[0]->parts))
        *shared = plan->groups.count;
    return *shared;
}

static bool is_used(const struct planner *planner, const struct bundle *bundle)
{
    return bundle != planner->reference || planner->plan->sets > 1 || bundle->order != NOWHERE;
}

static int in_typed_order(const void *a, const void *b)
{
    const struct bundle *first = *(struct bundle *const *)a;
    const struct bundle *second = *(struct bundle *const *)b;
    return ORDER(first->order, second->order);
}

static bool make_groups(struct planner *planner, struct error *error)
{
    struct plan *plan = planner->plan;
    SORT(planner->bundles, in_typed_order);
    size_t shared = NOWHERE;
    EACH (bundle, planner->bundles) {
        const size_t first_group = first_group_for(planner, *bundle, &shared);
        if (*bundle == planner->reference && plan->sets > 1)
            plan->reference = first_group;
        lead_with_selector(planner, *bundle);
        lead_with_slots(planner, *bundle);
        EACH (item, (*bundle)->items) {
            const bool wanted = !(*item)->verdict.reason && is_used(planner, *bundle);
            for (size_t i = 0; wanted && i < (*item)->part_count && !planner->arena->failed; i++)
                (*item)->placements[i] =
                    add_member(planner, *bundle, first_group, &(*item)->parts[i]);
        }
        if (plan->counter_slots > SLOT_LIMIT)
            return fail(error, ERROR_INVALID, "events times CPUs is more than %d counters",
                        SLOT_LIMIT);
    }
    return arena_ok(planner->arena, error);
}

static void place_events(struct planner *planner)
{
    for (size_t i = 0; i < planner->plan->request.events->count; i++) {
        struct event_plan *event = &planner->plan->events[i];
        event->verdict = planner->plan->request.events->items[i].term.verdict;
        if (event->verdict.status == STATUS_PARTIAL)
            planner_decide(planner, "%s will be partial: %s",
                           planner->plan->request.events->items[i].name, event->verdict.reason);
        EACH (use, planner->uses[i]) {
            event->verdict = verdict_weaker(event->verdict, use->item->verdict);
            if (use->term == NOWHERE || use->item->verdict.reason)
                continue;
            for (size_t part = 0; part < use->item->part_count; part++) {
                struct placement placement = use->item->placements[part];
                placement.term = use->term;
                APPEND(planner->arena, event->placements, placement);
            }
        }
    }
}

/* The reference is planned as an event would be only if one shares it. */
static void order_reference(const struct planner *planner)
{
    planner->reference->order = NOWHERE;
    for (size_t i = planner->plan->request.events->count; i-- > 0;)
        EACH (use, planner->uses[i])
            if (use->item == planner->reference->items.items[0])
                planner->reference->order = i;
}

static void describe_sets(struct planner *planner)
{
    const struct plan *plan = planner->plan;
    const char *reference = plan->reference == NOWHERE ? "time" : plan->request.reference->name;
    if (plan_rotates(plan))
        planner_decide(planner,
                       "the %s don't fit at once, so ctrstat rotates %d sets and scales by %s",
                       plan->request.multiplex == MULTIPLEX_KERNEL ? "watchpoints" : "events",
                       plan->sets, reference);
    else if (plan->crowded_passes)
        planner_decide(planner,
                       "the events need %d passes, and %s, which compares them, has no room in %d",
                       plan->sets, plan->request.reference->name, plan->crowded_passes);
    else if (plan->sets > 1)
        planner_decide(planner, "the events need %d passes, and %s rides in each to compare them",
                       plan->sets, reference);
}

static void number_slots(struct plan *plan)
{
    plan->counter_slots = 0;
    EACH (group, plan->groups) {
        group->first_slot = plan->counter_slots;
        plan->counter_slots = plan_group_end(group);
    }
}

bool plan_make(struct arena *arena, const struct plan_request *request, struct plan *plan,
               struct error *error)
{
    const size_t count = request->events->count;
    *plan = (struct plan){
        .request = *request, .events = NEW(arena, struct event_plan, count), .reference = NOWHERE};
    struct planner planner = {.arena = arena, .plan = plan, .uses = NEW(arena, use_list, count)};
    if (!arena_ok(arena, error))
        return false;
    gather_bundles(&planner);
    if (!arena_ok(arena, error))
        return false;
    if (planner.reference)
        order_reference(&planner);
    pack_sets(&planner);
    if (!make_groups(&planner, error))
        return false;
    place_events(&planner);
    describe_sets(&planner);
    add_clocks(&planner);
    number_slots(plan);
    return arena_ok(arena, error);
}

bool plan_spread(struct arena *arena, struct plan *plan, size_t tasks, struct error *error)
{
    site_list sites = {0};
    for (size_t task = 0; task < tasks; task++)
        APPEND(arena, sites, (struct site){.task = (int)task, .cpu = ANY_CPU});
    EACH (group, plan->groups)
        if (plan_follows_tasks(group))
            group->sites = sites;
    number_slots(plan);
    return arena_ok(arena, error);
}

bool watchpoints_are_alike(const struct term *a, const struct term *b)
{
    return cgroups_are_same(a->cgroup, b->cgroup) && modifiers_equal(&a->modifiers, &b->modifiers);
}

bool plan_has_watchpoints(const struct plan *plan)
{
    EACH (group, plan->groups)
        EACH (member, group->members)
            if (member->encoding.type == PERF_TYPE_BREAKPOINT)
                return true;
    return false;
}
