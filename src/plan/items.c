/* Makes the planner's items from evsels, and adds the slots events that top-down ones need. */
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/domain.h"
#include "plan/planner.h"
#include "vendor/x86_constraints.h"

struct plan_item *new_item(struct planner *planner, const struct evsel *evsel, size_t first,
                           size_t count, const char *owner)
{
    struct plan_item *item = NEW(planner->arena, struct plan_item, 1);
    struct group_member *parts = NEW(planner->arena, struct group_member, count);
    struct placement *placements = NEW(planner->arena, struct placement, count);
    if (!item || !parts || !placements)
        return NULL;
    const struct encoding *asked = &evsel->parts.items[first];
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct group_member){
            .evsel = evsel, .encoding = asked[i], .asked = &asked[i], .owner = owner};
    *item = (struct plan_item){evsel, asked, parts, count, .placements = placements};
    return item;
}

/*
 * From Ice Lake on, Intel's top-down events are fractions of the event "slots", read from one
 * register. They take no counter, open only in a group that slots leads, and count only what the
 * modifiers of slots allow.
 *
 * This gives the evsel's part that is such an event, or NULL. Their codes are event 0 with unit
 * masks 0x80 to 0x87. A small core has ordinary events instead.
 */
static const struct encoding *topdown_part(const struct planner *planner, const struct evsel *evsel)
{
    EACH (part, evsel->parts)
        if (part->type == PERF_TYPE_RAW && (part->config[0] & ~0x700ULL) == 0x8000 &&
            text_equal_nocase(catalog_cpu(planner->plan->request.catalog)->vendor, "intel"))
            return part;
    return NULL;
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

/* Makes an item for another event with the PMU and modifiers of a top-down event; or gives NULL. */
static struct plan_item *new_companion(struct planner *planner, const struct plan_item *share,
                                       const char *name, uint64_t code)
{
    struct evsel *evsel = NEW(planner->arena, struct evsel, 1);
    if (!evsel)
        return NULL;
    *evsel = (struct evsel){.name = name,
                            .modifiers = share->evsel->modifiers,
                            .cgroup = share->evsel->cgroup,
                            .cpus = share->evsel->cpus};
    const struct encoding encoding = {.pmu_name = share->topdown->pmu_name,
                                      .pmu = share->topdown->pmu,
                                      .on_one_core_type = share->topdown->on_one_core_type,
                                      .type = share->topdown->type,
                                      .config = {code}};
    if (!APPEND(planner->arena, evsel->parts, encoding))
        return NULL;
    return new_item(planner, evsel, 0, 1, share->parts->owner);
}

static void add_leader_and_witness(struct planner *planner, struct plan_item *share, use_list *uses)
{
    struct plan_item *leader = new_companion(planner, share, "slots", INTEL_SLOTS);
    if (leader) {
        leader->is_added = true;
        APPEND(planner->arena, *uses, (struct item_use){NOWHERE, leader});
    }
    if (domain_excluded(share->evsel) & DOMAIN_KERNEL)
        share->witness = new_companion(planner, share, "topdown.slots_p", INTEL_GENERAL_SLOTS);
}

struct plan_item *witness_among(const item_list *items)
{
    EACH (item, *items)
        if ((*item)->witness && !(*item)->status.reason)
            return (*item)->witness;
    return NULL;
}

use_list make_items(struct planner *planner, const struct event *event, size_t *value_uses)
{
    use_list uses = {0};
    const evsel_list evsels = event_counted_evsels(event);
    EACH (evsel, evsels) {
        const size_t parts = evsel->parts.count;
        const size_t step = parts && evsel->parts.items[0].type == PERF_TYPE_BREAKPOINT ? 1 : parts;
        for (size_t first = 0; first < parts; first += step) {
            struct plan_item *item = new_item(planner, evsel, first, step, event->name);
            if (!item)
                return uses;
            item->topdown = topdown_part(planner, evsel);
            if (item->topdown) {
                item->parts[item->topdown - item->asked].is_topdown = true;
                add_leader_and_witness(planner, item, &uses);
            }
            APPEND(planner->arena, uses, (struct item_use){(size_t)(evsel - evsels.items), item});
        }
        if ((size_t)(evsel - evsels.items) < evsels.count - event->threshold_operands)
            *value_uses = uses.count;
    }
    return uses;
}
