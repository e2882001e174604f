/* Runs the steps of plan/planner.h, and turns the packed sched groups into kernel groups. */
#include "plan/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "plan/planner.h"

void planner_decide(struct planner *planner, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(planner->arena, format, args);
    va_end(args);
    APPEND(planner->arena, planner->plan->decisions, text);
}

/* A kernel group can't span targets or hardware PMUs, and a time-sliced watchpoint moves alone. */
static bool may_join(const struct plan *plan, const struct group *group,
                     const struct group_member *member)
{
    const struct group_member *first = group->members.items;
    const struct encoding *a = &first->encoding;
    const struct encoding *b = &member->encoding;
    if (!evsels_share_cpus(first->evsel, member->evsel))
        return false;
    if (first->evsel->is_level != member->evsel->is_level && !encoding_is_uncore(a))
        return false;
    if (plan_is_time_sliced(plan) &&
        (a->type == PERF_TYPE_BREAKPOINT || b->type == PERF_TYPE_BREAKPOINT))
        return false;
    if (!cgroups_are_same(first->evsel->cgroup, member->evsel->cgroup))
        return false;
    if (encoding_is_uncore(a) || encoding_is_uncore(b) || a->on_one_core_type ||
        b->on_one_core_type)
        return a->pmu == b->pmu && first->evsel->per_package == member->evsel->per_package;
    return true;
}

static struct placement add_member(struct planner *planner, const struct sched_group *sched_group,
                                   size_t first_group, const struct group_member *member)
{
    struct plan *plan = planner->plan;
    size_t index = first_group;
    while (index < plan->groups.count && !may_join(plan, &plan->groups.items[index], member))
        index++;
    if (index == plan->groups.count &&
        !APPEND(planner->arena, plan->groups,
                (struct group){.targets = targets_for(planner->arena, &plan->request, member),
                               .may_split = sched_group->is_flexible,
                               .set = sched_group->set,
                               .clock = NOWHERE,
                               .timekeeper = NOWHERE}))
        return (struct placement){0};
    struct group *group = &plan->groups.items[index];
    if (APPEND(planner->arena, group->members, *member))
        group->members.items[0].is_topdown |= member->is_topdown;
    plan->counter_slots += group->targets.count;
    if (member->encoding.config[0] != member->asked->config[0])
        planner_decide(planner,
                       "%s is counted by its alternative code 0x%" PRIx64 ", since 0x%" PRIx64
                       " does not fit beside the other events",
                       member->evsel->name, member->encoding.config[0], member->asked->config[0]);
    return (struct placement){.group = index, .member = group->members.count - 1};
}

/* A selector must lead its group. It is one of the sched group's own events, or else is added. */
static void lead_with_selector(struct planner *planner, const struct sched_group *sched_group)
{
    const struct group_member *needy = NULL;
    EACH (item, sched_group->items) {
        if ((*item)->status.reason || !(*item)->parts->encoding.selector)
            continue;
        if (member_is_selector((*item)->parts)) {
            struct plan_item *leader = *item;
            memmove(sched_group->items.items + 1, sched_group->items.items,
                    (size_t)(item - sched_group->items.items) * sizeof(struct plan_item *));
            sched_group->items.items[0] = leader;
            return;
        }
        needy = needy ? needy : (*item)->parts;
    }
    struct evsel *evsel = needy ? NEW(planner->arena, struct evsel, 1) : NULL;
    if (!evsel)
        return;
    struct group_member selector = selector_for(needy);
    *evsel = *needy->evsel;
    evsel->name = arena_printf(planner->arena, "r%" PRIx64, selector.encoding.config[0]);
    evsel->parts.items = NULL;
    evsel->parts.count = evsel->parts.capacity = 0;
    selector.evsel = evsel;
    selector.asked = APPEND(planner->arena, evsel->parts, selector.encoding);
    if (!selector.asked)
        return;
    add_member(planner, sched_group, planner->plan->groups.count, &selector);
    planner_decide(planner, "%s counts only while PMC4 selects its L2/L3 block, so %s leads it",
                   needy->evsel->name, evsel->name);
}

static void lead_with_slots(struct planner *planner, const struct sched_group *sched_group)
{
    const struct plan_item *leader =
        topdown_order(sched_group) ? sched_group->items.items[0] : NULL;
    if (leader && leader->is_added && !leader->claimed && !leader->status.reason)
        planner_decide(planner, "%s counts only in a group that slots leads, so slots is added",
                       leader->parts->owner);
}

static void add_witness(struct planner *planner, const struct sched_group *sched_group,
                        size_t first_group)
{
    const struct plan_item *witness = witness_among(&sched_group->items);
    if (!witness)
        return;
    witness->parts->is_topdown = true;
    const struct placement placement =
        add_member(planner, sched_group, first_group, witness->parts);
    if (planner->arena->failed)
        return;
    planner->plan->groups.items[placement.group].witness = placement.member;
    planner_decide(planner,
                   "in user mode alone, Linux can give slots another task's count, so %s is added "
                   "to check it",
                   witness->evsel->name);
}

/* Software events and tracepoints are always running, so grouping them costs no running time. */
static bool is_free_to_group(const struct sched_group *sched_group)
{
    const struct plan_item *item =
        sched_group->items.count == 1 ? sched_group->items.items[0] : NULL;
    if (!item || item->status.reason || item->part_count != 1 || item->evsel->cpus ||
        sched_group->set != EVERY_SET)
        return false;
    const uint32_t type = item->parts->encoding.type;
    return (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT) &&
           !item->evsel->modifiers.pinned && !item->evsel->modifiers.exclusive;
}

/* Without multiplexing, every event is on a counter at once, so one group can hold them all. */
static bool may_be_in_one_group(const struct plan *plan, const struct sched_group *sched_group)
{
    EACH (item, sched_group->items)
        if ((*item)->evsel->modifiers.pinned || (*item)->evsel->modifiers.exclusive ||
            (*item)->parts->encoding.selector || (*item)->topdown)
            return false;
    return plan->request.is_one_set && plan->request.multiplex == MULTIPLEX_NONE;
}

/* The first kernel group that the sched group's members may join. It is usually a new one. */
static size_t first_group_for(struct planner *planner, struct sched_group *sched_group,
                              size_t *shared)
{
    const size_t largest = 256; /* the kernel refuses a group whose read would pass 16 KiB */
    const struct plan *plan = planner->plan;
    if (!plan->request.reads_often || sched_group == planner->reference ||
        !(is_free_to_group(sched_group) || may_be_in_one_group(plan, sched_group)))
        return plan->groups.count;
    sched_group->is_flexible = true;
    if (*shared >= plan->groups.count || plan->groups.items[*shared].members.count >= largest ||
        !may_join(plan, &plan->groups.items[*shared], sched_group->items.items[0]->parts))
        *shared = plan->groups.count;
    return *shared;
}

static int in_typed_order(const void *a, const void *b)
{
    const struct sched_group *first = *(struct sched_group *const *)a;
    const struct sched_group *second = *(struct sched_group *const *)b;
    return ORDER(first->order, second->order);
}

static bool make_groups(struct planner *planner, struct error *error)
{
    struct plan *plan = planner->plan;
    SORT(planner->sched_groups, in_typed_order);
    size_t shared = NOWHERE;
    EACH (sched_group, planner->sched_groups) {
        const size_t first_group = first_group_for(planner, *sched_group, &shared);
        if (*sched_group == planner->reference && plan->sets > 1)
            plan->reference = first_group;
        lead_with_selector(planner, *sched_group);
        lead_with_slots(planner, *sched_group);
        const bool is_used = (*sched_group)->order != NOWHERE || plan->sets > 1;
        EACH (item, (*sched_group)->items) {
            const bool wanted = !(*item)->status.reason && is_used;
            for (size_t i = 0; wanted && i < (*item)->part_count && !planner->arena->failed; i++)
                (*item)->placements[i] =
                    add_member(planner, *sched_group, first_group, &(*item)->parts[i]);
        }
        add_witness(planner, *sched_group, first_group);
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
        const struct event *asked = &planner->plan->request.events->items[i];
        event->status = asked->evsel.status;
        if (event->status.code == STATUS_PARTIAL)
            planner_decide(planner, "%s will be partial: %s", asked->name, event->status.reason);
        EACH (use, planner->uses[i]) {
            if (use - planner->uses[i].items < (ptrdiff_t)planner->value_uses[i])
                event->status = status_weaker(event->status, use->item->status);
            if (use->evsel == NOWHERE || use->item->status.reason)
                continue;
            for (size_t part = 0; part < use->item->part_count; part++) {
                struct placement placement = use->item->placements[part];
                placement.evsel = use->evsel;
                APPEND(planner->arena, event->placements, placement);
            }
        }
    }
}

/* The reference takes the position of the first event that shares its counter, if there is one. */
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
    if (plan_is_time_sliced(plan))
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

const struct plan *plan_make(struct arena *arena, const struct plan_request *request,
                             struct error *error)
{
    const size_t count = request->events->count;
    struct plan *plan = NEW(arena, struct plan, 1);
    struct event_plan *events = NEW(arena, struct event_plan, count);
    struct planner planner = {.arena = arena,
                              .plan = plan,
                              .uses = NEW(arena, use_list, count),
                              .value_uses = NEW(arena, size_t, count)};
    if (!arena_ok(arena, error) || !plan)
        return NULL;
    *plan = (struct plan){.request = *request, .events = events, .tasks = 1, .reference = NOWHERE};
    make_sched_groups(&planner);
    if (!arena_ok(arena, error))
        return NULL;
    if (planner.reference)
        order_reference(&planner);
    pack_sets(&planner);
    if (!make_groups(&planner, error))
        return NULL;
    place_events(&planner);
    describe_sets(&planner);
    add_clocks(&planner);
    number_slots(plan);
    return arena_ok(arena, error) ? plan : NULL;
}

/* Gives each task the targets of the group's first task, which are one or else one for each CPU. */
static target_list targets_on_tasks(struct arena *arena, const struct group *group, size_t tasks)
{
    target_list targets = {0};
    for (size_t task = 0; task < tasks; task++)
        for (size_t i = 0; i < group->targets.count && group->targets.items[i].task == 0; i++)
            APPEND(arena, targets,
                   (struct counter_target){.task = (int)task, .cpu = group->targets.items[i].cpu});
    return targets;
}

const struct plan *plan_for_tasks(struct arena *arena, const struct plan *plan, size_t tasks)
{
    struct plan *copy = NEW(arena, struct plan, 1);
    if (!copy)
        return NULL;
    *copy = *plan;
    copy->tasks = tasks;
    copy->groups = (group_list){0};
    target_list targets = {0};
    EACH (group, plan->groups) {
        struct group *added = APPEND(arena, copy->groups, *group);
        if (!added || !plan_follows_tasks(group))
            continue;
        if (!targets.count || plan->request.by_task)
            targets = targets_on_tasks(arena, group, tasks);
        added->targets = targets;
    }
    number_slots(copy);
    return arena->failed ? NULL : copy;
}

bool watchpoints_are_alike(const struct evsel *a, const struct evsel *b)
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
