/*
 * A thread that is born while we attach may have inherited its creator's counters, some of them or
 * none, and the kernel won't say which. So we attach in rounds, until one ends with no thread that
 * it did not begin with. Between rounds we close the counters of each thread that has run, and so
 * may have created one: that takes away every inherited copy, and the newcomers can be opened.
 */
#include "counter/attach.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "machine/tasks.h"
#include "sys/process.h"

enum {
    PATIENCE_NS = NS_PER_SECOND, /* for a round in which no thread is born */
    LEAST_ROUNDS = 8,
    CLONE_NS = NS_PER_MS / 4,        /* CPU time in which the creation of a thread is surely over */
    CLONE_WAIT_NS = 100 * NS_PER_MS, /* how long to wait for a thread to be given that time */
    MANY_THREADS = 256,
    SPARE_DESCRIPTORS = 16,
};

static const struct count_status unsettled = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: the process started threads without pause while ctrstat "
              "attached, and some may have been missed. Attach again, or launch it"};

/* One thread's counters. */
struct hold {
    struct thread thread;
    struct counters counters;
    int round;        /* in which they were opened */
    int stopwatch;    /* an enabled event that tells how long it has run; or negative */
    bool has_ended;   /* before its counters were open */
    bool is_past;     /* any clone that it was making when they were opened */
    uint64_t seen_ns; /* on the stopwatch, once they were */
};

typedef ARRAY(struct hold) hold_list;

struct attacher {
    struct machine *machine;
    struct arena *scratch;
    struct adapter adapter;
    struct plan plan; /* for one thread, without what opens on CPUs */
    size_t slots_each;
    hold_list done;
    hold_list holds; /* of the process at hand, in order of tid */
    bool is_permitted;
    struct error *error;
};

static int open_stopwatch(pid_t tid)
{
    const union perf_attr attr = sys_perf_dummy();
    return sys_perf_open(&attr, tid, ANY_CPU, -1);
}

static uint64_t time_run(const struct hold *hold)
{
    uint64_t words[2] = {0};
    return sys_perf_read(hold->stopwatch, words, LENGTH(words)) > 1 ? words[1] : UINT64_MAX;
}

static void drop_stopwatch(struct hold *hold)
{
    if (hold->stopwatch >= 0)
        sys_perf_close(hold->stopwatch);
    hold->stopwatch = -1;
}

static void release(struct hold *hold)
{
    counters_close(&hold->counters);
    drop_stopwatch(hold);
}

/* Where we may count nothing at all, that is each row's reason, and no fault of the task's. */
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

static bool check_permission(struct attacher *self, pid_t tid)
{
    const int cause = self->is_permitted ? 0 : -sys_perf_try_task(tid);
    self->is_permitted = cause != ESRCH;
    return attach_is_permitted(tid, cause, self->error);
}

static bool lacks_descriptors(const struct attacher *self, size_t threads)
{
    const uint64_t limit = sys_descriptor_limit();
    const uint64_t least = (self->done.count + threads) * (self->slots_each + 1);
    const uint64_t needed = (least > limit ? least : limit) + SPARE_DESCRIPTORS;
    return fail(self->error, ERROR_DESCRIPTORS,
                "%zu counters on each of %zu threads need up to %" PRIu64
                " open file descriptors, and the limit is %" PRIu64,
                self->slots_each, self->done.count + threads, needed, limit) ||
           with_hint(self->error, "raise it with 'ulimit -n %" PRIu64 "', or count fewer events",
                     needed);
}

static bool has_cause(const struct hold *hold, int cause, enum status status)
{
    for (size_t i = 0; i < hold->counters.plan->counter_slots; i++)
        if (hold->counters.slots[i].cause == cause && hold->counters.slots[i].status.code == status)
            return true;
    return false;
}

static bool take_hold(struct attacher *self, struct thread thread, int round, size_t threads)
{
    const bool is_timed = round > 0;
    if (!check_permission(self, thread.tid))
        return false;
    struct hold *hold = APPEND(
        self->scratch, self->holds,
        (struct hold){thread, .counters.adapter = self->adapter, .round = round, .stopwatch = -1});
    if (!hold)
        return fail_memory(self->error);
    if (is_timed)
        hold->stopwatch = open_stopwatch(thread.tid);
    if (!counters_open(&hold->counters, self->machine, &self->plan, 0, &thread.tid, self->error))
        return self->error->code == ERROR_DESCRIPTORS && lacks_descriptors(self, threads);
    hold->has_ended = hold->is_past = has_cause(hold, ESRCH, STATUS_NOT_COUNTED);
    if (hold->has_ended)
        release(hold);
    else if (is_timed)
        hold->seen_ns = time_run(hold);
    return true;
}

static int by_tid(const void *a, const void *b)
{
    return ((const struct hold *)a)->thread.tid - ((const struct hold *)b)->thread.tid;
}

static bool is_among(const struct hold *holds, size_t count, pid_t tid)
{
    return count && bsearch(&(struct hold){.thread.tid = tid}, holds, count, sizeof *holds, by_tid);
}

static void release_those_that_ran(struct attacher *self)
{
    size_t kept = 0;
    EACH (hold, self->holds) {
        if (hold->stopwatch >= 0 && time_run(hold) == 0)
            self->holds.items[kept++] = *hold;
        else
            release(hold);
    }
    self->holds.count = kept;
}

/* Whether a thread of an earlier round has run, so that a newcomer may have its counters twice. */
static bool may_be_doubled(const struct attacher *self, int round)
{
    EACH (hold, self->holds)
        if (hold->round < round && time_run(hold) != 0)
            return true;
    return false;
}

/* A hasty round is shorter, and so likelier to see no birth; it must ask may_be_doubled(). */
static bool open_round(struct attacher *self, struct thread wanted, int round, bool is_hasty)
{
    SCOPED_ARENA arena = {0};
    id_list ids = {&wanted.tid, 1, 1};
    /* Closing is slow, so most is done before the list is taken; but only after it is it sure. */
    release_those_that_ran(self);
    if (!wanted.tid)
        ids = process_threads(&arena, wanted.pid);
    if (!is_hasty)
        release_those_that_ran(self);
    if (!arena_ok(&arena, self->error))
        return false;
    if ((self->done.count + ids.count) * self->slots_each + SPARE_DESCRIPTORS >
        sys_descriptor_limit())
        return lacks_descriptors(self, ids.count);
    const size_t kept = self->holds.count;
    EACH (tid, ids)
        if (!is_among(self->holds.items, kept, *tid) &&
            !take_hold(self, (struct thread){wanted.pid, *tid}, round, ids.count))
            return false;
    SORT(self->holds, by_tid);
    return true;
}

static bool has_stranger(const struct attacher *self, pid_t pid)
{
    const pid_t newest = process_newest_thread(pid);
    return newest && !is_among(self->holds.items, self->holds.count, newest);
}

/*
 * A clone copies its creator's counters some time before procfs shows the new thread. So that none
 * is missed in between, each thread must be seen at rest, or to have run for longer than that
 * takes.
 */
static bool all_are_past_clones(struct attacher *self)
{
    bool all = true;
    EACH (hold, self->holds) {
        hold->is_past = hold->is_past || hold->thread.tid == gettid() ||
                        task_is_at_rest(hold->thread.pid, hold->thread.tid);
        if (!hold->is_past && hold->stopwatch < 0)
            hold->is_past = (hold->stopwatch = open_stopwatch(hold->thread.tid)) < 0;
        hold->is_past = hold->is_past || time_run(hold) - hold->seen_ns > CLONE_NS;
        all &= hold->is_past;
    }
    return all;
}

static bool holds_all(struct attacher *self, pid_t pid, bool was_idle)
{
    const uint64_t deadline = sys_now_ns() + CLONE_WAIT_NS;
    while (!was_idle && !has_stranger(self, pid) && !all_are_past_clones(self) &&
           sys_now_ns() < deadline)
        usleep(50);
    return !has_stranger(self, pid);
}

/* A child that is born to half a group makes the kernel refuse the rest, or the group's reads. */
static bool has_torn_group(const struct attacher *self, int round)
{
    EACH (group, self->plan.groups) {
        for (size_t i = 0;
             group->targets.count && group->members.count > 1 && i < self->holds.count; i++) {
            const struct hold *hold = &self->holds.items[i];
            const int leader = hold->counters.slots[group->first_slot].fd;
            if (leader >= 0 &&
                ((round < LEAST_ROUNDS && has_cause(hold, EINVAL, STATUS_NOT_COUNTED)) ||
                 sys_perf_is_torn(leader)))
                return true;
        }
    }
    return false;
}

static void mark_unsettled(const struct attacher *self)
{
    EACH (hold, self->holds)
        for (size_t i = 0; i < self->plan.counter_slots; i++)
            hold->counters.slots[i].status =
                status_weaker(hold->counters.slots[i].status, unsettled);
}

static bool settle(struct attacher *self, struct thread wanted)
{
    const uint64_t deadline = sys_now_ns() + PATIENCE_NS;
    /* The kernel goes through every thread to tell this, so it is not asked for each of them. */
    const uint64_t used = wanted.tid ? 0 : sys_process_time(wanted.pid);
    for (int round = 0;; round++) {
        const bool is_hasty = round > 1 && round % 4 && !wanted.tid;
        if (!open_round(self, wanted, round, is_hasty))
            return false;
        /* It takes long to open that many, and a process that was cloning would have run. */
        const bool was_idle =
            self->holds.count > MANY_THREADS && sys_process_time(wanted.pid) == used;
        const bool is_whole = wanted.tid || (holds_all(self, wanted.pid, was_idle) &&
                                             !(is_hasty && may_be_doubled(self, round)));
        const bool is_late = round >= LEAST_ROUNDS && !is_hasty && sys_now_ns() > deadline;
        const bool is_torn = (is_whole || is_late) && !was_idle && has_torn_group(self, round);
        if (is_whole && !is_torn)
            return true;
        if (is_late && (!is_torn || sys_now_ns() > deadline + PATIENCE_NS)) {
            mark_unsettled(self);
            return true;
        }
        /* A stopwatch of the first round was started late, and so proves nothing. */
        for (size_t i = 0; round == 0 && i < self->holds.count; i++)
            drop_stopwatch(&self->holds.items[i]);
    }
}

static bool attach_one(struct attacher *self, struct thread wanted)
{
    const size_t before = self->done.count;
    self->is_permitted = false;
    if (!settle(self, wanted))
        return false;
    EACH (hold, self->holds) {
        drop_stopwatch(hold);
        if (!hold->has_ended && !APPEND(self->scratch, self->done, *hold))
            return fail_memory(self->error);
    }
    self->holds.count = 0;
    return self->done.count > before ||
           fail(self->error, ERROR_INVALID, "cannot attach to %s %d: it has already exited",
                wanted.tid ? "thread" : "process", wanted.tid ? wanted.tid : wanted.pid);
}

/* Where a slot of the plan for one thread is in the plan for all. */
static size_t moved(const struct plan *one, const struct plan *all, size_t task, size_t slot)
{
    const struct group *group = plan_group_of(one, slot);
    return plan_slot(&all->groups.items[group - one->groups.items], task, slot - group->first_slot);
}

static void hand_over(struct attacher *self, size_t task, const struct counters *counters)
{
    struct slot *slots = self->done.items[task].counters.slots;
    EACH (group, self->plan.groups) {
        for (size_t i = group->first_slot; i < plan_group_end(group); i++) {
            struct slot *slot = &counters->slots[moved(&self->plan, counters->plan, task, i)];
            *slot = slots[i];
            slot->carrier = moved(&self->plan, counters->plan, task, slot->carrier);
            if (slot->fd >= 0)
                slot->leader = moved(&self->plan, counters->plan, task, slot->leader);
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
            self->slots_each += group->members.count;
        else
            group->targets.count = 0;
    }
}

bool attach_counters(struct counters *counters, struct machine *machine, const struct plan *plan,
                     const thread_list *wanted, thread_list *found, struct error *error)
{
    SCOPED_ARENA scratch = {0};
    struct attacher self = {
        .machine = machine, .scratch = &scratch, .adapter = counters->adapter, .error = error};
    plan_for_thread(&self, plan);
    bool is_open = arena_ok(&scratch, error);
    EACH (thread, *wanted)
        is_open = is_open && attach_one(&self, *thread);
    const struct plan *for_all = plan_for_tasks(machine->arena, plan, self.done.count);
    is_open = is_open && arena_ok(machine->arena, error) &&
              counters_open(counters, machine, for_all, 0, NULL, error);
    *found = (thread_list){0};
    for (size_t i = 0; is_open && i < self.done.count; i++) {
        hand_over(&self, i, counters);
        APPEND(machine->arena, *found, self.done.items[i].thread);
    }
    EACH (hold, self.holds)
        release(hold);
    EACH (hold, self.done)
        release(hold);
    return is_open && arena_ok(machine->arena, error);
}
