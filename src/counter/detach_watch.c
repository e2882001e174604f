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
#include <string.h>
#include <unistd.h>

#include "counter/open.h"
#include "counter/owner_thread.h"
#include "machine/machine.h"
#include "machine/tasks.h"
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
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET((size_t)cpu, &mask))
            cpuset_add(&allowed, cpu);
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
    queue->hashes_files = watch->observer.note != NULL;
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

/* A mapping keeps its event open and in the epoll set, so the descriptors can be given back. */
static void close_ring_descriptors(const struct detach_watch *watch)
{
    EACH (ring, watch->queue.rings)
        counter_close(&ring->fd);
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

/* Gives the thread a tracker for each of the rings that are there already. */
static bool add_trackers(struct detach_watch *watch, pid_t tid)
{
    EACH (ring, watch->queue.rings) {
        int *fd = APPEND(&watch->arena, watch->trackers, -1);
        if (!fd)
            return false;
        *fd = open_tracker(watch, ring, tid);
        if (*fd < 0 || sys_perf_share_ring(*fd, ring->fd) < 0)
            return false;
    }
    return true;
}

static void add_thread(struct detach_watch *watch, struct thread_id id)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.disabled = attr.fields.enable_on_exec = 1;
    int fd = open_event(watch, attr, id.tid, ANY_CPU);
    if (fd != -ESRCH &&
        !APPEND(&watch->arena, watch->threads, (struct watched_thread){.id = id, .tripwire = fd}))
        counter_close(&fd);
}

static int by_tid(const void *a, const void *b)
{
    return ORDER(*(const pid_t *)a, *(const pid_t *)b);
}

/* A thread that was born after its creator's counters were opened has inherited only those. */
static void add_newcomers(struct detach_watch *watch, const thread_list *wanted)
{
    SCOPED_ARENA scratch = {0};
    id_list known = {0};
    EACH (thread, watch->threads)
        APPEND(&scratch, known, thread->id.tid);
    SORT(known, by_tid);
    EACH (process, *wanted) {
        const id_list tids = process->tid ? (id_list){0} : process_threads(&scratch, process->pid);
        EACH (tid, tids)
            if (!known.count || !bsearch(tid, known.items, known.count, sizeof *tid, by_tid))
                add_thread(watch, (struct thread_id){process->pid, *tid});
    }
    if (scratch.failed)
        arena_fail(&watch->arena);
}

/* The trackers leave most descriptors to the program, which may be a user of the library. */
static void track_threads(struct detach_watch *watch, size_t first, const struct cpuset *cpus)
{
    const size_t threads = watch->threads.count;
    const size_t most_trackers = MIN(MOST_TRACKERS, sys_descriptor_limit() / 4);
    for (size_t i = first; i < threads; i++) {
        const size_t trackers = (threads - 1) * watch->queue.rings.count;
        if (i > 0 && (threads > MOST_TRACKED_THREADS || trackers > most_trackers))
            return;
        struct watched_thread *thread = &watch->threads.items[i];
        if (watch->queue.rings.count)
            thread->is_tracked = add_trackers(watch, thread->id.tid);
        else
            thread->is_tracked = open_rings(watch, thread->id.tid, cpus);
    }
}

void detach_watch_open_running(struct detach_watch *watch, const thread_list *threads,
                               const thread_list *wanted, enum inheritance inheritance)
{
    *watch = (struct detach_watch){
        .is_open = true, .inheritance = inheritance, .keeps_programs = watch->keeps_programs};
    const struct cpuset cpus = cpus_to_track(watch);
    EACH (thread, *threads)
        add_thread(watch, *thread);
    track_threads(watch, 0, &cpus);
    const size_t listed = watch->threads.count;
    if (inheritance != INHERIT_NOTHING)
        add_newcomers(watch, wanted);
    track_threads(watch, listed, &cpus);
    detach_watch_listen(watch);
    close_ring_descriptors(watch);
}

/*
 * A thread that execs has taken its process's id by then, and the earlier holder has exited. Any
 * later record of its doing, except its exit, shows that it has kept its counters.
 */
static void note(struct detach_watch *watch, const struct sideband_record *record)
{
    const uint32_t tid = record->kind == RECORD_FORK ? record->parent.tid : record->tid;
    struct loading_task *task = FIND(each, watch->loading, each->tid == tid);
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
        struct loaded_program loaded = {.code = record->code};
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
    EACH (thread, watch->threads) {
        const bool is_suspect = watch->has_detach || watch->queue.lost_tasks || !thread->is_tracked;
        if (thread->loss.reason || !is_suspect || time_enabled(thread->tripwire) == 0)
            continue;
        if (watch->has_detach)
            thread->loss = detach_status(watch, arena);
        else
            thread->loss = thread->is_tracked ? records_lost : not_tracked;
    }
    if (watch->has_detach && !FIND(thread, watch->threads, thread->loss.reason))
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
    EACH (fd, watch->trackers)
        counter_close(fd);
    EACH (thread, watch->threads)
        counter_close(&thread->tripwire);
    if (watch->misses_cpus)
        counter_close(&watch->timekeeper);
    if (watch->is_lasting)
        counter_close(&watch->swap_guard);
    record_queue_close(&watch->queue);
    arena_free(&watch->arena);
    *watch = (struct detach_watch){0};
}
