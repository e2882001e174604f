/*
 * A ring buffer is safe for one writer at a time. Each CPU therefore has one for the forks, execs
 * and exits on it, and each open counter has one for its counts, which the kernel writes from any
 * CPU but under that counter's lock.
 */
#include "counter/sideband.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counter/open.h"
#include "counter/ring_buffer.h"
#include "plan/sampling.h"
#include "sys/process.h"

enum {
    WAKE_BYTES = 2 << 10,
    LARGEST_RING = 512 << 10,
    ALL_RINGS_BYTES = 32 << 20,
};

static union perf_attr tracker_attributes(const struct sideband *sideband)
{
    union perf_attr attr = record_queue_tracker(sideband->guards_parents ? 1 : WAKE_BYTES);
    attr.fields.inherit = 1;
    attributes_keep_tasks_apart(&attr);
    return attr;
}

/* Signals are blocked meanwhile, as one that ended us would leave the child an orphan. */
static void run_empty_child(void)
{
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

/* Stable kernels may have the fix whatever their version, so this tries it. */
bool sideband_gets_counts(void)
{
    const int cpu = sched_getcpu();
    union perf_attr attr = sys_perf_dummy();
    int swap_guard = sys_perf_open(&attr, 0, ANY_CPU, -1);
    attr.fields.inherit = attr.fields.inherit_stat = 1;
    int fd = sys_perf_open(&attr, 0, cpu, -1);
    struct perf_event_mmap_page *ring = sys_perf_map(fd, (size_t)getpagesize(), false);
    if (ring)
        run_empty_child();
    const bool gets_counts = !ring || ring_head(ring) != 0;
    ring_unmap(&ring, (size_t)getpagesize());
    counter_close(&fd);
    counter_close(&swap_guard);
    return gets_counts;
}

bool sideband_fail(int cause, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot follow the command's tasks: %s", strerror(cause)) ||
           (cause == EMFILE &&
            with_hint(error, "that takes a descriptor for each CPU and event; raise 'ulimit -n'"));
}

static bool lacks_locked_memory(const struct sideband *sideband, struct error *error)
{
    const size_t page = (size_t)getpagesize();
    /* The least for a ring is a page of records and one of header. */
    const size_t needed_kib = sideband->queue.rings.count * 2 * page >> 10;
    return fail(error, ERROR_SYSTEM,
                "following the command's tasks needs %zu KiB of locked memory, and less is left",
                needed_kib) ||
           with_hint(error,
                     "raise the limit with 'ulimit -l %zu', or raise kernel.perf_event_mlock_kb, "
                     "or name fewer events",
                     needed_kib);
}

bool sideband_follows(const struct counters *counters, const struct group *group, size_t member)
{
    if (!plan_counts_tasks(group) || group->is_stopwatch ||
        plan_pass_of(counters->plan, group) != counters->set)
        return false;
    if (counters->plan->request.by_samples && !member_period(&group->members.items[member]))
        return false;
    for (size_t target = 0; target < group->targets.count; target++)
        if (counters->slots[plan_slot(group, target, member)].fd < 0)
            return false;
    return true;
}

static void add_counter_rings(struct sideband *sideband, const struct counters *counters)
{
    EACH (group, counters->plan->groups)
        for (size_t i = 0; i < group->members.count; i++) {
            if (!sideband_follows(counters, group, i))
                continue;
            sideband->guards_parents |= counters->plan->request.by_samples &&
                                        member_period(&group->members.items[i]) > 1 &&
                                        !kernel_keeps_tasks_apart();
            for (size_t target = 0; target < group->targets.count; target++) {
                const size_t slot = plan_slot(group, target, i);
                APPEND(sideband->queue.arena, sideband->queue.rings,
                       (struct ring){.fd = counters->slots[slot].fd,
                                     .has_counts = true,
                                     .is_group_read = group->members.count > 1 &&
                                                      counters->slots[slot].leader == slot,
                                     .slot = plan_slot(group, 0, i)});
            }
        }
}

/* The first hardware event that opened. One that needs a leader is never first. */
const struct group_member *swap_guard_hardware(const struct counters *counters)
{
    if (sys_kernel_is_at_least(6, 2))
        return NULL;
    EACH (group, counters->plan->groups)
        for (size_t i = 0; plan_follows_tasks(group) && i < group->members.count; i++)
            if (encoding_is_core(&group->members.items[i].encoding) &&
                counters->slots[plan_slot(group, 0, i)].fd >= 0)
                return &group->members.items[i];
    return NULL;
}

static int open_swap_guard(union perf_attr attr, pid_t task)
{
    attr.fields.disabled = 1;
    return counter_open(&attr, (struct open_target){.task = task, .cpu = ANY_CPU, .leader = -1});
}

int swap_guard_open(const struct sideband *sideband, pid_t task, struct swap_guard *swap_guard)
{
    *swap_guard = (struct swap_guard){.is_open = true, .software = -1, .hardware = -1};
    swap_guard->software = open_swap_guard(sys_perf_dummy(), task);
    if (swap_guard->software < 0 || !sideband->hardware)
        return MIN(swap_guard->software, 0);
    swap_guard->hardware = open_swap_guard(member_attributes(sideband->hardware), task);
    return MIN(swap_guard->hardware, 0);
}

void swap_guard_close(struct swap_guard *swap_guard)
{
    if (!swap_guard->is_open)
        return;
    counter_close(&swap_guard->software);
    counter_close(&swap_guard->hardware);
    swap_guard->is_open = false;
}

bool sideband_map(struct sideband *sideband, size_t ring_bytes, struct error *error)
{
    if (!arena_ok(sideband->queue.arena, error))
        return false;
    if (!record_queue_map(&sideband->queue, ring_bytes))
        return lacks_locked_memory(sideband, error);
    return record_queue_listen(&sideband->queue) || sideband_fail(errno, error);
}

bool sideband_open(struct sideband *sideband, struct arena *arena, const struct counters *counters,
                   pid_t task, struct error *error)
{
    *sideband = (struct sideband){.queue = record_queue_new(arena)};
    add_counter_rings(sideband, counters);
    if (!sideband->queue.rings.count)
        return true;
    sideband->hardware = swap_guard_hardware(counters);
    const int result = swap_guard_open(sideband, task, &sideband->swap_guard);
    if (result < 0)
        return sideband_fail(-result, error);
    EACH_CPU (cpu, counters->plan->request.by_task) {
        union perf_attr attr = tracker_attributes(sideband);
        const int fd =
            counter_open(&attr, (struct open_target){.task = task, .cpu = cpu, .leader = -1});
        if (fd < 0)
            return sideband_fail(-fd, error);
        if (!APPEND(sideband->queue.arena, sideband->queue.rings, (struct ring){.fd = fd})) {
            sys_perf_close(fd);
            break;
        }
    }
    const size_t ring_bytes =
        record_queue_ring_size(sideband->queue.rings.count, LARGEST_RING, ALL_RINGS_BYTES);
    return sideband_map(sideband, ring_bytes, error);
}

void sideband_close(struct sideband *sideband)
{
    swap_guard_close(&sideband->swap_guard);
    record_queue_close(&sideband->queue);
    *sideband = (struct sideband){0};
}
