/*
 * From Ice Lake on, Intel's top-down events are shares of the event slots, read from one register.
 * They take no counter, open only in a group that slots leads, and count what its modifiers allow.
 */
#include <string.h>

#include "base/text.h"
#include "vendor/x86_constraints.h"
#include "plan/planner.h"

/* The codes are event 0 with unit masks 0x80 to 0x87. A small core has ordinary events instead. */
const struct encoding *topdown_part(const struct planner *planner, const struct term *term)
{
    EACH (part, term->parts)
        if (part->type == PERF_TYPE_RAW && (part->config[0] & ~0x700ULL) == 0x8000 &&
            same_word(catalog_cpu(planner->plan->request.catalog)->vendor, "intel"))
            return part;
    return NULL;
}

const struct term *topdown_leader(const struct planner *planner, const struct term *term,
                                  const struct encoding *part)
{
    struct term *leader = NEW(planner->arena, struct term, 1);
    if (!leader)
        return NULL;
    *leader = (struct term){
        .name = "slots", .modifiers = term->modifiers, .cgroup = term->cgroup, .cpus = term->cpus};
    const struct encoding slots = {.pmu_name = part->pmu_name,
                                   .pmu = part->pmu,
                                   .on_one_core_type = part->on_one_core_type,
                                   .type = part->type,
                                   .config = {INTEL_SLOTS}};
    return APPEND(planner->arena, leader->parts, slots) ? leader : NULL;
}

static bool is_share(const struct item *item)
{
    return item->topdown != NULL;
}

static bool is_slots(const struct item *item)
{
    return item->asked->type == PERF_TYPE_RAW && item->asked->config[0] == INTEL_SLOTS;
}

/* Keeps the order among those that move, and tells how many did. */
static size_t move_to_front(const item_list *items, bool (*test)(const struct item *))
{
    size_t moved = 0;
    for (size_t i = 0; i < items->count; i++) {
        struct item *item = items->items[i];
        if (!test(item))
            continue;
        memmove(items->items + moved + 1, items->items + moved,
                (i - moved) * sizeof(struct item *));
        items->items[moved++] = item;
    }
    return moved;
}

bool topdown_order(const struct bundle *bundle)
{
    return move_to_front(&bundle->items, is_share) && move_to_front(&bundle->items, is_slots);
}
