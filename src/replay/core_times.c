#include "replay/core_times.h"

#include <string.h>
#include <sys/param.h>

/* perf rounds each share of time to 0.01%, and reads one counter after another. */
static const value_t rounding = 0.0005L;

/* Returns times->count if the event is of no kind of core that is listed. */
static size_t index_of(const struct core_times *times, const struct recorded_event *event)
{
    size_t index = 0;
    while (index < times->count &&
           !(event->box && strcmp(times->items[index].core_type, event->box) == 0))
        index++;
    return index;
}

struct core_times core_times_of(const struct recording *recording, const struct place *place)
{
    struct core_times times = {0};
    const struct row *longest = NULL;
    EACH (cell, *place) {
        const struct recorded_event *event = &recording->events.items[cell->event];
        if (!event->box || !event->evsel.parts.count || !event->evsel.parts.items->on_one_core_type)
            continue;
        const size_t index = index_of(&times, event);
        if (index == MOST_CORE_TYPES)
            continue;
        times.count = MAX(times.count, index + 1);
        times.items[index].core_type = event->box;
        times.items[index].running_ns = MAX(times.items[index].running_ns, cell->row->running_ns);
        if (!longest || cell->row->running_ns > longest->running_ns)
            longest = cell->row;
    }
    if (times.count < 2 || !longest->enabled_ns)
        return (struct core_times){0};
    for (size_t i = 0; i < times.count; i++)
        times.total_ns += times.items[i].running_ns;
    times.share = times.total_ns / longest->enabled_ns;
    /* Whole CPUs have times of their own, which add up to more. */
    if (times.share <= 0 || times.share > 1 + rounding)
        return (struct core_times){0};
    times.share = times.share >= 1 - rounding ? 1 : times.share;
    return times;
}

struct count_value core_times_rescale(const struct core_times *times,
                                      const struct recorded_event *event, struct count_value count)
{
    static const struct count_status multiplexed = {
        STATUS_SCALED, CAUSE_MULTIPLEXED,
        "an estimate: the event had a counter for only a part of the time on its kind of core"};
    const size_t index = index_of(times, event);
    if (index == times->count || count.status.code > STATUS_NOT_COUNTED)
        return count;
    const value_t own_ns = times->items[index].running_ns / times->share;
    if (own_ns == 0 && times->share == 1)
        return (struct count_value){0}; /* the task never ran on that kind */
    if (!count.running_ns)
        return count;
    /* The times are exact, but perf 6.1 cuts the share that raw comes from to a whole percent. */
    count.value *= (value_t)times->items[index].running_ns / times->total_ns;
    count.raw = count.value * MIN(count.running_ns / own_ns, 1);
    if (count.running_ns >= own_ns * (1 - rounding))
        return (struct count_value){count.value, count.value, count.running_ns,
                                    .running_ns = count.running_ns};
    count.enabled_ns = (uint64_t)own_ns;
    count.status = count.status.code == STATUS_SCALED ? multiplexed : count.status;
    return count;
}
