#include "counter/sample_rings.h"

#include "counter/open.h"
#include "plan/sampling.h"

enum {
    SAMPLE_WAKE_BYTES = 16 << 10,
    TRACKER_WAKE_BYTES = 2 << 10,
    PERIODIC_RING = 512 << 10,
    /* An event that is sampled one by one comes in bursts of a million samples a second. */
    EXACT_RING = 2 << 20,
    ALL_RINGS_BYTES = 128 << 20,
};

bool member_is_sampled(const struct counters *counters, const struct group *group, size_t member)
{
    if (!plan_counts_tasks(group) || plan_pass_of(counters->plan, group) != counters->set)
        return false;
    for (size_t target = 0; target < group->targets.count; target++) {
        const struct slot *slot = &counters->slots[plan_slot(group, target, member)];
        if (slot->fd < 0 || !slot->period)
            return false;
    }
    return true;
}

/* A ring belongs to a dummy event on ctrstat, which outlives the tasks that write to it. */
static bool add_ring(struct record_queue *queue, struct ring ring, uint32_t wake_bytes,
                     struct error *error)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.disabled = attr.fields.watermark = 1;
    attr.fields.wakeup_watermark = wake_bytes;
    attributes_add_time(&attr);
    ring.fd = counter_open(&attr, (struct open_target){.cpu = ring.cpu, .leader = -1});
    if (ring.fd < 0)
        return sideband_fail(-ring.fd, error);
    if (APPEND(queue->arena, queue->rings, ring))
        return true;
    sys_perf_close(ring.fd);
    return fail_memory(error);
}

static bool add_rings(struct sideband *sideband, const struct cpuset *cpus, struct error *error)
{
    const bool is_urgent = sideband->guards_parents || sideband->queue.object_finder.is_urgent;
    const uint32_t tracker_wake_bytes = is_urgent ? 1 : TRACKER_WAKE_BYTES;
    EACH_CPU (cpu, cpus) {
        const struct ring samples = {.cpu = cpu, .has_code_samples = true};
        const struct ring tracking = {.cpu = cpu, .is_small = true};
        if (!add_ring(&sideband->queue, samples, SAMPLE_WAKE_BYTES, error) ||
            !add_ring(&sideband->queue, tracking, tracker_wake_bytes, error))
            return false;
    }
    return true;
}

/* Sends one counter's records to its CPU's ring. Gives 0 or -errno. */
static int connect_slot(struct sample_rings *rings, struct slot *slot, int cpu, bool is_tracker)
{
    const struct record_queue *queue = &rings->sideband.queue;
    const struct ring *ring =
        FIND(other, queue->rings, other->cpu == cpu && other->has_code_samples != is_tracker);
    if (!ring || slot->fd < 0)
        return slot->cause ? -slot->cause : -ENODEV;
    uint64_t id = 0;
    const int result = sys_perf_id(slot->fd, &id);
    if (result < 0)
        return result;
    if (!id_map_set(queue->arena, &rings->slots, id, slot))
        return -ENOMEM;
    return sys_perf_share_ring(slot->fd, ring->fd);
}

static bool connect_counters(struct sample_rings *rings, const struct counters *counters,
                             struct error *error)
{
    EACH (group, counters->plan->groups) {
        for (size_t member = 0; member < group->members.count; member++) {
            if (!group->is_tracker && !member_is_sampled(counters, group, member))
                continue;
            for (size_t target = 0; target < group->targets.count; target++) {
                const int result =
                    connect_slot(rings, &counters->slots[plan_slot(group, target, member)],
                                 group->targets.items[target].cpu, group->is_tracker);
                if (result < 0)
                    return sideband_fail(-result, error);
            }
        }
    }
    return true;
}

bool sample_rings_open(struct sample_rings *rings, struct arena *arena,
                       const struct counters *counters, struct object_finder finder,
                       struct error *error)
{
    const struct plan *plan = counters->plan;
    bool has_exact = false;
    bool has_periodic = false;
    EACH (group, plan->groups)
        for (size_t member = 0; member < group->members.count; member++)
            if (member_is_sampled(counters, group, member)) {
                const uint64_t period = counters->slots[plan_slot(group, 0, member)].period;
                has_exact |= period == 1;
                has_periodic |= period > 1;
            }
    *rings = (struct sample_rings){.sideband = {.queue = record_queue_new(arena),
                                                .hardware = swap_guard_hardware(counters),
                                                .guards_parents = has_periodic &&
                                                                  plan->request.inherit &&
                                                                  !kernel_keeps_tasks_apart()}};
    struct sideband *sideband = &rings->sideband;
    sideband->queue.object_finder = finder;
    if (!has_exact && !has_periodic)
        return true;
    if (!add_rings(sideband, plan->request.by_task, error))
        return false;
    const size_t ring_bytes = record_queue_ring_size(
        sideband->queue.rings.count, has_exact ? EXACT_RING : PERIODIC_RING, ALL_RINGS_BYTES);
    return sideband_map(sideband, ring_bytes, error) && connect_counters(rings, counters, error);
}

void sample_rings_guard(struct sample_rings *rings, pid_t task)
{
    struct arena *arena = rings->sideband.queue.arena;
    if (!rings->sideband.guards_parents)
        return;
    struct swap_guard *guard = id_map_find(&rings->guard_of_task, (uint64_t)task);
    if (!guard) {
        guard = NEW(arena, struct swap_guard, 1);
        if (!guard || !APPEND(arena, rings->guards, guard) ||
            !id_map_set(arena, &rings->guard_of_task, (uint64_t)task, guard))
            return;
    }
    /* This fails only for a task that has ended since, or that can no longer be counted. */
    if (!guard->is_open)
        swap_guard_open(&rings->sideband, task, guard);
}

void sample_rings_unguard(const struct sample_rings *rings, pid_t task)
{
    struct swap_guard *guard = id_map_find(&rings->guard_of_task, (uint64_t)task);
    if (guard)
        swap_guard_close(guard);
}

void sample_rings_close(struct sample_rings *rings)
{
    EACH (guard, rings->guards)
        swap_guard_close(*guard);
    sideband_close(&rings->sideband);
    *rings = (struct sample_rings){0};
}
