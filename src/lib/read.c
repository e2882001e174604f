/* Reading a set: from the registers, by one group read, or else as reports are made. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "lib/arch/pmc.h"
#include "lib/hybrid_read.h"
#include "lib/last_error.h"
#include "lib/set.h"
#include "lib/user_page.h"

static const char *reason_for(struct verdict verdict, const struct row *row)
{
    if (verdict.status == STATUS_SCALED)
        return "an estimate: it took turns on a counter with other events, and was scaled up to "
               "the whole time";
    if (verdict.status == STATUS_NOT_COUNTED && row->running_ns < row->enabled_ns &&
        (!row->running_ns || starts_with(verdict.reason, "never got a counter")))
        return "never got a counter: another set or program may hold them, or the time was too "
               "short for its turn";
    return verdict.reason;
}

static struct ctr_value value_of(const struct lane *lane, const struct row *row, bool has_run)
{
    const struct verdict verdict =
        has_run ? row->verdict
                : (struct verdict){STATUS_NOT_COUNTED, "the set has not been started"};
    const bool has_value = status_has_value(verdict.status);
    const amount rounded = row->value + (row->value < 0 ? -0.5L : 0.5L);
    struct ctr_value value = lane->counted;
    value.count = !has_value             ? -1
                  : rounded >= INT64_MAX ? INT64_MAX
                  : rounded <= INT64_MIN ? INT64_MIN
                                         : (int64_t)rounded;
    value.value = has_value ? (double)row->value : (double)NAN;
    value.reason = reason_for(verdict, row);
    value.status = !has_value                        ? CTR_NOT_COUNTED
                   : verdict.status == STATUS_SCALED ? CTR_SCALED
                   : verdict.reason                  ? CTR_PARTIAL
                                                     : CTR_COUNTED;
    value.share = row->enabled_ns ? (float)((double)row->running_ns / (double)row->enabled_ns)
                                  : (float)has_value;
    return value;
}

/* For a count that is whole: what its kinds of core seem to have missed is only their skew. */
static void learn_skew(const struct kit *kit, struct lane *lane)
{
    uint64_t most_enabled_ns = 0;
    uint64_t running_ns = 0;
    EACH (slot, *lane->slots) {
        const struct reading reading = tally_difference(kit->zero, kit->now, *slot);
        most_enabled_ns = MAX(most_enabled_ns, reading.enabled_ns);
        running_ns += reading.running_ns;
    }
    lane->skew_ns = (int64_t)(most_enabled_ns - running_ns);
}

static __attribute__((noinline)) int read_in_full(ctr_set *set, struct ctr_value *values)
{
    struct kit *kit = set->kit;
    rotor_lock(&set->rotor);
    kit_read(kit);
    rotor_unlock(&set->rotor);
    tally_rows(&kit->tally, kit->zero, kit->now, kit->rows);
    for (size_t i = 0; i < kit->count; i++) {
        values[i] = value_of(&kit->lanes[i], &kit->rows[i], set->has_run);
        if (kit->core_type_reader == this_thread() && values[i].status == CTR_COUNTED)
            learn_skew(kit, &kit->lanes[i]);
    }
    return (int)kit->count;
}

static inline void set_counted(struct ctr_value *value, const struct lane *lane, uint64_t raw)
{
    const int64_t count = (int64_t)(raw - lane->zero);
    const size_t numbers = offsetof(struct ctr_value, name);
    memcpy((char *)value + numbers, (const char *)&lane->counted + numbers,
           sizeof *value - numbers);
    value->count = count;
    value->value = (double)count;
}

static int read_by_syscall(ctr_set *set, struct ctr_value *values)
{
    const struct kit *kit = set->kit;
    const uint64_t *words = kit->words;
    if (kit->group < 0 || !set->has_run ||
        sys_perf_read(kit->group, kit->words, kit->group_words) != (ssize_t)kit->group_words)
        return read_in_full(set, values);
    const uint64_t *counts = kit->group_words > READ_HEADER ? words + READ_HEADER : words;
    for (size_t i = 0; i < kit->count; i++) {
        const struct lane *lane = &kit->lanes[i];
        if (words[1] - words[2] != lane->waited_ns)
            return read_in_full(set, values);
        set_counted(&values[i], lane, counts[lane->slot]);
    }
    return (int)kit->count;
}

/*
 * The sum is exact if the counter of the present kind of core has waited only while the others ran.
 * Otherwise it took turns with other events, and read_in_full() makes an estimate.
 */
static bool read_lane_on_core_types(const struct kit *kit, const struct lane *lane,
                                    struct ctr_value *value)
{
    uint64_t count = 0;
    int64_t missed_ns = 0;
    int on_counters = 0;
    EACH (slot, *lane->slots) {
        const struct reading *zero = &kit->zero[*slot];
        struct core_type_reading reading;
        if (!core_type_read(kit->pages[*slot], &reading))
            return false;
        count += reading.value - zero->value;
        on_counters += reading.is_on_counter;
        if (reading.is_on_counter)
            missed_ns += (int64_t)(reading.waited_ns - (zero->enabled_ns - zero->running_ns));
        else
            missed_ns -= (int64_t)(reading.running_ns - zero->running_ns);
    }
    if (on_counters != 1 || missed_ns > lane->skew_ns + POOL_SLACK_NS)
        return false;
    set_counted(value, lane, count);
    return true;
}

/* values may be NULL, to learn only whether it would work. */
static bool read_on_core_types(const struct kit *kit, struct ctr_value *values)
{
    struct ctr_value unused;
    if (kit->core_type_reader != this_thread())
        return false;
    for (size_t i = 0; i < kit->count; i++)
        if (!read_lane_on_core_types(kit, &kit->lanes[i], values ? &values[i] : &unused))
            return false;
    return true;
}

static __attribute__((noinline)) int read_slowly(ctr_set *set, struct ctr_value *values,
                                                 size_t capacity)
{
    if (!set || !set->kit)
        return failure(EINVAL, "the set has no events");
    if (capacity < set->kit->count)
        return failure(ERANGE, "the set has %zu values, and there is room for %zu", set->kit->count,
                       capacity);
    if (!values)
        return failure(EINVAL, "the values are NULL");
    if (set->kit->core_type_reader && read_on_core_types(set->kit, values))
        return (int)set->kit->count;
    return set_uses_ebb(set) && set->has_run ? ebb_read(set, values) : read_by_syscall(set, values);
}

static inline __attribute__((always_inline)) bool read_lane(const struct lane *lane,
                                                            struct ctr_value *value)
{
    struct user_reading reading;
    if (!user_page_read(lane->page, pmc_read, &reading) || reading.waited_ns != lane->waited_ns)
        return false;
    set_counted(value, lane, reading.value);
    return true;
}

/* Every instruction here is in the caller's next count, so the first value is outside the loop. */
int ctr_read(ctr_set *set, struct ctr_value *values, size_t capacity)
{
    const struct kit *kit = set ? set->kit : NULL;
    if (!PMC_IS_READABLE || !kit || kit->reader != this_thread() || capacity < kit->count ||
        !values)
        return read_slowly(set, values, capacity);
    const size_t count = kit->count;
    const struct lane *lanes = kit->lanes;
    if (!read_lane(lanes, values))
        return read_slowly(set, values, capacity);
    for (size_t i = 1; __builtin_expect(i < count, 0); i++)
        if (!read_lane(&lanes[i], &values[i]))
            return read_slowly(set, values, capacity);
    return (int)count;
}

enum ctr_path ctr_read_path(const ctr_set *set)
{
    const struct kit *kit = set ? set->kit : NULL;
    if (kit && set_uses_ebb(set) && set->has_run)
        return CTR_PATH_USER;
    if (kit && read_on_core_types(kit, NULL))
        return CTR_PATH_USER;
    if (!kit || kit->reader != this_thread())
        return CTR_PATH_SYSCALL;
    struct ctr_value value;
    for (size_t i = 0; i < kit->count; i++)
        if (!read_lane(&kit->lanes[i], &value))
            return CTR_PATH_SYSCALL;
    return CTR_PATH_USER;
}
