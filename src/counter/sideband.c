/*
 * A ring buffer is safe for one writer at a time. Each CPU therefore has one for the forks, execs
 * and exits on it, and each open counter has one for its counts, which the kernel writes from any
 * CPU but under that counter's lock.
 */
#include "counter/sideband.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counter/open.h"
#include "counter/ring_buffer.h"
#include "sys/process.h"

enum {
    WAKE_BYTES = 2 << 10,
    LARGEST_RING = 512 << 10,
    MODEST_RING = 32 << 10,
    ALL_RINGS_BYTES = 32 << 20, /* beyond this, no ring is more than modest */
    NEARLY_FULL = 256,          /* less room than this may have been too little for a record */
};

struct ring {
    int fd;
    bool has_counts; /* the ring is a counter's, and fd belongs to struct counters */
    bool is_group_read;
    size_t slot; /* that counter's slot on its group's first target */
    struct perf_event_mmap_page *page;
};

/* The start of any record that we ask for. Each but a sample ends with its time. */
struct raw_record {
    struct perf_event_header header;
    union {
        struct {
            uint32_t pid, ppid, tid, ptid;
        } task;
        struct {
            uint32_t pid, tid;
            union {
                char name[COMM_SIZE];
                uint64_t words[4];
            };
        };
    };
};

bool sideband_keeps_tasks_apart(void)
{
    return sys_kernel_is_at_least(6, 12);
}

static union perf_attr tracker_attributes(const struct sideband *sideband)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.inherit = attr.fields.task = attr.fields.mmap = 1;
    attr.fields.comm = attr.fields.comm_exec = 1;
    attr.fields.watermark = 1;
    attr.fields.wakeup_watermark = sideband->guards_parents ? 1 : WAKE_BYTES;
    /* Nothing is sampled, but this stops the kernel swapping counters at a context switch. */
    if (sideband_keeps_tasks_apart())
        attr.fields.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
    attributes_add_time(&attr);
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

static bool cannot_follow(int cause, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot follow the command's tasks: %s", strerror(cause)) ||
           (cause == EMFILE &&
            with_hint(error, "that takes a descriptor for each CPU and event; raise 'ulimit -n'"));
}

static void unmap_rings(const struct sideband *sideband)
{
    EACH (ring, sideband->rings)
        ring_unmap(&ring->page, sideband->ring_bytes);
}

static bool map_all(const struct sideband *sideband)
{
    EACH (ring, sideband->rings) {
        ring->page = sys_perf_map(ring->fd, sideband->ring_bytes, true);
        if (!ring->page) {
            unmap_rings(sideband);
            return false;
        }
    }
    return true;
}

/* The user's other processes draw on the same allowance of locked memory, so only trying tells. */
static bool map_rings(struct sideband *sideband, struct error *error)
{
    const size_t page = (size_t)getpagesize();
    for (size_t bytes = LARGEST_RING; bytes >= page; bytes /= 2) {
        sideband->ring_bytes = bytes;
        if ((bytes <= MAX(MODEST_RING, page) || bytes * sideband->rings.count <= ALL_RINGS_BYTES) &&
            map_all(sideband))
            return true;
    }
    /* The least for a ring is a page of records and one of header. */
    const size_t needed_kib = sideband->rings.count * 2 * page >> 10;
    return fail(error, ERROR_SYSTEM,
                "following the command's tasks needs %zu KiB of locked memory, and less is left",
                needed_kib) ||
           with_hint(error,
                     "raise the limit with 'ulimit -l %zu', or raise kernel.perf_event_mlock_kb, "
                     "or name fewer events",
                     needed_kib);
}

/* Edge-triggered, as a descriptor whose task has exited stays ready for ever. */
static bool watch_rings(struct sideband *sideband, struct error *error)
{
    sideband->ready = epoll_create1(EPOLL_CLOEXEC);
    if (sideband->ready < 0)
        return cannot_follow(errno, error);
    EACH (ring, sideband->rings)
        if (epoll_ctl(sideband->ready, EPOLL_CTL_ADD, ring->fd,
                      &(struct epoll_event){.events = EPOLLIN | EPOLLET}) != 0)
            return cannot_follow(errno, error);
    return true;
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
                                        !sideband_keeps_tasks_apart();
            for (size_t target = 0; target < group->targets.count; target++) {
                const size_t slot = plan_slot(group, target, i);
                APPEND(sideband->arena, sideband->rings,
                       (struct ring){.fd = counters->slots[slot].fd,
                                     .has_counts = true,
                                     .is_group_read = group->members.count > 1 &&
                                                      counters->slots[slot].leader == slot,
                                     .slot = plan_slot(group, 0, i)});
            }
        }
}

/* The first hardware event that opened. One that needs a leader is never first. */
static const struct group_member *first_hardware_member(const struct counters *counters)
{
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

bool sideband_open(struct sideband *sideband, struct arena *arena, const struct counters *counters,
                   pid_t task, struct error *error)
{
    *sideband = (struct sideband){.arena = arena, .ready = -1};
    add_counter_rings(sideband, counters);
    if (!sideband->rings.count)
        return true;
    if (!sys_kernel_is_at_least(6, 2))
        sideband->hardware = first_hardware_member(counters);
    const int result = swap_guard_open(sideband, task, &sideband->swap_guard);
    if (result < 0)
        return cannot_follow(-result, error);
    EACH_CPU (cpu, counters->plan->request.by_task) {
        union perf_attr attr = tracker_attributes(sideband);
        const int fd =
            counter_open(&attr, (struct open_target){.task = task, .cpu = cpu, .leader = -1});
        if (fd < 0)
            return cannot_follow(-fd, error);
        if (!APPEND(sideband->arena, sideband->rings, (struct ring){.fd = fd})) {
            sys_perf_close(fd);
            break;
        }
    }
    if (!arena_ok(sideband->arena, error) || !map_rings(sideband, error))
        return false;
    return watch_rings(sideband, error);
}

static bool decode(const struct ring *ring, const struct raw_record *raw,
                   struct sideband_record *record)
{
    record->pid = raw->pid;
    record->tid = raw->tid;
    switch (raw->header.type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = raw->header.type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
        record->tid = raw->task.tid;
        record->parent.pid = raw->task.ppid;
        record->parent.tid = raw->task.ptid;
        return true;
    case PERF_RECORD_COMM:
        record->kind = raw->header.misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_COMM;
        memcpy(record->name, raw->name, strnlen(raw->name, COMM_SIZE - 1));
        return true;
    case PERF_RECORD_MMAP:
        record->kind = RECORD_MMAP;
        return true;
    case PERF_RECORD_READ:
        record->kind = RECORD_READ;
        record->count.slot = ring->slot;
        record->count.counts = (struct task_counts){raw->words[ring->is_group_read ? 3 : 0],
                                                    raw->words[1], raw->words[2]};
        return true;
    case PERF_RECORD_SAMPLE:
        record->kind = RECORD_SAMPLE;
        record->time_ns = raw->words[0];
        record->count.slot = ring->slot;
        record->count.counts.value = raw->words[1];
        return true;
    default:
        return false;
    }
}

/* Returns whether records may have been lost. The kernel reports a loss only once there is room. */
static bool drain(struct sideband *sideband, const struct ring *ring)
{
    const uint64_t tail = ring->page->data_tail;
    struct ring_reader reader = ring_read_from(ring->page, tail);
    bool has_lost = false;
    for (struct raw_record raw; ring_next(&reader, &raw, sizeof raw);) {
        struct sideband_record record;
        memset(&record, 0, sizeof record);
        record.time_ns = ring_last_word(&reader);
        has_lost |= raw.header.type == PERF_RECORD_LOST;
        sideband->was_throttled |= raw.header.type == PERF_RECORD_THROTTLE;
        if (decode(ring, &raw, &record))
            APPEND(sideband->arena, sideband->records, record);
    }
    ring_consume(ring->page, &reader);
    return has_lost || reader.is_damaged ||
           ring_head(ring->page) - tail > sideband->ring_bytes - NEARLY_FULL;
}

static int in_time_order(const void *a, const void *b)
{
    const struct sideband_record *first = a;
    const struct sideband_record *second = b;
    const int order = ORDER(first->time_ns, second->time_ns);
    return order ? order : ORDER(first->kind, second->kind);
}

size_t sideband_take(struct sideband *sideband, const struct sideband_record **records)
{
    if (!sideband->rings.count)
        return 0;
    sideband->records.count -= sideband->taken;
    if (sideband->taken)
        memmove(sideband->records.items, sideband->records.items + sideband->taken,
                sideband->records.count * sizeof **records);
    struct epoll_event edges[64];
    while (epoll_wait(sideband->ready, edges, LENGTH(edges), 0) == LENGTH(edges))
        continue;

    /* Records older than now have all their causes in the rings. Newer ones must wait. */
    const uint64_t now = sys_now_ns();
    EACH (ring, sideband->rings) {
        const bool has_lost = drain(sideband, ring);
        sideband->lost_counts |= has_lost && ring->has_counts;
        sideband->lost_tasks |= has_lost && !ring->has_counts;
    }
    SORT(sideband->records, in_time_order);
    sideband->taken = sideband->records.count;
    while (sideband->taken && sideband->records.items[sideband->taken - 1].time_ns > now)
        sideband->taken--;
    *records = sideband->records.items;
    return sideband->taken;
}

void sideband_close(struct sideband *sideband)
{
    unmap_rings(sideband);
    swap_guard_close(&sideband->swap_guard);
    EACH (ring, sideband->rings)
        if (!ring->has_counts)
            sys_perf_close(ring->fd);
    if (sideband->arena && sideband->ready >= 0)
        close(sideband->ready);
    *sideband = (struct sideband){0};
}
