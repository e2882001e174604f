#include "counter/counters.h"

#include <errno.h>
#include <inttypes.h>

#include "counter/enabled_time.h"
#include "counter/open.h"
#include "event/filter.h"
#include "plan/sampling.h"
#include "sys/process.h"

struct opener {
    struct counters *counters;
    struct machine *machine;
    const pid_t *tasks;
};

static union perf_attr attributes_for(const struct counters *counters, const struct group *group,
                                      const struct group_member *member,
                                      struct counter_target target, bool leads)
{
    union perf_attr attr = plan_attributes(counters->plan, group, member, target, leads);
    attr.fields.sample_period = period_draw(attr.fields.sample_period, counters->chance);
    if (counters->adapter.adapt)
        counters->adapter.adapt(counters->adapter.context, member, &attr);
    return attr;
}

/* Gives a descriptor or -errno, and notes in the slot whether guests had to be left out. */
static int open_member(const struct opener *opener, const struct group *group,
                       const struct group_member *member, struct counter_target target, int leader,
                       struct slot *slot)
{
    union perf_attr attr = attributes_for(opener->counters, group, member, target, leader < 0);
    const bool wants_guests = !attr.fields.exclude_guest;
    const pid_t task = target.task == NO_TASK ? EVERY_TASK : opener->tasks[target.task];
    const char *cgroup_path = target.cgroup ? target.cgroup->path : NULL;
    const struct open_target where = {task, target.cpu, leader, cgroup_path};
    int fd = counter_open(&attr, where);
    /* A PMU without an overflow interrupt takes no samples, but still gives the total. */
    if ((fd == -EOPNOTSUPP || fd == -EINVAL) && attr.fields.sample_period &&
        opener->counters->plan->request.by_function) {
        attr.fields.sample_period = 0;
        fd = counter_open(&attr, where);
    }
    slot->period = attr.fields.sample_period;
    slot->lacks_guests = wants_guests && attr.fields.exclude_guest;
    return opener->counters->adapter.relocate ? opener->counters->adapter.relocate(fd) : fd;
}

bool hint_descriptor_limit(struct error *error, uint64_t needed)
{
    return with_hint(error, "raise it with 'ulimit -n %" PRIu64 "', or count fewer events", needed);
}

static bool out_of_descriptors(const struct plan *plan, size_t slot, struct error *error)
{
    const uint64_t limit = sys_descriptor_limit();
    const uint64_t spare = 4; /* for launching */
    const uint64_t needed = limit + (plan->counter_slots - slot) + spare;
    return fail(error, ERROR_DESCRIPTORS,
                "%zu counters need %" PRIu64 " open file descriptors in all, and the limit is "
                "%" PRIu64,
                plan->counter_slots, needed, limit) ||
           hint_descriptor_limit(error, needed);
}

static bool is_lent(const struct counters *counters, size_t carrier, int set)
{
    EACH (group, counters->plan->groups)
        for (size_t slot = group->first_slot; group->set == set && slot < plan_group_end(group);
             slot++)
            if (counters->slots[slot].carrier == carrier)
                return true;
    return false;
}

/*
 * A watchpoint holds its debug register even while disabled, so the watchpoints of later slices use
 * the descriptors of earlier ones.
 */
static bool borrow_register(const struct counters *counters, const struct group *group,
                            size_t target)
{
    const struct plan *plan = counters->plan;
    if (!plan_time_slices_watchpoint(plan, group) || !sys_perf_moves_copies())
        return false;
    EACH (other, plan->groups) {
        if (!plan_time_slices_watchpoint(plan, other) || other->set == group->set ||
            !watchpoints_are_alike(other->members.items[0].evsel, group->members.items[0].evsel))
            continue;
        const size_t carrier = plan_slot(other, target, 0);
        if (counters->slots[carrier].fd >= 0 && !is_lent(counters, carrier, group->set)) {
            counters->slots[plan_slot(group, target, 0)].carrier = carrier;
            return true;
        }
    }
    return false;
}

/* An added timekeeper is not opened where no hardware counter opened, as without a PMU. */
static bool is_needless(const struct counters *counters, const struct group *keeper, size_t target)
{
    const struct plan *plan = counters->plan;
    target = plan->request.by_task ? 0 : target;
    if (plan_is_time_sliced(plan) || !plan_is_timekeeper(plan, keeper))
        return false;
    EACH (group, plan->groups)
        if (group->timekeeper == (size_t)(keeper - plan->groups.items))
            for (size_t i = 0; i < group->members.count; i++)
                if (encoding_is_core(&group->members.items[i].encoding) &&
                    counters->slots[plan_slot(group, target, i)].fd >= 0)
                    return false;
    return true;
}

/*
 * Before Linux 6.2 a task has one context for software events and one for hardware events, whose
 * clocks drift apart. A software event moves to the hardware context when a hardware event joins
 * its group, and it stays there when that event is closed.
 */
static void share_hardware_clock(const struct opener *opener, const struct group *keeper,
                                 struct counter_target target, int keeper_fd)
{
    const struct plan *plan = opener->counters->plan;
    EACH (group, plan->groups) {
        if (group->timekeeper != (size_t)(keeper - plan->groups.items))
            continue;
        EACH (member, group->members) {
            if (!encoding_is_core(&member->encoding))
                continue;
            const int fd = open_member(opener, group, member, target, keeper_fd, &(struct slot){0});
            if (fd >= 0) {
                sys_perf_close(fd);
                return;
            }
        }
    }
}

static bool open_on_target(const struct opener *opener, const struct group *group,
                           size_t target_index, struct error *error)
{
    struct slot *slots = opener->counters->slots;
    const struct counter_target target = group->targets.items[target_index];
    const struct slot *leader = NULL;
    if ((target.task != NO_TASK && !opener->tasks) ||
        is_needless(opener->counters, group, target_index))
        return true;
    for (size_t i = 0; i < group->members.count; i++) {
        const struct group_member *member = &group->members.items[i];
        const size_t index = plan_slot(group, target_index, i);
        struct slot *slot = &slots[index];
        if (borrow_register(opener->counters, group, target_index))
            continue;
        /* A top-down event opens only under slots, so it fails for the reason that slots did. */
        if (i > 0 && !leader && member->is_topdown) {
            const struct slot *refused = &slots[plan_slot(group, target_index, 0)];
            slot->fd = refused->fd;
            slot->cause = refused->cause;
            slot->status = refused->status;
            continue;
        }
        slot->fd = open_member(opener, group, member, target, leader ? leader->fd : -1, slot);

        /* If the member opens alone, the fault lies with the group. */
        bool conflict = false;
        if (leader && slot->fd < 0 && slot->fd != -EMFILE) {
            const int alone = open_member(opener, group, member, target, -1, slot);
            conflict = alone >= 0;
            if (conflict && !member->evsel->modifiers.weak && !group->may_split) {
                sys_perf_close(alone);
            } else {
                slot->fd = alone;
                leader = conflict ? NULL : leader;
            }
        }
        if (slot->fd == -EMFILE)
            return out_of_descriptors(opener->counters->plan, index, error);
        if (slot->fd >= 0) {
            const int result =
                member->evsel->filter ? sys_perf_filter(slot->fd, member->evsel->filter) : 0;
            if (result < 0)
                return filter_explain(opener->machine, member->evsel, -result, error);
            if (group->times_pinned && !sys_kernel_is_at_least(6, 2))
                share_hardware_clock(opener, group, target, slot->fd);
            leader = leader ? leader : slot;
            slot->leader = (size_t)(leader - slots);
            continue;
        }
        slot->cause = -slot->fd;
        const struct slot *previous_target = target_index ? slot - group->members.count : NULL;
        if (conflict)
            slot->status =
                status_new(STATUS_NOT_COUNTED,
                           "conflicts with the rest of its group: they don't fit on the counters "
                           "together. Split the group, or add :W to let it be split");
        else if (previous_target && previous_target->cause == slot->cause && slot->cause != ENODEV)
            slot->status = previous_target->status;
        else
            slot->status = open_error_explain(opener->machine, member, target, slot->cause);
    }
    return true;
}

static bool allocate(struct counters *counters, struct arena *arena, const struct plan *plan)
{
    size_t largest = 0;
    EACH (group, plan->groups)
        largest = group->members.count > largest ? group->members.count : largest;
    struct slot *slots = NEW(arena, struct slot, plan->counter_slots);
    uint64_t *buffer = NEW(arena, uint64_t, READ_HEADER + largest);
    if (!slots || !buffer)
        return false;
    *counters =
        (struct counters){counters->adapter, .plan = plan, .slots = slots, .buffer = buffer};
    return true;
}

bool counters_open(struct counters *counters, struct machine *machine, const struct plan *plan,
                   int pass, const pid_t *tasks, struct error *error)
{
    if (counters->plan != plan && !allocate(counters, machine->arena, plan))
        return fail_memory(error);
    counters->set = pass;
    counters->is_hybrid =
        FIND(group, plan->groups, group->members.items[0].encoding.on_one_core_type) != NULL;
    if (plan->request.by_samples)
        counters->chance = period_chance();
    for (size_t i = 0; i < plan->counter_slots; i++)
        counters->slots[i] = (struct slot){.fd = -1, .carrier = i};

    /* The first slice is opened first, so that its watchpoints get the debug registers. */
    const struct opener opener = {counters, machine, tasks};
    for (int later = 0; later <= plan_is_time_sliced(plan); later++) {
        EACH (group, plan->groups) {
            if (counters_are_on(counters, group) == later)
                continue;
            for (size_t target = 0; target < group->targets.count; target++) {
                if (!open_on_target(&opener, group, target, error)) {
                    counters_close(counters);
                    return false;
                }
            }
        }
    }
    return true;
}

void counters_close(struct counters *counters)
{
    for (size_t i = 0; counters->plan && i < counters->plan->counter_slots; i++)
        counter_close(&counters->slots[i].fd);
}

static bool follows(const struct counters *counters, size_t slot, size_t leader)
{
    return counters->slots[slot].fd >= 0 && counters->slots[slot].leader == leader;
}

static bool leads(const struct counters *counters, size_t slot)
{
    return follows(counters, slot, slot);
}

static void switch_group(const struct counters *counters, const struct group *group, bool on)
{
    for (size_t index = group->first_slot; index < plan_group_end(group); index++) {
        struct slot *slot = &counters->slots[index];
        if (!leads(counters, slot->carrier))
            continue;
        const int fd = counters->slots[slot->carrier].fd;
        const int result = on ? sys_perf_enable(fd) : sys_perf_disable(fd);
        if (result < 0)
            slot->status = status_new(STATUS_NOT_COUNTED, "the kernel would not start or stop it");
    }
}

static void switch_some(const struct counters *counters, enum switching which, bool on,
                        bool timekeepers)
{
    const struct plan_request *request = &counters->plan->request;
    const group_list *groups = &counters->plan->groups;
    /*
     * On a hybrid CPU the groups start in the opposite order to that in which they are read and
     * stopped. The time of one kind of core then lies within the other's, and shows no false wait.
     */
    const bool is_reversed = on && counters->is_hybrid;
    /* A thread that is created just as the counters start can inherit stopped ones: start twice. */
    for (int times = request->starts_later && request->inherit && on ? 2 : 1; times > 0; times--) {
        for (size_t i = 0; i < groups->count; i++) {
            const struct group *group = &groups->items[is_reversed ? groups->count - 1 - i : i];
            if (group->keeps_time == timekeepers && !group->is_tracker &&
                counters_are_on(counters, group) &&
                (which == SWITCH_ALL || request->attaches || !plan_follows_tasks(group)))
                switch_group(counters, group, on);
        }
    }
}

void counters_switch(const struct counters *counters, enum switching which, bool on)
{
    switch_some(counters, which, on, !on);
    switch_some(counters, which, on, on);
}

static struct reading reading_of(struct group_counts counts, size_t index, const struct slot *slot)
{
    return (struct reading){.value = counts.values[index],
                            .enabled_ns = counts.enabled_ns,
                            .running_ns = counts.running_ns,
                            .status = slot->status};
}

/* A pinned event that finds no counter goes into an error state, and reads as end of file. */
static struct reading failed_reading(struct group_counts counts)
{
    const char *reason = counts.count == 0
                             ? "pinned (:D), and no counter was free; pin fewer events"
                             : "the kernel would not let it be read";
    return (struct reading){.status = status_new(STATUS_NOT_COUNTED, reason)};
}

static struct reading read_alone(const struct counters *counters, size_t slot, size_t members)
{
    const struct group_counts counts =
        group_read(counters->slots[slot].fd, counters->buffer, members);
    if (counts.count != 1)
        return failed_reading(counts);
    return reading_of(counts, 0, &counters->slots[slot]);
}

/* Reads the leader in slot first, and gives its values to the slots before end that it leads. */
static void read_group(const struct counters *counters, size_t first, size_t end, size_t members,
                       struct reading *snapshot)
{
    const struct slot *leader = &counters->slots[first];
    ssize_t expected = 0;
    for (size_t slot = first; slot < end; slot++)
        expected += follows(counters, slot, first);
    const struct group_counts counts = group_read(leader->fd, counters->buffer, members);
    for (size_t slot = first, next = 0; slot < end; slot++) {
        if (!follows(counters, slot, first))
            continue;
        if (counts.count == expected)
            snapshot[slot] = reading_of(counts, next++, leader);
        else if (counts.count > 0) /* The kernel broke the group up when its CPU went offline. */
            snapshot[slot] = read_alone(counters, slot, members);
        else
            snapshot[slot] = failed_reading(counts);
    }
}

static void read_some(const struct counters *counters, bool timekeepers, struct reading *snapshot)
{
    EACH (group, counters->plan->groups) {
        if (group->keeps_time != timekeepers || !counters_are_on(counters, group))
            continue;
        for (size_t target = 0; target < group->targets.count; target++) {
            const size_t end = plan_slot(group, target + 1, 0);
            for (size_t slot = plan_slot(group, target, 0); slot < end; slot++) {
                const size_t carrier = counters->slots[slot].carrier;
                if (carrier != slot)
                    snapshot[carrier] = read_alone(counters, carrier, 1);
                else if (leads(counters, slot))
                    read_group(counters, slot, end, group->members.count, snapshot);
                else if (counters->slots[slot].fd < 0)
                    snapshot[slot] = (struct reading){.status = counters->slots[slot].status};
            }
        }
    }
}

void counters_read(const struct counters *counters, struct reading *snapshot)
{
    read_some(counters, true, snapshot);
    read_some(counters, false, snapshot);
    enabled_time_restore(counters->plan, counters->set, snapshot);
}

/*
 * Moves one watchpoint at a time, while the others stay armed. A watched access costs a trap, so
 * with none armed a program can do more in a moment than it did in the whole slice.
 */
static void move_watchpoints(const struct counters *counters, const struct group *group,
                             struct reading *snapshot)
{
    for (size_t target = 0; target < group->targets.count; target++) {
        struct slot *slot = &counters->slots[plan_slot(group, target, 0)];
        const int fd = counters->slots[slot->carrier].fd;
        if (fd < 0)
            continue;
        union perf_attr attr = attributes_for(counters, group, group->members.items,
                                              group->targets.items[target], true);
        attr.fields.disabled = 0;
        attr.fields.enable_on_exec = 0; /* the kernel cleared it at the exec */
        sys_perf_disable(fd);
        snapshot[slot->carrier] = read_alone(counters, slot->carrier, 1);
        if (sys_perf_move(fd, &attr) < 0)
            slot->status = status_new(STATUS_NOT_COUNTED,
                                      "the kernel would not point a debug register at it; check "
                                      "its address and length, or use '--multiplex passes'");
    }
}

void counters_next_slice(struct counters *counters, struct reading *snapshot)
{
    const struct plan *plan = counters->plan;
    const int next = (counters->set + 1) % plan->sets;
    EACH (group, plan->groups)
        if (group->set == counters->set &&
            !(plan_time_slices_watchpoint(plan, group) && group->targets.count &&
              is_lent(counters, counters->slots[group->first_slot].carrier, next)))
            switch_group(counters, group, false);
    counters_read(counters, snapshot);
    counters->set = next;
    EACH (group, plan->groups) {
        if (group->set == next && plan_time_slices_watchpoint(plan, group))
            move_watchpoints(counters, group, snapshot);
        else if (group->set == next)
            switch_group(counters, group, true);
    }
}
