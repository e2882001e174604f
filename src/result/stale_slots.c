#include "result/stale_slots.h"

/* The hardware gives each share in 255ths, so a smaller excess cannot be seen in a share. */
enum { SHARE_RESOLUTION = 255 };

static const struct count_status blended = {
    STATUS_SCALED, CAUSE_STALE_SLOTS,
    "an estimate: Linux added another task's top-down slots to these, as it can when only user "
    "mode is counted. The excess is taken out, but the shares are a blend of both tasks'. Run it "
    "again, or count kernel mode too"};
static const struct count_status all_stale = {
    STATUS_NOT_COUNTED, CAUSE_STALE_SLOTS,
    "the top-down slots are all another task's, as TOPDOWN.SLOTS_P counted none beside them. "
    "Linux can do that when only user mode is counted"};
static const struct count_status unchecked = {
    STATUS_SCALED, CAUSE_STALE_SLOTS,
    "an estimate: Linux can add another task's top-down slots to these when only user mode is "
    "counted, and TOPDOWN.SLOTS_P could not be counted beside them to check. Count kernel mode "
    "too"};

static struct reading add_up(const index_list *slots, struct span span)
{
    struct reading total = {0};
    EACH (slot, *slots)
        total = aggregate_sum(total, aggregate_difference(span.before, span.after, *slot));
    return total;
}

static value_t rounded(value_t count)
{
    return (value_t)(uint64_t)(count + 0.5L);
}

struct count_value without_stale_slots(const struct slot_sum *sum, struct span span,
                                       struct count_value count)
{
    const struct reading leader = add_up(&sum->leaders, span);
    const struct reading witness = add_up(&sum->witnesses, span);
    /* If the kernel made the group split, the witness saw less of the run, and shows nothing. */
    if (!status_has_value(witness.status.code) ||
        witness.running_ns + POOL_SLACK_NS < leader.running_ns) {
        count.status = status_weaker(count.status, unchecked);
        return count;
    }
    if (leader.value <= witness.value)
        return count;
    /* On a hybrid CPU the sum may also have a small core's ordinary event, which stays as it is. */
    const value_t witnessed = add_up(&sum->witnessed, span).value;
    const value_t raw = count.raw - witnessed + rounded(witnessed / leader.value * witness.value);
    if (count.raw > 0)
        count.value = rounded(count.value / count.raw * raw);
    count.raw = raw;
    const bool is_share = sum->witnessed.items[0] != sum->leaders.items[0];
    if (!witness.value)
        count.status = status_weaker(count.status, all_stale);
    else if (is_share && leader.value - witness.value > witness.value / SHARE_RESOLUTION)
        count.status = status_weaker(count.status, blended);
    return count;
}
