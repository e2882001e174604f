/*
 * A thread that is born while we attach may have inherited its creator's counters, some of them or
 * none, and the kernel won't say which. So we attach in rounds, until one ends with no thread that
 * it did not begin with. Between rounds we close the counters of each thread that has run, and so
 * may have created one: that takes away every inherited copy, and the newcomers can be opened.
 * With --children, a process's new child is a newcomer too, and is attached after its parent.
 */
#include "counter/attach.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "counter/descendants.h"
#include "counter/open.h"
#include "machine/tasks.h"
#include "sys/process.h"

enum {
    TIMEOUT_NS = NS_PER_SECOND, /* how long to try for a round in which no thread is born */
    MIN_ROUNDS = 8,
    CLONE_NS = NS_PER_MS / 4,        /* CPU time in which the creation of a thread is surely over */
    CLONE_WAIT_NS = 100 * NS_PER_MS, /* how long to wait for a thread to be given that time */
    MANY_THREADS = 256,
    SPARE_DESCRIPTORS = 16,
};

static const struct count_status may_miss_threads = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: the process started threads without pause while ctrstat "
              "attached, and some may have been missed. Attach again, or launch it"};

static const struct count_status may_miss_children = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: processes or threads were being started while ctrstat attached, and "
              "some may have been missed. Attach again, or count the service's cgroup with -G"};

struct thread_counters {
    struct thread_id thread;
    struct counters counters;
    int round;          /* the round in which the counters were opened */
    int stopwatch;      /* a dummy event that measures the thread's run time; or negative */
    bool has_ended;     /* the thread ended before its counters were open */
    bool is_past_clone; /* any clone() that was under way at the open has finished */
    uint64_t seen_ns;   /* the stopwatch's time just after the open */
};

typedef ARRAY(struct thread_counters) thread_counters_list;

struct attacher {
    struct machine *machine;
    struct arena *scratch;
    struct attr_hook adapter;
    struct plan plan; /* for one thread, without what opens on CPUs */
    size_t slots_each;
    thread_counters_list done;
    thread_counters_list current; /* of the process at hand, in order of tid */
    struct descendants *tree;     /* NULL without --children */
    struct detach_watch *watch;   /* or NULL */
    size_t processes;             /* how many are known to be wanted */
    bool is_permitted;
    struct error *error;
};

static int open_stopwatch(pid_t tid)
{
    const union perf_attr attr = sys_perf_dummy();
    return sys_perf_open(&attr, tid, ANY_CPU, -1);
}

static uint64_t time_run(const struct thread_counters *entry)
{
    uint64_t words[2] = {0};
    return sys_perf_read(entry->stopwatch, words, LENGTH(words)) > 1 ? words[1] : UINT64_MAX;
}

static void release(struct thread_counters *entry)
{
    counters_close(&entry->counters);
    counter_close(&entry->stopwatch);
}

/* If we may count no task at all, each row reports that, and the attach itself does not fail. */
bool attach_is_permitted(pid_t tid, int cause, struct error *error)
{
    if ((cause != EACCES && cause != EPERM) || sys_perf_try_task(0) < 0)
        return true;
    const long user = task_user(tid);
    if (user >= 0 && user != (long)getuid())
        return fail(error, ERROR_DENIED, "cannot attach to %d: it belongs to user %ld", tid,
                    user) ||
               with_hint(error, "count it as that user, or as root");
    return fail(error, ERROR_DENIED,
                "cannot attach to %d: it is setuid, has capabilities or is not dumpable", tid) ||
           with_hint(error, "count it as root");
}

/* Besides its counters, a thread may need a stopwatch, and a tripwire of the watch. */
static uint64_t descriptors_for(const struct attacher *self, size_t threads)
{
    return threads * (self->slots_each + 1 + (self->watch != NULL));
}

static bool lacks_descriptors(const struct attacher *self, size_t threads)
{
    const uint64_t limit = sys_descriptor_limit();
    const uint64_t least = descriptors_for(self, self->done.count + threads);
    const uint64_t needed = (least > limit ? least : limit) + SPARE_DESCRIPTORS;
    return fail(self->error, ERROR_DESCRIPTORS,
                "%zu counters on each of %zu threads need up to %" PRIu64
                " open file descriptors, and the limit is %" PRIu64,
                self->slots_each, self->done.count + threads, needed, limit) ||
           hint_descriptor_limit(self->error, needed);
}

static bool has_cause(const struct thread_counters *entry, int cause, enum status status)
{
    for (size_t i = 0; i < entry->counters.plan->counter_slots; i++)
        if (entry->counters.slots[i].cause == cause &&
            entry->counters.slots[i].status.code == status)
            return true;
    return false;
}

/* A task that inherits the thread's counters must inherit the watch too, so that comes first. */
static void watch_thread(const struct attacher *self, struct thread_id thread, size_t threads)
{
    if (!self->watch || !self->slots_each)
        return;
    const size_t expected = MAX(self->done.count + threads, self->processes);
    detach_watch_add_thread(self->watch, thread, expected,
                            descriptors_for(self, expected) + SPARE_DESCRIPTORS);
}

static bool open_thread(struct attacher *self, struct thread_id thread, int round, size_t threads)
{
    const bool is_timed = round > 0;
    const int cause = self->is_permitted ? 0 : -sys_perf_try_task(thread.tid);
    self->is_permitted = cause != ESRCH;
    if (!attach_is_permitted(thread.tid, cause, self->error))
        return false;
    struct thread_counters *entry =
        APPEND(self->scratch, self->current,
               (struct thread_counters){thread, .counters.adapter = self->adapter, .round = round,
                                        .stopwatch = -1});
    if (!entry)
        return fail_memory(self->error);
    watch_thread(self, thread, threads);
    if (is_timed)
        entry->stopwatch = open_stopwatch(thread.tid);
    if (!counters_open(&entry->counters, self->machine, &self->plan, 0, &thread.tid, self->error))
        return self->error->code == ERROR_DESCRIPTORS && lacks_descriptors(self, threads);
    entry->has_ended = entry->is_past_clone = has_cause(entry, ESRCH, STATUS_NOT_COUNTED);
    if (entry->has_ended)
        release(entry);
    else if (is_timed)
        entry->seen_ns = time_run(entry);
    return true;
}

static int by_tid(const void *a, const void *b)
{
    return ((const struct thread_counters *)a)->thread.tid -
           ((const struct thread_counters *)b)->thread.tid;
}

static bool is_among(const struct thread_counters *current, size_t count, pid_t tid)
{
    return count && bsearch(&(struct thread_counters){.thread.tid = tid}, current, count,
                            sizeof *current, by_tid);
}

static void release_those_that_ran(struct attacher *self)
{
    size_t kept = 0;
    EACH (entry, self->current) {
        if (entry->stopwatch >= 0 && time_run(entry) == 0)
            self->current.items[kept++] = *entry;
        else
            release(entry);
    }
    self->current.count = kept;
}

/* Whether a thread of an earlier round has run, so that a newcomer may have its counters twice. */
static bool may_be_doubled(const struct attacher *self, int round)
{
    EACH (entry, self->current)
        if (entry->round < round && time_run(entry) != 0)
            return true;
    return false;
}

/* A hasty round is shorter, so a new thread is less likely. It must check may_be_doubled(). */
static bool open_round(struct attacher *self, struct thread_id wanted, int round, bool is_hasty)
{
    SCOPED_ARENA arena = {0};
    id_list ids = {&wanted.tid, 1, 1};
    if (self->watch && round > 0 && !wanted.tid)
        detach_watch_forget_ended(self->watch, wanted.pid);
    /* Closing is slow, so most of it is done before listing; only a check afterwards is certain. */
    release_those_that_ran(self);
    if (!wanted.tid)
        ids = process_threads(&arena, wanted.pid);
    if (self->tree)
        descendants_add_children(self->tree, wanted.pid);
    if (!is_hasty)
        release_those_that_ran(self);
    if (!arena_ok(&arena, self->error))
        return false;
    /* Descriptors that are relocated may lie beyond the limit. */
    if (!self->adapter.relocate &&
        (self->done.count + ids.count) * self->slots_each + SPARE_DESCRIPTORS >
            sys_descriptor_limit())
        return lacks_descriptors(self, ids.count);
    const size_t kept = self->current.count;
    EACH (tid, ids)
        if (!is_among(self->current.items, kept, *tid) &&
            !open_thread(self, (struct thread_id){wanted.pid, *tid}, round, ids.count))
            return false;
    SORT(self->current, by_tid);
    return true;
}

static bool has_unknown_thread(const struct attacher *self, pid_t pid)
{
    const pid_t newest = process_newest_thread(pid);
    return newest && !is_among(self->current.items, self->current.count, newest);
}

/*
 * A clone copies its creator's counters some time before procfs shows the new thread. So that no
 * thread is missed in between, each must be seen asleep, or to have run for longer than a clone
 * takes.
 */
static bool check_past_clone(struct thread_counters *entry)
{
    if (entry->thread.tid == gettid() || task_is_idle(entry->thread.pid, entry->thread.tid))
        return true;
    if (entry->stopwatch < 0)
        entry->stopwatch = open_stopwatch(entry->thread.tid);
    return entry->stopwatch < 0 || time_run(entry) - entry->seen_ns > CLONE_NS;
}

static bool all_are_past_clones(struct attacher *self)
{
    bool all = true;
    EACH (entry, self->current) {
        if (!entry->is_past_clone)
            entry->is_past_clone = check_past_clone(entry);
        all &= entry->is_past_clone;
    }
    return all;
}

static bool has_every_thread(struct attacher *self, pid_t pid, bool was_idle)
{
    const uint64_t deadline = sys_now_ns() + CLONE_WAIT_NS;
    while (!was_idle && !has_unknown_thread(self, pid)) {
        if (all_are_past_clones(self) || sys_now_ns() >= deadline)
            break;
        usleep(50);
    }
    return !has_unknown_thread(self, pid);
}

/* A fork takes longer than CLONE_NS only while it copies the address space, so that is awaited. */
static bool has_every_child(struct attacher *self, pid_t pid, bool was_idle)
{
    process_await_fork(pid);
    EACH (entry, self->current) {
        entry->is_past_clone = entry->has_ended;
        entry->seen_ns = entry->stopwatch >= 0 ? time_run(entry) : 0;
    }
    return has_every_thread(self, pid, was_idle) && !descendants_lack_child_of(self->tree, pid);
}

/* A child that is born to half a group makes the kernel refuse the rest, or the group's reads. */
static bool has_torn_group(const struct attacher *self, int round)
{
    EACH (group, self->plan.groups) {
        for (size_t target = 0; group->members.count > 1 && target < group->targets.count;
             target++) {
            EACH (entry, self->current) {
                const int leader = entry->counters.slots[plan_slot(group, target, 0)].fd;
                if (leader >= 0 &&
                    ((round < MIN_ROUNDS && has_cause(entry, EINVAL, STATUS_NOT_COUNTED)) ||
                     sys_perf_group_is_torn(leader)))
                    return true;
            }
        }
    }
    return false;
}

static void mark_process(const thread_counters_list *threads, pid_t pid, struct count_status status)
{
    EACH (entry, *threads)
        for (size_t i = 0; entry->thread.pid == pid && i < entry->counters.plan->counter_slots; i++)
            entry->counters.slots[i].status =
                status_weaker(entry->counters.slots[i].status, status);
}

static bool attach_in_rounds(struct attacher *self, struct thread_id wanted)
{
    const uint64_t deadline = sys_now_ns() + TIMEOUT_NS;
    /* The kernel visits every thread to get a process's CPU time, so it is asked only once here. */
    const uint64_t used = wanted.tid ? 0 : sys_process_time(wanted.pid);
    for (int round = 0;; round++) {
        const bool is_hasty = round > 1 && round % 4 && !wanted.tid;
        if (!open_round(self, wanted, round, is_hasty))
            return false;
        /* Opening that many threads takes long, and a process that was cloning would have run. */
        const bool was_idle =
            self->current.count > MANY_THREADS && sys_process_time(wanted.pid) == used;
        const bool is_whole =
            wanted.tid || (has_every_thread(self, wanted.pid, was_idle) &&
                           (!self->tree || has_every_child(self, wanted.pid, was_idle)) &&
                           !(is_hasty && may_be_doubled(self, round)));
        const bool is_late = round >= MIN_ROUNDS && !is_hasty && sys_now_ns() > deadline;
        const bool is_torn = (is_whole || is_late) && !was_idle && has_torn_group(self, round);
        if (is_whole && !is_torn)
            return true;
        if (is_late && (!is_torn || sys_now_ns() > deadline + TIMEOUT_NS)) {
            mark_process(&self->current, wanted.pid,
                         self->tree ? may_miss_children : may_miss_threads);
            return true;
        }
        /* A stopwatch of the first round was started late, and so proves nothing. */
        for (size_t i = 0; round == 0 && i < self->current.count; i++)
            counter_close(&self->current.items[i].stopwatch);
    }
}

static bool attach_one(struct attacher *self, struct thread_id wanted, bool may_be_gone)
{
    const size_t before = self->done.count;
    self->is_permitted = false;
    if (!attach_in_rounds(self, wanted))
        return false;
    EACH (entry, self->current) {
        counter_close(&entry->stopwatch);
        if (!entry->has_ended && !APPEND(self->scratch, self->done, *entry))
            return fail_memory(self->error);
    }
    self->current.count = 0;
    return self->done.count > before || may_be_gone ||
           fail(self->error, ERROR_INVALID, "cannot attach to %s %d: it has already exited",
                wanted.tid ? "thread" : "process", wanted.tid ? wanted.tid : wanted.pid);
}

/* A descendant that may not be counted, or that /proc hides, leaves its ancestor's counts short. */
static bool attach_descendant(struct attacher *self, struct descendant *process)
{
    static const struct count_status denied = {
        .code = STATUS_PARTIAL,
        .reason = "a lower bound: a descendant was left out, as it belongs to another user, is "
                  "setuid or is not dumpable. Count it as root"};
    const size_t before = self->done.count;
    const bool is_named = !process->parent;
    const bool is_attached = attach_one(self, (struct thread_id){process->pid, 0}, !is_named);
    if (!is_attached && (is_named || self->error->code != ERROR_DENIED))
        return false;
    EACH (entry, self->current)
        release(entry);
    self->current.count = 0;
    process->is_counted = self->done.count > before;
    if (!is_attached || (!process->is_counted && kill(process->pid, 0) != 0 && errno == EPERM))
        mark_process(&self->done, descendant_counted_ancestor(process), denied);
    return true;
}

static bool attach_trees(struct attacher *self, const thread_list *named)
{
    struct descendants *tree = self->tree;
    bool is_attached = descendants_find(tree, self->scratch, named, self->error);
    for (size_t i = 0; is_attached && i < tree->queue.count; i++) {
        self->processes = tree->queue.count;
        is_attached = attach_descendant(self, tree->queue.items[i]);
    }
    EACH (process, tree->queue)
        if (is_attached && (*process)->is_counted && descendant_may_have_adopted(tree, *process))
            mark_process(&self->done, (*process)->pid, may_miss_children);
    descendants_close(tree);
    return is_attached && arena_ok(self->scratch, self->error);
}

static bool attach_wanted(struct attacher *self, const thread_list *wanted)
{
    if (self->tree)
        return attach_trees(self, wanted);
    EACH (thread, *wanted)
        if (!attach_one(self, *thread, self->plan.request.attaches_to_all))
            return false;
    return true;
}

/* Maps a slot of the plan for one thread to its slot in the plan for all threads. */
static size_t slot_in_full_plan(const struct plan *one, const struct plan *all, size_t task,
                                size_t slot)
{
    const struct group *group = plan_group_of(one, slot);
    return plan_slot(&all->groups.items[group - one->groups.items], task * group->targets.count,
                     slot - group->first_slot);
}

static void hand_over(struct attacher *self, size_t task, const struct counters *counters)
{
    struct slot *slots = self->done.items[task].counters.slots;
    EACH (group, self->plan.groups) {
        for (size_t i = group->first_slot; i < plan_group_end(group); i++) {
            struct slot *slot =
                &counters->slots[slot_in_full_plan(&self->plan, counters->plan, task, i)];
            *slot = slots[i];
            slot->carrier = slot_in_full_plan(&self->plan, counters->plan, task, slot->carrier);
            if (slot->fd >= 0)
                slot->leader = slot_in_full_plan(&self->plan, counters->plan, task, slot->leader);
            slots[i].fd = -1;
        }
    }
}

static void plan_for_thread(struct attacher *self, const struct plan *plan)
{
    const struct plan *for_one = plan_for_tasks(self->scratch, plan, 1);
    if (!for_one)
        return;
    self->plan = *for_one;
    EACH (group, self->plan.groups) {
        if (plan_follows_tasks(group))
            self->slots_each += group->members.count * group->targets.count;
        else
            group->targets.count = 0;
    }
}

bool attach_counters(struct counters *counters, struct machine *machine, const struct plan *plan,
                     const thread_list *wanted, struct detach_watch *watch, thread_list *found,
                     struct error *error)
{
    SCOPED_ARENA scratch = {0};
    struct attacher self = {.machine = machine,
                            .scratch = &scratch,
                            .adapter = counters->adapter,
                            .watch = watch,
                            .processes = wanted->count,
                            .error = error};
    struct descendants tree;
    if (plan->request.attaches_children)
        self.tree = &tree;
    plan_for_thread(&self, plan);
    bool is_open = arena_ok(&scratch, error) && attach_wanted(&self, wanted);
    const struct plan *for_all = plan_for_tasks(machine->arena, plan, self.done.count);
    is_open = is_open && arena_ok(machine->arena, error) &&
              counters_open(counters, machine, for_all, 0, NULL, error);
    *found = (thread_list){0};
    for (size_t i = 0; is_open && i < self.done.count; i++) {
        hand_over(&self, i, counters);
        APPEND(machine->arena, *found, self.done.items[i].thread);
    }
    EACH (entry, self.current)
        release(entry);
    EACH (entry, self.done)
        release(entry);
    return is_open && arena_ok(machine->arena, error);
}
