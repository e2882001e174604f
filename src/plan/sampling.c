#include "plan/sampling.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "base/text.h"
#include "sys/file.h"
#include "sys/process.h"

enum {
    DEFAULT_RATE_LIMIT = 100000,
    SHORTEST_CLOCK_PERIOD_NS = 14000, /* the kernel fires no sooner than 10 us, whatever is drawn */
};

uint64_t member_period(const struct group_member *member)
{
    const uint32_t type = member->encoding.type;
    if (member->is_topdown)
        return 0;
    if (encoding_is_core(&member->encoding))
        return 1000000;
    if (evsel_is_cpu_time(member->evsel))
        return NS_PER_MS / 4;
    return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
           type == PERF_TYPE_BREAKPOINT;
}

/* A period, and the most samples a second that it gives on a fast core. */
struct pace {
    uint64_t period, peak_rate;
};

/*
 * A rare event needs a short period to get any samples. An event that is not known to be rare may
 * occur several times a cycle, and a short period would have it throttled, which spoils its total.
 */
static struct pace pace_of_core_event(const struct evsel *evsel)
{
    static const struct {
        char names[96];
        struct pace pace;
    } kinds[] = {
        {"*@(pend|outstanding)*", {2000000, 25000}}, /* each waiting miss counts in every cycle */
        {"*@(cycles|stall)*", {1000000, 5000}},
        {"@(branch-misses|branch-load-misses|*br?(n)_mis*|*br_mpred*)", {10000, 20000}},
        {"@(cache-misses|LLC-*-misses|?TLB-*-misses|node-*|*retired.*miss*|l[23l]*_cache_refill*)",
         {10000, 30000}},
        {"@(cache-references|LLC-*|L1-*-misses|l1?_cache_refill*)", {50000, 20000}},
        {"@(branches|branch-instructions|branch-loads|br_inst_retired*|br_retired)",
         {400000, 15000}},
    };
    const char *name = evsel->meaning ? evsel->meaning : evsel->spec ? evsel->spec : evsel->name;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (glob_matches_nocase(kinds[i].names, name))
            return kinds[i].pace;
    return (struct pace){2000000, 15000};
}

/* Like member_period(), for a split by function, which needs many more samples of rare events. */
static uint64_t function_period(const struct plan *plan, const struct group_member *member)
{
    const struct evsel *evsel = member->evsel;
    const uint64_t usual = member_period(member);
    if (usual && evsel->sample_period)
        return MAX(evsel->sample_period, evsel_is_cpu_time(evsel) ? SHORTEST_CLOCK_PERIOD_NS : 1);
    if (usual <= 1)
        return usual;
    /* A timer's interrupt can cost 20 us in a virtual machine, which is 2% of this period. */
    static const struct pace clock_pace = {NS_PER_MS, 1000};
    const struct pace pace = evsel_is_cpu_time(evsel) ? clock_pace : pace_of_core_event(evsel);
    /* The kernel lowers its limit by itself where interrupts are slow, as in a virtual machine. */
    const uint64_t safe_rate = MAX(plan->request.max_sample_rate / 2, 1);
    return MAX(pace.period, pace.period * pace.peak_rate / safe_rate);
}

uint64_t period_chance(void)
{
    static uint64_t draws;
    const char *seed = getenv("CTRSTAT_SEED");
    const uint64_t now = sys_now_ns();
    const uint64_t start = seed && *seed ? hash_of(seed, strlen(seed)) : hash_of(&now, sizeof now);
    draws++;
    return hash_more(start, &draws, sizeof draws);
}

/* Any fixed period, even a prime, falls in step with some loops and with their task switches. */
uint64_t period_draw(uint64_t middle, uint64_t chance)
{
    return middle > 1 ? middle - middle / 4 + chance % (middle / 2) : middle;
}

uint64_t period_upper_bound(uint64_t middle)
{
    return middle + middle / 4;
}

uint64_t sampling_rate_limit(const struct machine *machine)
{
    const long limit =
        sys_read_long(machine->root, "/proc/sys/kernel/perf_event_max_sample_rate", 0);
    return limit > 0 ? (uint64_t)limit : DEFAULT_RATE_LIMIT;
}

bool kernel_keeps_tasks_apart(void)
{
    return sys_kernel_is_at_least(6, 12);
}

void attributes_keep_tasks_apart(union perf_attr *attr)
{
    if (kernel_keeps_tasks_apart())
        attr->fields.sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_TID;
}

void attributes_add_time(union perf_attr *attr)
{
    attr->fields.sample_type |= PERF_SAMPLE_TIME;
    attr->fields.sample_id_all = attr->fields.use_clockid = 1;
    attr->fields.clockid = CLOCK_MONOTONIC;
}

static void add_tracking(const struct plan *plan, union perf_attr *attr)
{
    attr->fields.task = attr->fields.comm = attr->fields.comm_exec = 1;
    attr->fields.mmap = attr->fields.mmap2 = 1;
    attr->fields.build_id = sys_kernel_is_at_least(5, 12);
    if (plan->request.inherit)
        attributes_keep_tasks_apart(attr);
}

static void add_code_samples(uint64_t period, union perf_attr *attr)
{
    attr->fields.sample_period = period;
    attr->fields.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    /*
     * One hit of a tracepoint may count for many, which this field then tells. With a longer
     * period it would make a software event sample every hit all the same.
     */
    if (period == 1)
        attr->fields.sample_type |= PERF_SAMPLE_PERIOD;
}

void attributes_add_records(const struct plan *plan, const struct group *group,
                            const struct group_member *member, union perf_attr *attr)
{
    attributes_add_time(attr);
    if (group->is_tracker) {
        add_tracking(plan, attr);
    } else if (plan->request.by_function) {
        add_code_samples(group->is_stopwatch ? 0 : function_period(plan, member), attr);
    } else if (plan->request.by_samples) {
        attr->fields.sample_period = member_period(member);
        attr->fields.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD;
    } else {
        attr->fields.inherit_stat = 1;
    }
}
