#include "lib/ebb.h"

#include <errno.h>
#include <sys/param.h>

#include "lib/arch/power.h"
#include "lib/last_error.h"
#include "lib/set.h"

/* An event's code names its counter, or with 0 leaves the choice among the first four. */
enum { PMC_SHIFT = 16, PMC_MASK = 15, GENERAL_COUNTERS = 4, CYCLES = 0x1e, INSTRUCTIONS = 0x02 };

int ebb_check(const struct ctr_options *options)
{
    if (options->scope != CTR_SCOPE_THREAD || options->flags != CTR_EBB ||
        options->multiplex != CTR_MULTIPLEX_NONE)
        return failure(EINVAL, "CTR_EBB is for one thread, with no other flag and no multiplexing");
    return cpu_has_ebb() ? 0
                         : failure(EOPNOTSUPP, "event-based branches need a POWER8 or later, "
                                               "running little-endian Linux");
}

static unsigned pmc_in(uint64_t code)
{
    return code >> PMC_SHIFT & PMC_MASK;
}

/* For EBB the kernel takes only raw codes. Gives 0 if the event has none. */
static uint64_t code_for(const struct encoding *encoding)
{
    if (encoding->type == PERF_TYPE_RAW)
        return encoding->config[0];
    if (encoding->type != PERF_TYPE_HARDWARE)
        return 0;
    if (encoding->config[0] == PERF_COUNT_HW_CPU_CYCLES)
        return CYCLES;
    return encoding->config[0] == PERF_COUNT_HW_INSTRUCTIONS ? INSTRUCTIONS : 0;
}

int ebb_configure(struct evlist *evlist)
{
    const struct plan *plan = evlist->job.plan;
    unsigned used = 0;
    for (size_t i = 0; i < evlist->count; i++)
        if (evlist->entries[i].slot == NOWHERE)
            return failure(EOPNOTSUPP,
                           "%s: with CTR_EBB each value must be one of the CPU's counters",
                           evlist->entries[i].counted.name);
    EACH (group, plan->groups) {
        EACH (member, group->members) {
            if (!code_for(&member->encoding))
                return failure(EOPNOTSUPP,
                               "%s: CTR_EBB takes cycles, instructions and the CPU's own events, "
                               "such as PM_RUN_INST_CMPL or r400fa",
                               member->owner);
            used |= 1U << pmc_in(code_for(&member->encoding));
        }
    }
    if (plan->groups.count != 1 || plan->counter_slots > EBB_COUNTERS)
        return failure(ENOSPC, "with CTR_EBB the events must be one group, of %d at most",
                       EBB_COUNTERS);
    evlist->ebb_codes = NEW(&evlist->arena, uint64_t, plan->counter_slots);
    if (!evlist->ebb_codes)
        return failure_memory();
    for (size_t slot = 0; slot < plan->counter_slots; slot++) {
        const struct group_member *member = &plan->groups.items->members.items[slot];
        uint64_t code = code_for(&member->encoding);
        for (unsigned pmc = 1; !pmc_in(code) && pmc <= GENERAL_COUNTERS; pmc++)
            code |= used >> pmc & 1 ? 0 : pmc << PMC_SHIFT;
        if (!pmc_in(code))
            return failure(ENOSPC, "%s: no counter is left for it", member->owner);
        used |= 1U << pmc_in(code);
        evlist->ebb_codes[slot] = code | UINT64_C(1) << 63;
    }
    return 0;
}

static size_t slots_of(const ctr_set *set)
{
    return set->evlist->job.plan->counter_slots;
}

static uint32_t read_slot(const ctr_set *set, size_t slot)
{
    return power_pmc_read(pmc_in(set->evlist->ebb_codes[slot]));
}

static size_t watched_slot(const ctr_set *set)
{
    return set->overflow.callback ? set->evlist->entries[set->overflow.index].slot : NOWHERE;
}

/* Adds frozen counters to the 64-bit counts, and returns whether one had overflowed. */
static bool accumulate(ctr_set *set)
{
    bool has_overflowed = false;
    for (size_t slot = 0; slot < slots_of(set); slot++) {
        const uint32_t value = read_slot(set, slot);
        set->ebb.totals[slot] += value - set->ebb.loaded[slot];
        has_overflowed |= value >= PMC_OVERFLOW;
    }
    return has_overflowed;
}

/* Sets frozen counters to overflow when a call is due, or else as late as they can. */
static void load_counters(ctr_set *set)
{
    for (size_t slot = 0; slot < slots_of(set); slot++) {
        const uint64_t distance = slot == watched_slot(set)
                                      ? overflow_distance(&set->overflow, set->ebb.totals[slot])
                                      : PMC_OVERFLOW;
        set->ebb.loaded[slot] = PMC_OVERFLOW - (uint32_t)MIN(distance, PMC_OVERFLOW);
        power_pmc_write(pmc_in(set->evlist->ebb_codes[slot]), set->ebb.loaded[slot]);
    }
}

static void call_back(ctr_set *set, const void *address)
{
    if (set->overflow.callback)
        overflow_call(set, set->ebb.totals[watched_slot(set)], address, NULL);
}

static void take_branch(ctr_set *set, void *context)
{
    const void *const *address = context;
    if (!set_uses_ebb(set))
        return;
    const uint64_t mmcr0 = SPR_READ(SPR_MMCR0);
    SPR_WRITE(SPR_MMCR0, MMCR0_FROZEN);
    const bool has_overflowed = accumulate(set);
    set->ebb.taken++;
    set->ebb.spurious += !has_overflowed;
    load_counters(set);
    const int programs_errno = errno;
    call_back(set, *address);
    errno = programs_errno;
    /* An alert freezes the counters. If they were frozen without one, the program did it. */
    const bool stays_frozen = mmcr0 & MMCR0_FROZEN && !(mmcr0 & MMCR0_ALERTED);
    SPR_WRITE(SPR_BESCR, BESCR_PMU_BRANCHES);
    SPR_WRITE(SPR_MMCR0, MMCR0_ALERTS | (stays_frozen ? MMCR0_FROZEN : 0));
}

/* The PMU's branches stay off if another thread has destroyed the set. */
void ebb_handle(const void *address)
{
    SPR_WRITE(SPR_BESCR, 0);
    handler_slots_visit(take_branch, (void *)&address);
}

static void resume(ctr_set *set)
{
    SPR_WRITE(SPR_MMCR0, MMCR0_FROZEN);
    load_counters(set);
    SPR_WRITE(SPR_EBBHR, EBB_ENTRY);
    SPR_WRITE(SPR_BESCR, BESCR_BRANCHES | BESCR_PMU_BRANCHES);
    SPR_WRITE(SPR_MMCR0, MMCR0_ALERTS);
}

/* A branch follows its alert within a few instructions, so an alert that lasts is a stall. */
static void detect_stall(ctr_set *set)
{
    const uint64_t waiting = MMCR0_FROZEN | MMCR0_ALERTED;
    for (int tries = 0; tries < 1000; tries++)
        if ((SPR_READ(SPR_MMCR0) & waiting) != waiting)
            return;
    set->ebb.has_stalled = true;
}

/* Branches go off first, so that no handler can undo the freeze. */
static void halt(ctr_set *set)
{
    detect_stall(set);
    SPR_WRITE(SPR_BESCR, 0);
    SPR_WRITE(SPR_MMCR0, MMCR0_FROZEN);
    SPR_WRITE(SPR_EBBHR, 0);
    accumulate(set);
}

static void note_ebb(ctr_set *set, void *is_found)
{
    *(bool *)is_found |= set_uses_ebb(set);
}

int ebb_start(ctr_set *set)
{
    /* The kernel would give the PMU to the older set, and not to the one that is running. */
    bool has_other = false;
    handler_slots_visit(note_ebb, &has_other);
    if (has_other)
        return failure(EBUSY, "this thread is running another set with CTR_EBB");
    const uint64_t handler = SPR_READ(SPR_EBBHR);
    if (handler && handler != EBB_ENTRY)
        return failure(EBUSY, "this thread has a handler of its own for event-based branches");
    struct evlist *evlist = set->evlist;
    /* A pinned group that did not get the PMU reads as empty. Its registers would give SIGILL. */
    counting_enable(&evlist->counting, SWITCH_ALL);
    if (sys_perf_read(evlist->counting.counters.slots[0].fd, evlist->words,
                      READ_HEADER + slots_of(set)) <= 0) {
        counting_disable(&evlist->counting, SWITCH_ALL);
        return failure(EBUSY, "CTR_EBB needs the whole PMU, and a pinned event holds it, such as "
                              "another program's or the NMI watchdog");
    }
    set->is_running = set->has_run = true;
    handler_slot_open(set->handler_slot, this_thread());
    resume(set);
    return 0;
}

static int check_thread(const ctr_set *set)
{
    return !set->is_running || handler_slot_is_mine(set->handler_slot)
               ? 0
               : failure(EPERM, "a running set with CTR_EBB is in the registers of the thread that "
                                "started it, and no other can use it");
}

void ebb_cancel(ctr_set *set)
{
    if (handler_slot_is_mine(set->handler_slot))
        halt(set);
    handler_slot_close(set->handler_slot);
}

int ebb_stop(ctr_set *set)
{
    const int result = check_thread(set);
    if (result < 0)
        return result;
    ebb_cancel(set);
    counting_disable(&set->evlist->counting, SWITCH_ALL);
    set->is_running = false;
    call_back(set, NULL);
    return 0;
}

int ebb_reset(ctr_set *set)
{
    const int result = check_thread(set);
    if (result < 0)
        return result;
    if (set->is_running) {
        halt(set);
        call_back(set, NULL);
    }
    set->ebb = (struct ebb){0};
    set->overflow.periods = 0;
    if (set->is_running)
        resume(set);
    return 0;
}

static uint64_t count_in(const ctr_set *set, size_t slot)
{
    const volatile struct ebb *ebb = &set->ebb;
    uint64_t taken = 0;
    uint64_t count = 0;
    do {
        taken = ebb->taken;
        count = ebb->totals[slot];
        count += set->is_running ? read_slot(set, slot) - ebb->loaded[slot] : 0;
    } while (taken != ebb->taken);
    return count;
}

int ebb_read(ctr_set *set, struct ctr_value *values)
{
    const struct evlist *evlist = set->evlist;
    const int result = check_thread(set);
    if (result < 0)
        return result;
    if (set->is_running)
        detect_stall(set);
    for (size_t i = 0; i < evlist->count; i++) {
        values[i] = evlist->entries[i].counted;
        values[i].count = (int64_t)count_in(set, evlist->entries[i].slot);
        values[i].value = (double)values[i].count;
        if (set->ebb.has_stalled) {
            values[i].status = CTR_PARTIAL;
            values[i].reason = "an overflow froze the counters, and its branch never came";
        }
    }
    return (int)evlist->count;
}

int ctr_ebb_branches(const ctr_set *set, uint64_t *taken, uint64_t *spurious)
{
    if (!set || !set_uses_ebb(set) || !taken || !spurious)
        return failure(EINVAL, "the set was not made with CTR_EBB, or an argument is NULL");
    const int result = check_thread(set);
    if (result == 0) {
        *spurious = set->ebb.spurious;
        *taken = set->ebb.taken;
    }
    return result;
}
