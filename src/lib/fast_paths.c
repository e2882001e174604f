#include "lib/fast_paths.h"

#include "lib/user_page.h"

bool fast_paths_may_read_registers(const struct evlist *evlist)
{
    return PMC_IS_READABLE && evlist->options->scope == CTR_SCOPE_THREAD &&
           !(evlist->options->flags & (CTR_INHERIT | CTR_SYSCALL_READS));
}

static bool is_one_plain_group(const struct evlist *evlist)
{
    const struct plan *plan = evlist->job.plan;
    if (plan->groups.count != 1 || plan->groups.items->targets.count != 1 ||
        plan->groups.items->targets.items->task == NO_TASK)
        return false;
    for (size_t slot = 0; slot < plan->counter_slots; slot++)
        if (evlist->counting.counters.slots[slot].leader != 0)
            return false;
    for (size_t i = 0; i < evlist->count; i++)
        if (evlist->entries[i].slot == NOWHERE)
            return false;
    return true;
}

/* Gives the slot's user page, which is mapped on first use, or NULL. */
static struct perf_event_mmap_page *map_slot(const struct evlist *evlist, size_t slot)
{
    if (!evlist->pages[slot])
        evlist->pages[slot] = sys_perf_map(evlist->counting.counters.slots[slot].fd, 0, false);
    return evlist->pages[slot];
}

static void map_core_types(struct evlist *evlist)
{
    if (!fast_paths_may_read_registers(evlist) || plan_is_time_sliced(evlist->job.plan))
        return;
    for (size_t i = 0; i < evlist->count; i++)
        if (!evlist->entries[i].slots ||
            !evlist->aggregation.row_specs.items[i].sums->pools_core_types)
            return;
    if (!hybrid_counters_are_readable())
        return;
    for (size_t i = 0; i < evlist->count; i++)
        EACH (slot, *evlist->entries[i].slots)
            if (!map_slot(evlist, *slot))
                return;
    evlist->core_type_reader = this_thread();
}

void fast_paths_choose(struct evlist *evlist)
{
    if (evlist->throttle.ring || evlist->counting.watch.is_open || evlist->loss)
        return;
    if (!is_one_plain_group(evlist)) {
        map_core_types(evlist);
        return;
    }
    const struct group *group = evlist->job.plan->groups.items;
    evlist->group = evlist->counting.counters.slots[0].fd;
    evlist->group_size = group->members.count;
    EACH (member, group->members)
        if (!fast_paths_may_read_registers(evlist) || !encoding_is_core(&member->encoding))
            return;
    for (size_t i = 0; i < evlist->count; i++) {
        struct evlist_entry *entry = &evlist->entries[i];
        entry->page = map_slot(evlist, entry->slot);
        if (!entry->page)
            return;
    }
    evlist->reader = this_thread();
}

void fast_paths_copy_zero(const struct evlist *evlist)
{
    for (size_t i = 0; i < evlist->count; i++) {
        struct evlist_entry *entry = &evlist->entries[i];
        entry->skew_ns = 0;
        if (entry->slot == NOWHERE)
            continue;
        const struct reading *zero = &evlist->zero[entry->slot];
        entry->zero = zero->value;
        entry->waited_ns = zero->enabled_ns - zero->running_ns;
    }
}
