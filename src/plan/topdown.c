/*
 * From Ice Lake on, Intel's top-down events are fractions of the event "slots", read from one
 * register. They take no counter, open only in a group that slots leads, and count only what the
 * modifiers of slots allow.
 */

#include "base/text.h"
#include "plan/planner.h"
#include "vendor/x86_constraints.h"

#include <string.h>

/* The codes are event 0 with unit masks 0x80 to 0x87. A small core has ordinary events instead. */
const struct encoding *topdown_part(const struct planner *planner, const struct evsel *evsel)
{
    EACH (part, evsel->parts)
        if (part->type == PERF_TYPE_RAW && (part->config[0] & ~0x700ULL) == 0x8000 &&
            text_equal_nocase(catalog_cpu(planner->plan->request.catalog)->vendor, "intel"))
            return part;
    return NULL;
}

const struct evsel *topdown_leader(const struct planner *planner, const struct evsel *evsel,
                                   const struct encoding *part)
{
    struct evsel *leader = NEW(planner->arena, struct evsel, 1);
    if (!leader)
        return NULL;
    *leader = (struct evsel){.name = "slots",
                             .modifiers = evsel->modifiers,
                             .cgroup = evsel->cgroup,
                             .cpus = evsel->cpus};
    const struct encoding slots = {.pmu_name = part->pmu_name,
                                   .pmu = part->pmu,
                                   .on_one_core_type = part->on_one_core_type,
                                   .type = part->type,
                                   .config = {INTEL_SLOTS}};
    return APPEND(planner->arena, leader->parts, slots) ? leader : NULL;
}

static bool is_share(const struct plan_item *item)
{
    return item->topdown != NULL;
}

static bool is_slots(const struct plan_item *item)
{
    return item->asked->type == PERF_TYPE_RAW && item->asked->config[0] == INTEL_SLOTS;
}

/* Moves the items that pass the test to the front, in order, and returns how many there are. */
static size_t move_to_front(const item_list *items, bool (*test)(const struct plan_item *))
{
    size_t moved = 0;
    for (size_t i = 0; i < items->count; i++) {
        struct plan_item *item = items->items[i];
        if (!test(item))
            continue;
        memmove(items->items + moved + 1, items->items + moved,
                (i - moved) * sizeof(struct plan_item *));
        items->items[moved++] = item;
    }
    return moved;
}

bool topdown_order(const struct sched_group *sched_group)
{
    if (move_to_front(&sched_group->items, is_share) == 0)
        return false;
    return move_to_front(&sched_group->items, is_slots) > 0;
}
