/* Which bundles of a rotation need to take turns at all. The others' counts are exact. */
#include "plan/planner.h"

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

void exempt_from_slices(const struct planner *planner)
{
    EACH (sched_group, planner->sched_groups)
        if ((*sched_group)->set == 0 && !must_give_way(planner, *sched_group))
            (*sched_group)->set = EVERY_SET;
    even_out_watchpoints(planner);
}
