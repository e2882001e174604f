#include "lib/region/read_skew.h"

#include "result/slot_sum.h"

struct hybrid_times {
    uint64_t first_enabled_ns; /* it is read before any time running */
    uint64_t max_enabled_ns;
    uint64_t running_ns; /* on all kinds of core together */
    size_t kinds_run_on;
};

/* The least time running of that kind's counters, which is all the time there if none waited. */
static uint64_t time_run_on(const struct shm_config *config, const struct region_reading *readings,
                            uint32_t core_type)
{
    uint64_t running_ns = UINT64_MAX;
    for (size_t i = 0; i < config->counter_count; i++)
        if (config->counters[i].core_type == core_type)
            running_ns = MIN(running_ns, readings[i].enabled_ns - readings[i].count.waited_ns);
    return running_ns;
}

static bool is_first_of_its_kind(const struct shm_config *config, size_t counter)
{
    size_t first = 0;
    while (config->counters[first].core_type != config->counters[counter].core_type)
        first++;
    return first == counter;
}

static struct hybrid_times times_of(const struct shm_config *config,
                                    const struct region_reading *readings)
{
    struct hybrid_times times = {0};
    for (size_t i = 0; i < config->counter_count; i++) {
        if (!config->counters[i].core_type)
            continue;
        if (!times.first_enabled_ns)
            times.first_enabled_ns = readings[i].enabled_ns;
        times.max_enabled_ns = MAX(times.max_enabled_ns, readings[i].enabled_ns);
        if (!is_first_of_its_kind(config, i))
            continue;
        const uint64_t running_ns = time_run_on(config, readings, config->counters[i].core_type);
        times.running_ns += running_ns;
        times.kinds_run_on += running_ns > 0;
    }
    return times;
}

static int64_t lead_of(uint64_t enabled_ns, const struct hybrid_times *times)
{
    return (int64_t)(enabled_ns - times->running_ns);
}

void read_skew_learn(struct read_skew *skew, const struct region_reading *first,
                     const struct region_reading *second)
{
    const struct hybrid_times earlier = times_of(skew->config, first);
    const struct hybrid_times later = times_of(skew->config, second);
    skew->first_lead_ns = MIN(skew->first_lead_ns, lead_of(later.first_enabled_ns, &earlier));
    skew->max_lead_ns = MIN(skew->max_lead_ns, lead_of(later.max_enabled_ns, &earlier));
}

uint64_t read_skew_doubt(const struct read_skew *skew, const struct region_reading *readings)
{
    const struct hybrid_times times = times_of(skew->config, readings);
    const int64_t excess_ns = lead_of(times.max_enabled_ns, &times) - skew->max_lead_ns;
    return excess_ns > MOST_CORE_TYPE_SKEW_NS ? times.max_enabled_ns : 0;
}

void read_skew_remove(const struct read_skew *skew, struct region_reading *readings,
                      uint64_t doubt_ns)
{
    const struct shm_config *config = skew->config;
    const struct hybrid_times times = times_of(config, readings);
    const bool has_waited =
        lead_of(times.first_enabled_ns, &times) > skew->first_lead_ns + POOL_SLACK_NS ||
        (doubt_ns && lead_of(doubt_ns, &times) > skew->max_lead_ns + POOL_SLACK_NS);
    /* On one kind of core, each counter's own two times are of one moment. */
    if (has_waited || times.kinds_run_on < 2)
        return;
    for (size_t i = 0; i < config->counter_count; i++) {
        const uint32_t core_type = config->counters[i].core_type;
        if (!core_type)
            continue;
        const uint64_t running_ns = time_run_on(config, readings, core_type);
        readings[i].enabled_ns = times.running_ns;
        readings[i].count.waited_ns = times.running_ns - running_ns;
    }
}
