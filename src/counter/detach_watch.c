/*
 * An ordinary exec writes a COMM record, and then an MMAP for the new program's code. One that
 * detaches the counters writes the COMM and then an EXIT. A ring is safe for one CPU at a time, so
 * each task has a tracker for each CPU, which writes to that CPU's ring.
 *
 * A ring may overflow, and there may be no memory or descriptors for some trackers. The counts are
 * then partial, unless one of these shows that no exec was missed:
 *
 * - Where CPUs are few, mappings have rings of their own, so that a flood of them drops no exec.
 * - A running thread has a tripwire: an inherited event that is disabled until an exec. While its
 *   time enabled is 0, neither the thread nor any descendant has made one. A launched command can
 *   have none, as it begins with an exec.
 * - A tracker's time running tells how long the tasks ran on its CPU, and so whether they ever ran
 *   on a CPU that has no ring.
 */
#include "counter/detach_watch.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "counter/counters.h"
#include "counter/open.h"
#include "counter/owner_thread.h"
#include "machine/machine.h"
#include "sys/process.h"

enum {
    /* The memory for each CPU's rings. More would slow a launch, which has to clear it. */
    LAUNCH_BYTES = 64 << 10,
    RUNNING_BYTES = 256 << 10,
    ALL_RINGS_BYTES = 4 << 20,
    FEW_CPUS = 16, /* with more, a second tracker for each would make every fork too slow */
    /* Beyond either of these, only the first thread has trackers. */
    MOST_TRACKED_THREADS = 256,
    MOST_TRACKERS = 8192,
};

#define MAY_HAVE_DETACHED                                                                       \
    "may be too low: the kernel stops counting at the exec of a setuid or unreadable program, " \
    "and "

static const struct count_status records_lost = {
    .code = STATUS_PARTIAL,
    .reason = MAY_HAVE_DETACHED "it dropped records of execs that were not read in time"};

static const struct count_status not_tracked = {
    .code = STATUS_PARTIAL,
    .reason = MAY_HAVE_DETACHED "not every exec could be watched. That takes locked memory "
                                "('ulimit -l') and descriptors ('ulimit -n') for each CPU, and "
                                "too many for a process of hundreds of threads"};

static const struct count_status cpu_added = {
    .code = STATUS_PARTIAL,
    .reason = MAY_HAVE_DETACHED "execs were not watched on a CPU that was added during the run"};

static int open_event(const struct detach_watch *watch, union perf_attr attr, pid_t task, int cpu)
{
    attr.fields.inherit = watch->inheritance != INHERIT_NOTHING;
    attr.fields.inherit_thread = watch->inheritance == INHERIT_THREADS;
    if (watch->is_launch)
        attr.fields.disabled = attr.fields.enable_on_exec = 1;
    return owner_thread_open(&attr, task, cpu, -1);
}

static struct cpuset allowed_cpus(void)
{
    struct cpuset allowed = {0};
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        return allowed;
    for (int cpu = 0, left = CPU_COUNT(&mask); left > 0; cpu++) {
        if (CPU_ISSET((size_t)cpu, &mask)) {
            cpuset_add(&allowed, cpu);
            left--;
        }
    }
    return allowed;
}

/* The kernel refuses an event as invalid if its CPU is beyond the last that can ever be online. */
static bool is_every_cpu(const struct cpuset *cpus)
{
    const union perf_attr attr = sys_perf_dummy();
    int fd = sys_perf_open(&attr, 0, cpuset_count(cpus), -1);
    const bool is_beyond = fd == -EINVAL;
    counter_close(&fd);
    return is_beyond;
}

/* These are the real machine's, whatever --sysroot says. */
static const struct cpuset *read_present_cpus(struct arena *arena)
{
    return machine_read_cpus(&(struct machine){.arena = arena, .root = ""},
                             "/sys/devices/system/cpu/present");
}

/* An offline CPU gets a tracker too, as it may come online. Reading sysfs adds 3% to a launch. */
static struct cpuset cpus_to_track(struct detach_watch *watch)
{
    const struct cpuset allowed = allowed_cpus();
    if (is_every_cpu(&allowed))
        return allowed;
    const struct cpuset *present = read_present_cpus(&watch->arena);
    if (present) {
        watch->present_cpus = is_every_cpu(present) ? 0 : cpuset_count(present);
        return *present;
    }
    struct cpuset all = {0};
    for (long cpu = MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_LIMIT); cpu > 0; cpu--)
        cpuset_add(&all, (int)cpu - 1);
    return all;
}

/* A hypervisor can add a CPU to a running machine. */
static bool has_gained_cpus(const struct detach_watch *watch)
{
    SCOPED_ARENA arena = {0};
    const struct cpuset *present = watch->present_cpus ? read_present_cpus(&arena) : NULL;
    return present && cpuset_count(present) > watch->present_cpus;
}

static size_t ring_size(const struct detach_watch *watch)
{
    const size_t each_cpu = watch->is_launch ? LAUNCH_BYTES : RUNNING_BYTES;
    const size_t largest = watch->splits_rings ? each_cpu / 2 : each_cpu;
    return record_queue_ring_size(watch->queue.rings.count, largest, ALL_RINGS_BYTES);
}

static int open_tracker(const struct detach_watch *watch, const struct ring *ring, pid_t task)
{
    union perf_attr attr = record_queue_tracker((uint32_t)ring_size(watch) / 16);
    attr.fields.read_format |= PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.fields.mmap = ring->is_for_mmaps || !watch->splits_rings;
    attr.fields.comm = attr.fields.comm_exec = !ring->is_for_mmaps;
    return open_event(watch, attr, task, ring->cpu);
}

static bool try_rings(struct detach_watch *watch, pid_t task, const struct cpuset *cpus,
                      bool splits)
{
    struct record_queue *queue = &watch->queue;
    *queue = record_queue_new(&watch->arena);
    queue->keeps_paths = watch->observer.note || watch->keeps_programs;
    watch->splits_rings = splits;
    /* Mappings come first, or a child that is forked meanwhile could record an exec without any. */
    EACH_CPU (cpu, cpus)
        if (splits)
            APPEND(queue->arena, queue->rings,
                   (struct ring){.fd = -1, .cpu = cpu, .is_for_mmaps = true});
    EACH_CPU (cpu, cpus)
        APPEND(queue->arena, queue->rings, (struct ring){.fd = -1, .cpu = cpu});
    bool is_open = !queue->arena->failed;
    EACH (ring, queue->rings) {
        ring->fd = is_open ? open_tracker(watch, ring, task) : -1;
        is_open = ring->fd >= 0;
    }
    if (is_open && record_queue_map(queue, ring_size(watch)))
        return true;
    record_queue_close(queue);
    return false;
}

/* Gives the task trackers with rings on each of the CPUs, or on none. */
static bool open_rings(struct detach_watch *watch, pid_t task, const struct cpuset *cpus)
{
    return (cpuset_count(cpus) <= FEW_CPUS && try_rings(watch, task, cpus, true)) ||
           try_rings(watch, task, cpus, false);
}

/* On failure the rings are drained only at reads, and any overflow shows as lost records. */
void detach_watch_listen(struct detach_watch *watch)
{
    if (watch->queue.rings.count && watch->queue.ready < 0)
        record_queue_listen(&watch->queue);
    detach_watch_drain(watch);
}

void detach_watch_open_launch(struct detach_watch *watch, pid_t task, enum inheritance inheritance)
{
    *watch = (struct detach_watch){.is_open = true,
                                   .inheritance = inheritance,
                                   .keeps_programs = watch->keeps_programs,
                                   .observer = watch->observer,
                                   .is_launch = true};
    const struct cpuset cpus = cpus_to_track(watch);
    if (open_rings(watch, task, &cpus))
        return;
    /* A command that is bound to a few CPUs, as an MPI rank is, will probably stay on them. */
    const struct cpuset allowed = allowed_cpus();
    watch->misses_cpus = true;
    watch->timekeeper = open_event(watch, sys_perf_dummy(), task, ANY_CPU);
    open_rings(watch, task, &allowed);
}

/*
 * The kernel may swap a task's events with its child's copies, if the child has a copy of each. Our
 * trackers would then end with that child. One event that is not inherited prevents the swap.
 */
void detach_watch_make_lasting(struct detach_watch *watch)
{
    if (watch->misses_cpus || watch->keeps_programs || watch->observer.note)
        return;
    union perf_attr attr = sys_perf_dummy();
    attr.fields.disabled = 1;
    watch->swap_guard = sys_perf_open(&attr, 0, ANY_CPU, -1);
    watch->is_lasting = watch->swap_guard >= 0;
}

bool detach_watch_is_reusable(struct detach_watch *watch)
{
    const struct record_queue *queue = &watch->queue;
    if (!watch->is_lasting)
        return false;
    detach_watch_drain(watch);
    return !watch->loss.reason && !watch->has_detach && !watch->loading.count &&
           !watch->arena.failed && !queue->lost_tasks && !queue->lost_mmaps;
}

void detach_watch_open_running(struct detach_watch *watch, enum inheritance inheritance)
{
    *watch = (struct detach_watch){
        .is_open = true, .inheritance = inheritance, .keeps_programs = watch->keeps_programs};
    struct cpuset *cpus = NEW(&watch->arena, struct cpuset, 1);
    if (cpus)
        *cpus = cpus_to_track(watch);
    watch->cpus = cpus;
}

/* Gives the thread a tracker for each of the rings that are there already. */
static bool add_trackers(struct detach_watch *watch, struct watched_thread *thread)
{
    EACH (ring, watch->queue.rings) {
        int *fd = APPEND(&watch->arena, thread->trackers, -1);
        if (!fd)
            return false;
        *fd = open_tracker(watch, ring, thread->id.tid);
        if (*fd < 0 || sys_perf_share_ring(*fd, ring->fd) < 0)
            return false;
    }
    return true;
}

/* The trackers leave most descriptors to the program, which may be a user of the library. */
static bool can_track_all(const struct detach_watch *watch, size_t threads,
                          uint64_t reserved_descriptors)
{
    if (threads > MOST_TRACKED_THREADS)
        return false;
    const uint64_t limit = sys_descriptor_limit();
    const size_t trackers = (threads - 1) * watch->queue.rings.count;
    return trackers <= MIN(MOST_TRACKERS, limit / 4) &&
           trackers + watch->queue.rings.count + reserved_descriptors <= limit;
}

static bool track(struct detach_watch *watch, struct watched_thread *thread, size_t expected,
                  uint64_t reserved_descriptors)
{
    const size_t threads = MAX(expected, watch->threads.count);
    if (watch->threads.count > 1 && !can_track_all(watch, threads, reserved_descriptors))
        return false;
    detach_watch_drain(watch); /* A long attach to busy processes could fill the rings. */
    return watch->queue.rings.count ? add_trackers(watch, thread)
                                    : open_rings(watch, thread->id.tid, watch->cpus);
}

void detach_watch_add_thread(struct detach_watch *watch, struct thread_id id, size_t expected,
                             uint64_t reserved_descriptors)
{
    struct arena *arena = &watch->arena;
    const struct watched_thread *known = id_map_find(&watch->threads_by_tid, (uint64_t)id.tid);
    if (arena->failed || (known && known->id.tid))
        return;
    union perf_attr attr = sys_perf_dummy();
    attr.fields.disabled = attr.fields.enable_on_exec = 1;
    int tripwire = open_event(watch, attr, id.tid, ANY_CPU);
    if (tripwire == -ESRCH)
        return;
    struct watched_thread *thread = NEW(arena, struct watched_thread, 1);
    if (!thread || !id_map_set(arena, &watch->threads_by_tid, (uint64_t)id.tid, thread) ||
        !APPEND(arena, watch->threads, thread)) {
        counter_close(&tripwire);
        return;
    }
    *thread = (struct watched_thread){.id = id, .tripwire = tripwire};
    thread->is_tracked = track(watch, thread, expected, reserved_descriptors);
}

/* This leaves its id 0, so that a later thread with the same tid is not taken for it. */
static void close_thread(struct watched_thread *thread)
{
    EACH (fd, thread->trackers)
        counter_close(fd);
    counter_close(&thread->tripwire);
    thread->id = (struct thread_id){0};
}

void detach_watch_forget_ended(struct detach_watch *watch, pid_t pid)
{
    detach_watch_drain(watch);
    size_t kept = 0;
    EACH (thread, watch->threads) {
        const struct thread_id id = (*thread)->id;
        if (id.pid == pid && tgkill(pid, id.tid, 0) != 0 && errno == ESRCH)
            close_thread(*thread);
        else
            watch->threads.items[kept++] = *thread;
    }
    watch->threads.count = kept;
}

void detach_watch_finish_opening(struct detach_watch *watch)
{
    detach_watch_listen(watch);
    /* A mapping keeps its event open and in the epoll set, so the descriptors can be given back. */
    EACH (ring, watch->queue.rings)
        counter_close(&ring->fd);
}

/*
 * A thread that execs has taken its process's id by then, and the earlier holder has exited. Any
 * later record of its doing, except its exit, shows that it has kept its counters.
 */
static void note(struct detach_watch *watch, const struct sideband_record *record)
{
    const uint32_t tid = record->kind == RECORD_FORK ? record->parent.tid : record->tid;
    struct loading_task *task = FIND(each, watch->loading, each->tid == tid);
    watch->forks += record->kind == RECORD_FORK && record->pid != record->parent.pid;
    if (record->kind == RECORD_EXEC) {
        watch->execs++;
        if (!task)
            task = APPEND(&watch->arena, watch->loading, (struct loading_task){.tid = tid});
        if (task)
            memcpy(task->program, record->name, COMM_SIZE);
        return;
    }
    if (!task)
        return;
    if (record->kind == RECORD_MMAP && watch->keeps_programs) {
        struct loaded_program loaded = {.path = record->path, .code = record->code};
        memcpy(loaded.name, task->program, COMM_SIZE);
        APPEND(&watch->arena, watch->programs, loaded);
    }
    if (record->kind == RECORD_EXIT && !watch->has_detach) {
        watch->has_detach = true;
        watch->is_detach_certain = !watch->queue.lost_tasks && !watch->queue.lost_mmaps;
        memcpy(watch->program, task->program, COMM_SIZE);
    }
    watch->loading.count--;
    *task = watch->loading.items[watch->loading.count];
}

void detach_watch_drain(struct detach_watch *watch)
{
    const struct sideband_record *records = NULL;
    const size_t count = record_queue_take(&watch->queue, &records);
    for (size_t i = 0; i < count; i++) {
        note(watch, &records[i]);
        if (watch->observer.note)
            watch->observer.note(watch->observer.context, &records[i]);
    }
}

struct count_status exec_detach_status(struct arena *arena, const char *program)
{
    return status_new(
        STATUS_PARTIAL,
        arena_printf(arena,
                     "a lower bound: the kernel stopped counting at the exec of '%s', as it "
                     "does for a setuid, setgid or unreadable (execute-only) program. Count "
                     "a plain copy of it, or use -a",
                     program));
}

static struct count_status detach_status(struct detach_watch *watch, struct arena *arena)
{
    if (!watch->is_detach_certain)
        return records_lost;
    if (!watch->detach.reason)
        watch->detach = exec_detach_status(arena, watch->program);
    return watch->detach;
}

/* Gives UINT64_MAX if the event is not open, or cannot be read. */
static uint64_t time_enabled(int fd)
{
    uint64_t words[2];
    return fd >= 0 && sys_perf_read(fd, words, LENGTH(words)) == 2 ? words[1] : UINT64_MAX;
}

/* A tracker's own time enabled would not do, for the reason in enabled_time.h. */
static bool has_stayed_on_tracked_cpus(const struct detach_watch *watch)
{
    const uint64_t enabled_ns = time_enabled(watch->timekeeper);
    uint64_t running_ns = 0;
    EACH (ring, watch->queue.rings) {
        uint64_t words[READ_HEADER + 1];
        if (!ring->is_for_mmaps)
            running_ns += group_read(ring->fd, words, 1).running_ns;
    }
    return running_ns >= enabled_ns;
}

static struct count_status judge_launch(struct detach_watch *watch, struct arena *arena)
{
    if (watch->misses_cpus && !has_stayed_on_tracked_cpus(watch))
        return not_tracked;
    if (watch->has_detach)
        return detach_status(watch, arena);
    return watch->queue.lost_tasks ? records_lost : (struct count_status){0};
}

/* A record does not tell which thread its task descends from, so each that may be is blamed. */
static void judge_threads(struct detach_watch *watch, struct arena *arena)
{
    EACH (each, watch->threads) {
        struct watched_thread *thread = *each;
        const bool is_suspect = watch->has_detach || watch->queue.lost_tasks || !thread->is_tracked;
        if (thread->loss.reason || !is_suspect || time_enabled(thread->tripwire) == 0)
            continue;
        if (watch->has_detach)
            thread->loss = detach_status(watch, arena);
        else
            thread->loss = thread->is_tracked ? records_lost : not_tracked;
    }
    if (watch->has_detach && !FIND(thread, watch->threads, (*thread)->loss.reason))
        watch->loss = detach_status(watch, arena);
}

void detach_watch_judge(struct detach_watch *watch, struct arena *arena)
{
    if (!watch->is_open)
        return;
    detach_watch_drain(watch);
    if (watch->arena.failed)
        watch->loss = not_tracked;
    else if (has_gained_cpus(watch))
        watch->loss = cpu_added;
    else if (watch->is_launch)
        watch->loss = judge_launch(watch, arena);
    else
        judge_threads(watch, arena);
}

void detach_watch_disown(struct detach_watch *watch)
{
    EACH (ring, watch->queue.rings)
        ring->page = NULL;
}

void detach_watch_close(struct detach_watch *watch)
{
    if (!watch->is_open)
        return;
    EACH (thread, watch->threads)
        close_thread(*thread);
    if (watch->misses_cpus)
        counter_close(&watch->timekeeper);
    if (watch->is_lasting)
        counter_close(&watch->swap_guard);
    record_queue_close(&watch->queue);
    arena_free(&watch->arena);
    *watch = (struct detach_watch){0};
}
