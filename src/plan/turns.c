/* Which bundles of a rotation need to take turns at all. The others' counts are exact. */
#include "plan/planner.h"

static bool needs_place_of(const struct item *later, const struct item *item)
{
    return items_compete(item, later) &&
           (!item_is_watchpoint(item) || watchpoints_are_alike(item->term, later->term));
}

static bool must_give_way(const struct planner *planner, const struct bundle *bundle)
{
    EACH (other, planner->bundles)
        for (size_t i = 0; i < (*other)->items.count && (*other)->set > 0; i++)
            EACH (item, bundle->items)
                if (needs_place_of((*other)->items.items[i], *item))
                    return true;
    return false;
}

/* Those that take turns, if each can have any register in any turn; else none. */
static bundle_list loose_watchpoints(const struct planner *planner)
{
    bundle_list found = {0};
    EACH (bundle, planner->bundles) {
        EACH (item, (*bundle)->items) {
            if ((*bundle)->set == EVERY_SET || !item_is_watchpoint(*item))
                continue;
            if ((*bundle)->items.count > 1 || (*item)->term->parts.count > 1 ||
                (found.count &&
                 !watchpoints_are_alike((*item)->term, found.items[0]->items.items[0]->term)))
                return (bundle_list){0};
            APPEND(planner->arena, found, *bundle);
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
    const bundle_list all = loose_watchpoints(planner);
    const size_t turns = (size_t)planner->plan->sets;
    size_t registers = 0;
    EACH (bundle, all)
        registers += (*bundle)->set == 0;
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

void spare_from_turns(const struct planner *planner)
{
    EACH (bundle, planner->bundles)
        if ((*bundle)->set == 0 && !must_give_way(planner, *bundle))
            (*bundle)->set = EVERY_SET;
    even_out_watchpoints(planner);
}
