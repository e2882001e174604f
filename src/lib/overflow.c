#include "lib/overflow.h"

#include <errno.h>

#include "lib/last_error.h"
#include "lib/set.h"

int overflow_fit(const ctr_set *set, struct evlist *evlist)
{
    const struct overflow *overflow = &set->overflow;
    if (!overflow->callback)
        return 0;
    const struct evlist_entry *entry = &evlist->entries[overflow->index];
    const size_t slot = entry->slots ? entry->slots->items[0] : NOWHERE;
    const struct group *group = entry->slots ? plan_group_of(evlist->job.plan, slot) : NULL;
    if (group && plan_follows_tasks(group)) {
        if (overflow->trigger == CTR_INTERRUPT && !set_uses_ebb(set)) {
            evlist->sampled = &group->members.items[slot - group->first_slot];
            evlist->sampled_slots = entry->slots;
            evlist->period = overflow->period;
        }
        return 0;
    }
    return failure(EOPNOTSUPP,
                   "%s cannot overflow: it is not one counter of this thread, but a formula, a "
                   "sum, a scaled or uncore event, or a time that the library takes",
                   entry->counted.name);
}

bool overflow_call(ctr_set *set, uint64_t count, const void *address, void *context)
{
    struct overflow *overflow = &set->overflow;
    const uint64_t periods = count / overflow->period;
    if (overflow->periods >= periods)
        return false;
    /* A timer can't tell where the earlier ones ended. */
    if (overflow->trigger != CTR_INTERRUPT)
        overflow->periods = periods - 1;
    const struct ctr_overflow call = {.set = set,
                                      .index = overflow->index,
                                      .count = (int64_t)count,
                                      .address = address,
                                      .context = context,
                                      .data = overflow->data};
    while (overflow->periods < periods) {
        overflow->periods++;
        overflow->callback(&call);
    }
    return true;
}

static int check(const ctr_set *set, const struct overflow *overflow)
{
    const struct ctr_options *options = &set->options;
    if (overflow->index >= set->evlist->count)
        return failure(EINVAL, "the set has no value %zu; its last is %zu", overflow->index,
                       set->evlist->count - 1);
    if (!overflow->period || overflow->period > INT64_MAX)
        return failure(EINVAL, "the period must be from 1 to 2^63 - 1");
    if ((unsigned)overflow->trigger > CTR_REAL_TIMER)
        return failure(EINVAL, "the trigger is none that this version of the library knows");
    if (options->scope != CTR_SCOPE_THREAD || options->flags & CTR_INHERIT)
        return failure(EOPNOTSUPP, "only a set of one thread can overflow; give each thread its "
                                   "own, with CTR_SCOPE_THREAD and without CTR_INHERIT");
    if (options->multiplex != CTR_MULTIPLEX_NONE)
        return failure(EOPNOTSUPP,
                       "a multiplexed set cannot overflow, as its counts are estimates");
    if (set_uses_ebb(set) && overflow->trigger != CTR_INTERRUPT)
        return failure(EOPNOTSUPP, "a set with CTR_EBB has no timers; use CTR_INTERRUPT");
    return 0;
}

int ctr_on_overflow(ctr_set *set, size_t index, uint64_t period, enum ctr_trigger trigger,
                    ctr_callback callback, void *data)
{
    if (!set || !set->evlist)
        return failure(EINVAL, "the set has no events");
    if (set->is_running)
        return failure(EBUSY, "the set is running; stop it before changing its callback");
    const struct overflow before = set->overflow;
    const struct overflow wanted = {callback, data, index, period, trigger, 0};
    int result = callback ? check(set, &wanted) : 0;
    if (result < 0)
        return result;
    set->overflow = wanted;
    result = set_remake(set, NULL);
    if (result < 0)
        set->overflow = before;
    return result < 0 ? result : 0;
}
