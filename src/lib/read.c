/*
 * ctr_read() takes the fastest path that gives an exact count: the counters' registers, then one
 * read() of the group, and last the aggregation that ctrstat's reports use.
 */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "lib/last_error.h"
#include "lib/set.h"
#include "lib/user_page.h"

/* The aggregation's own reasons for these two cases advise options of ctrstat's command line. */
static const char *reason_for(struct count_status status, const struct row *row)
{
    if (status.code == STATUS_SCALED && status.cause != CAUSE_STALE_SLOTS)
        return "an estimate: the event was multiplexed with other events, and was scaled up to "
               "the whole time";
    if (status.code == STATUS_NOT_COUNTED && row->running_ns < row->enabled_ns &&
        (!row->running_ns || status.cause == CAUSE_NEVER_SCHEDULED))
        return "never got a counter: another set or program may hold them, or the time was too "
               "short for its turn";
    return status.reason;
}

static int64_t rounded_count(value_t value)
{
    const value_t rounded = value + (value < 0 ? -0.5L : 0.5L);
    if (rounded >= INT64_MAX)
        return INT64_MAX;
    return rounded <= INT64_MIN ? INT64_MIN : (int64_t)rounded;
}

static struct ctr_value value_of(const struct evlist_entry *entry, const struct row *row,
                                 bool has_run)
{
    const struct count_status status =
        has_run ? row->status : status_new(STATUS_NOT_COUNTED, "the set has not been started");
    const bool has_value = status_has_value(status.code);
    struct ctr_value value = entry->counted;
    value.count = has_value ? rounded_count(row->value) : -1;
    value.value = has_value ? (double)row->value : (double)NAN;
    value.reason = reason_for(status, row);
    if (!has_value)
        value.status = CTR_NOT_COUNTED;
    else if (status.code == STATUS_SCALED)
        value.status = CTR_SCALED;
    else
        value.status = status.reason ? CTR_PARTIAL : CTR_COUNTED;
    value.share = row->enabled_ns ? (float)((double)row->running_ns / (double)row->enabled_ns)
                                  : (float)has_value;
    return value;
}

/* When a count is complete, any time that its core types seem to have missed is clock skew. */
static void learn_skew(const struct evlist *evlist, struct evlist_entry *entry)
{
    uint64_t most_enabled_ns = 0;
    uint64_t running_ns = 0;
    EACH (slot, *entry->slots) {
        const struct reading reading =
            aggregate_difference(evlist->zero, evlist->counting.snapshot, *slot);
        most_enabled_ns = MAX(most_enabled_ns, reading.enabled_ns);
        running_ns += reading.running_ns;
    }
    entry->skew_ns = (int64_t)(most_enabled_ns - running_ns);
}

static __attribute__((noinline)) int read_in_full(ctr_set *set, struct ctr_value *values)
{
    struct evlist *evlist = set->evlist;
    multiplex_thread_lock(&set->multiplex_thread);
    evlist_read(evlist);
    multiplex_thread_unlock(&set->multiplex_thread);
    aggregate_rows(&evlist->aggregation, evlist->zero, evlist->counting.snapshot, evlist->rows);
    for (size_t i = 0; i < evlist->count; i++) {
        values[i] = value_of(&evlist->entries[i], &evlist->rows[i], set->has_run);
        if (evlist->core_type_reader == this_thread() && values[i].status == CTR_COUNTED)
            learn_skew(evlist, &evlist->entries[i]);
    }
    return (int)evlist->count;
}

static inline void set_counted(struct ctr_value *value, const struct evlist_entry *entry,
                               uint64_t raw)
{
    const int64_t count = (int64_t)(raw - entry->zero);
    const size_t numbers = offsetof(struct ctr_value, name);
    memcpy((char *)value + numbers, (const char *)&entry->counted + numbers,
           sizeof *value - numbers);
    value->count = count;
    value->value = (double)count;
}

static int read_by_syscall(ctr_set *set, struct ctr_value *values)
{
    const struct evlist *evlist = set->evlist;
    if (evlist->group < 0 || !set->has_run)
        return read_in_full(set, values);
    const struct group_counts counts = group_read(evlist->group, evlist->words, evlist->group_size);
    if (!counts.values || counts.count != (ssize_t)evlist->group_size)
        return read_in_full(set, values);
    for (size_t i = 0; i < evlist->count; i++) {
        const struct evlist_entry *entry = &evlist->entries[i];
        if (counts.enabled_ns - counts.running_ns != entry->waited_ns)
            return read_in_full(set, values);
        set_counted(&values[i], entry, counts.values[entry->slot]);
    }
    return (int)evlist->count;
}

/*
 * The sum is exact if the counter of the current core type has waited only while the others ran.
 * Otherwise it was multiplexed, and read_in_full() makes an estimate.
 */
static bool read_entry_on_core_types(const struct evlist *evlist, const struct evlist_entry *entry,
                                     struct ctr_value *value)
{
    uint64_t count = 0;
    int64_t missed_ns = 0;
    int on_counters = 0;
    EACH (slot, *entry->slots) {
        const struct reading *zero = &evlist->zero[*slot];
        struct hybrid_reading reading;
        if (!hybrid_read(evlist->pages[*slot], &reading))
            return false;
        count += reading.value - zero->value;
        on_counters += reading.is_on_counter;
        if (reading.is_on_counter)
            missed_ns += (int64_t)(reading.waited_ns - (zero->enabled_ns - zero->running_ns));
        else
            missed_ns -= (int64_t)(reading.running_ns - zero->running_ns);
    }
    if (on_counters != 1 || missed_ns > entry->skew_ns + POOL_SLACK_NS)
        return false;
    set_counted(value, entry, count);
    return true;
}

/* values may be NULL, to learn only whether it would work. */
static bool read_on_core_types(const struct evlist *evlist, struct ctr_value *values)
{
    struct ctr_value unused;
    if (evlist->core_type_reader != this_thread())
        return false;
    for (size_t i = 0; i < evlist->count; i++)
        if (!read_entry_on_core_types(evlist, &evlist->entries[i], values ? &values[i] : &unused))
            return false;
    return true;
}

static __attribute__((noinline)) int read_slowly(ctr_set *set, struct ctr_value *values,
                                                 size_t capacity)
{
    set_notice_fork(set);
    if (!set || !set->evlist)
        return failure(EINVAL, "the set has no events");
    if (capacity < set->evlist->count)
        return failure(ERANGE, "the set has %zu values, and there is room for %zu",
                       set->evlist->count, capacity);
    if (!values)
        return failure(EINVAL, "the values are NULL");
    if (set->evlist->core_type_reader && read_on_core_types(set->evlist, values))
        return (int)set->evlist->count;
    return set_uses_ebb(set) && set->has_run ? ebb_read(set, values) : read_by_syscall(set, values);
}

static inline __attribute__((always_inline)) bool read_entry(const struct evlist_entry *entry,
                                                             struct ctr_value *value)
{
    struct user_reading reading;
    if (!user_page_read(entry->page, pmc_read, &reading) || reading.waited_ns != entry->waited_ns)
        return false;
    set_counted(value, entry, reading.value);
    return true;
}

/* Every instruction here is in the caller's next count, so the first value is outside the loop. */
int ctr_read(ctr_set *set, struct ctr_value *values, size_t capacity)
{
    if (!PMC_IS_READABLE || !set || !*set->has_own_evlist)
        return read_slowly(set, values, capacity);
    const struct evlist *evlist = set->evlist;
    if (evlist->reader != this_thread() || capacity < evlist->count || !values)
        return read_slowly(set, values, capacity);
    const size_t count = evlist->count;
    const struct evlist_entry *entries = evlist->entries;
    if (!read_entry(entries, values))
        return read_slowly(set, values, capacity);
    for (size_t i = 1; __builtin_expect(i < count, 0); i++)
        if (!read_entry(&entries[i], &values[i]))
            return read_slowly(set, values, capacity);
    return (int)count;
}

enum ctr_path ctr_read_path(const ctr_set *set)
{
    const struct evlist *evlist = set && *set->has_own_evlist ? set->evlist : NULL;
    if (evlist && ((set_uses_ebb(set) && set->has_run) || read_on_core_types(evlist, NULL)))
        return CTR_PATH_USER;
    if (!evlist || evlist->reader != this_thread())
        return CTR_PATH_SYSCALL;
    struct ctr_value value;
    for (size_t i = 0; i < evlist->count; i++)
        if (!read_entry(&evlist->entries[i], &value))
            return CTR_PATH_SYSCALL;
    return CTR_PATH_USER;
}
