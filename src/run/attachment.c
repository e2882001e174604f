#include "run/attachment.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "counter/open.h"
#include "counter/ring_buffer.h"
#include "job/rows.h"
#include "sys/process.h"

struct exit_watch {
    int fd;
    struct perf_event_mmap_page *ring; /* for a thread; else NULL */
};

/* An event on one thread, which its descendants inherit along with the counters. */
struct lifeline {
    pid_t pid;
    int fd; /* negative if it could not be opened, and a descendant may then have survived */
};

static bool is_covered(const thread_list *wanted, struct thread_id thread)
{
    EACH (other, *wanted)
        if (other->pid == thread.pid && (!other->tid || other->tid == thread.tid))
            return true;
    return false;
}

static bool want(struct attachment *self, struct arena *arena, pid_t id, bool is_thread,
                 struct error *error)
{
    const struct thread_id thread = {task_process(id), is_thread ? id : 0};
    if (!thread.pid && (kill(id, 0) == 0 || errno == EPERM))
        return fail(error, ERROR_SYSTEM, "cannot attach to %d: /proc does not show it to you",
                    id) ||
               with_hint(
                   error,
                   "run ctrstat as its user or as root, with this pid namespace's /proc mounted");
    if (!thread.pid)
        return fail(error, ERROR_INVALID, "there is no %s %d", is_thread ? "thread" : "process",
                    id);
    if (thread.pid == getpid())
        return fail(error, ERROR_INVALID, "cannot attach to %d: it is ctrstat itself", id);
    if (is_covered(&self->wanted, thread) || !APPEND(arena, self->wanted, thread))
        return true;
    /* The threads of a process are kept together. */
    struct thread_id *last = &self->wanted.items[self->wanted.count - 1];
    struct thread_id *at = last;
    while (at > self->wanted.items && at[-1].pid != thread.pid)
        at--;
    if (at > self->wanted.items) {
        memmove(at + 1, at, (size_t)(last - at) * sizeof *at);
        *at = thread;
    }
    return true;
}

bool attachment_find(struct attachment *attachment, struct arena *arena, const index_list *pids,
                     const index_list *tids, struct error *error)
{
    EACH (pid, *pids)
        if (!want(attachment, arena, (pid_t)*pid, false, error))
            return false;
    EACH (tid, *tids)
        if (!want(attachment, arena, (pid_t)*tid, true, error))
            return false;
    return arena_ok(arena, error);
}

/*
 * A pidfd is for a whole process before Linux 6.9, and a leader's stays silent while other threads
 * live. But an event that has a ring hangs up when its thread exits.
 */
static struct exit_watch watch_thread(pid_t tid)
{
    const union perf_attr attr = sys_perf_dummy();
    struct exit_watch watch = {.fd = sys_perf_open(&attr, tid, ANY_CPU, -1)};
    if (watch.fd >= 0 && !(watch.ring = sys_perf_map(watch.fd, 0, false))) {
        const int cause = errno == EPERM ? ENOMEM : errno; /* the limit on locked memory */
        sys_perf_close(watch.fd);
        watch.fd = -cause;
    }
    return watch;
}

static bool watch_for_end(struct attachment *self, struct arena *arena, struct thread_id thread,
                          struct error *error)
{
    struct exit_watch watch =
        thread.tid ? watch_thread(thread.tid) : (struct exit_watch){.fd = -ENOSYS};
    /* A thread that may not be counted has no count to end, and its process's end will do. */
    if (watch.fd == -ENOSYS || watch.fd == -EACCES || watch.fd == -EPERM)
        watch.fd = sys_pidfd_open(thread.pid);
    if (watch.fd == -ESRCH)
        return true;
    if (watch.fd == -ENOSYS || watch.fd == -EPERM) {
        self->misses_exits = true;
        self->living++;
        return true;
    }
    if (watch.fd >= 0 && !APPEND(arena, self->watches, watch))
        return fail_memory(error);
    struct epoll_event event = {.events = EPOLLIN | EPOLLONESHOT};
    self->living++;
    return (watch.fd >= 0 && epoll_ctl(self->exits, EPOLL_CTL_ADD, watch.fd, &event) == 0) ||
           fail(error, ERROR_SYSTEM, "cannot wait for the end of %d: %s",
                thread.tid ? thread.tid : thread.pid, strerror(watch.fd < 0 ? -watch.fd : errno));
}

/* An inherited event can be mapped only if it is bound to a CPU, and any CPU will do. */
static void open_lifelines(struct attachment *self, struct arena *arena, const thread_list *threads)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.disabled = attr.fields.inherit = 1;
    const int cpu = MAX(sched_getcpu(), 0);
    EACH (thread, *threads) {
        int fd = sys_perf_open(&attr, thread->tid, cpu, -1);
        if (fd != -ESRCH && !APPEND(arena, self->lifelines, (struct lifeline){thread->pid, fd}))
            counter_close(&fd);
    }
}

static struct scope scope_of(struct arena *arena, struct thread_id thread, uint32_t splits)
{
    const bool by_thread = splits >> SCOPE_TID & 1;
    struct scope scope = {0};
    scope_set_text(&scope, SCOPE_COMM,
                   task_name(arena, thread.pid, by_thread ? thread.tid : thread.pid));
    if (by_thread || splits >> SCOPE_PID & 1)
        scope_set_number(&scope, SCOPE_PID, thread.pid);
    if (by_thread)
        scope_set_number(&scope, SCOPE_TID, thread.tid);
    return scope;
}

/* Wants every process but ctrstat. Their exits do not end the counting. */
static bool want_all(struct attachment *self, struct arena *arena, struct error *error)
{
    if (procfs_view() != PROCFS_OURS)
        return fail(error, ERROR_SYSTEM, "cannot list the processes: /proc does not show them");
    const id_list pids = process_list(arena);
    EACH (pid, pids)
        if (*pid != getpid())
            APPEND(arena, self->wanted, (struct thread_id){*pid, 0});
    self->living = 1;
    return arena_ok(arena, error);
}

/* A process that was born during the attach has counters only if its parent had them by then. */
static void find_newcomers(struct attachment *self, struct arena *arena)
{
    const id_list pids = process_list(arena);
    EACH (pid, pids) {
        if (*pid == getpid() || is_covered(&self->wanted, (struct thread_id){*pid, 0}))
            continue;
        const pid_t parent = process_stat(*pid).parent;
        if (parent)
            APPEND(arena, self->forked_early, parent);
    }
}

static thread_list processes_of(struct arena *arena, const thread_list *threads)
{
    thread_list processes = {0};
    EACH (thread, *threads)
        if (thread == threads->items || thread[-1].pid != thread->pid)
            APPEND(arena, processes, (struct thread_id){thread->pid, 0});
    return processes;
}

/* Whether the process is ctrstat, or one that started it, such as sudo. */
static bool leads_to_ctrstat(pid_t pid)
{
    pid_t ancestor = getpid();
    while (ancestor && ancestor != pid)
        ancestor = process_stat(ancestor).parent;
    return ancestor != 0;
}

const char *attachment_children_hint(struct arena *arena, const index_list *pids)
{
    enum { MOST_THREADS_ASKED = 256 }; /* Each costs a read, and a hint must not slow the attach. */
    SCOPED_ARENA scratch = {0};
    EACH (pid, *pids) {
        const id_list children = process_children(&scratch, (pid_t)*pid, MOST_THREADS_ASKED);
        EACH (child, children)
            if (!FIND(named, *pids, (pid_t)*named == *child) && !leads_to_ctrstat(*child))
                return arena_printf(arena,
                                    "process %d has already started other processes, such as %d "
                                    "(%s), which are not counted; add --children to count them",
                                    (pid_t)*pid, *child, task_name(&scratch, *child, *child));
    }
    return NULL;
}

/* The command has not made its exec yet, so it still has ctrstat's name. */
void attachment_name_command(struct attachment *attachment, struct arena *arena, pid_t pid,
                             const char *program)
{
    attachment->command = pid;
    attachment->command_name = arena_printf(arena, "%.*s", COMM_SIZE - 1, basename(program));
}

bool attachment_open(struct attachment *attachment, struct counting *counting, struct error *error)
{
    struct arena *arena = counting->job->machine.arena;
    const uint32_t splits = counting->job->where.splits;
    attachment->living = attachment->scopes.count = attachment->outlived.count = 0;
    attachment->exits = epoll_create1(EPOLL_CLOEXEC);
    attachment->is_open = attachment->exits >= 0;
    if (!attachment->is_open)
        return fail(error, ERROR_SYSTEM, "cannot wait for tasks to end: %s", strerror(errno));
    const bool wants_all = counting->job->where.attaches_to_all;
    EACH (thread, attachment->wanted)
        if (!watch_for_end(attachment, arena, *thread, error))
            return false;
    if (wants_all && !want_all(attachment, arena, error))
        return false;
    detach_watch_open_running(&counting->watch, counting_inheritance(counting));
    if (!counting_attach(counting, &attachment->wanted, error))
        return false;
    if (counting->job->where.attaches_children) {
        const thread_list attached = processes_of(arena, &counting->threads);
        EACH (process, attached)
            if (!is_covered(&attachment->wanted, *process) &&
                !watch_for_end(attachment, arena, *process, error))
                return false;
    }
    if (wants_all && counting_inheritance(counting) == INHERIT_ALL)
        find_newcomers(attachment, arena);
    if (!wants_all && counting_may_have_heirs(counting))
        open_lifelines(attachment, arena, &counting->threads);

    const thread_list found = counting->threads;
    for (size_t i = 0; splits & SCOPE_TASK_KEYS && i < found.count; i++) {
        /* A process is named once, or a rename would give it two rows. */
        const bool is_same = i > 0 && attachment->scopes.count && !(splits >> SCOPE_TID & 1) &&
                             found.items[i].pid == found.items[i - 1].pid;
        struct scope scope = is_same ? attachment->scopes.items[attachment->scopes.count - 1]
                                     : scope_of(arena, found.items[i], splits);
        if (found.items[i].pid == attachment->command)
            scope_set_text(&scope, SCOPE_COMM, attachment->command_name);
        APPEND(arena, attachment->scopes, scope);
    }
    return arena_ok(arena, error);
}

void attachment_describe(const struct attachment *attachment, struct arena *arena,
                         struct report *report)
{
    EACH (thread, attachment->wanted)
        APPEND(arena, report->attached,
               scope_of(arena, *thread, 1U << (thread->tid ? SCOPE_TID : SCOPE_PID)));
}

/* How many processes the row of that scope stands for. */
static uint32_t count_processes(const struct attachment *self, const struct thread_id *found,
                                const struct scope *scope)
{
    uint32_t count = 0;
    for (size_t i = 0; i < self->scopes.count; i++)
        count += (i == 0 || found[i].pid != found[i - 1].pid) &&
                 scope_compare(&self->scopes.items[i], scope) == 0;
    return count;
}

bool attachment_add_totals(const struct attachment *attachment, const struct counting *counting,
                           struct report *report, struct error *error)
{
    struct aggregation whole;
    if (!rows_specify(counting->job, NULL, true, &whole, error))
        return false;
    report->totals = aggregate_new_rows(counting->job->machine.arena, &whole);
    if (!report->totals.items)
        return arena_ok(counting->job->machine.arena, error);
    aggregate_period(&whole, NULL, counting->snapshot, report->runs.items[0].elapsed_ns,
                     &report->totals);

    for (size_t next = 0; next < report->counts.count;) {
        const row_list event = rows_next_event(&report->counts, &next);
        EACH (row, event) {
            if (!scope_has(&row->scope, SCOPE_COMM))
                continue;
            row->ancestry.serial = (uint32_t)(row - event.items) + 1;
            if (!scope_has(&row->scope, SCOPE_PID))
                row->ancestry.processes =
                    count_processes(attachment, counting->threads.items, &row->scope);
        }
    }
    return true;
}

bool attachment_has_ended(struct attachment *attachment)
{
    struct epoll_event event;
    while (epoll_wait(attachment->exits, &event, 1, 0) == 1)
        attachment->living--;
    return !attachment->living;
}

/* An event that has a ring hangs up once its task and all that inherited it have exited. */
static bool has_hung_up(int fd)
{
    struct perf_event_mmap_page *ring = sys_perf_map(fd, 0, false);
    const bool is_over = ring && poll(&(struct pollfd){.fd = fd}, 1, 0) == 1;
    ring_unmap(&ring, 0);
    return is_over;
}

void attachment_find_survivors(struct attachment *attachment, struct arena *arena)
{
    id_list *outlived = &attachment->outlived;
    EACH (lifeline, attachment->lifelines)
        if (!FIND(pid, *outlived, *pid == lifeline->pid) && !has_hung_up(lifeline->fd))
            APPEND(arena, *outlived, lifeline->pid);
}

void attachment_mark_survivors(const struct attachment *attachment, const struct counting *counting)
{
    static const struct count_status outlived = {
        .code = STATUS_PARTIAL,
        .reason = "a lower bound: a descendant was still running when the attached task ended, as "
                  "when a process becomes a daemon. Attach to the daemon, or launch the program "
                  "with --wait-all"};
    static const struct count_status forked_early = {
        .code = STATUS_PARTIAL,
        .reason = "a lower bound: the process started a child while ctrstat attached, and that "
                  "child may have been missed"};
    EACH (pid, attachment->forked_early)
        counting_mark_tasks(counting, *pid, forked_early);
    EACH (pid, attachment->outlived)
        counting_mark_tasks(counting, *pid, outlived);
}

void attachment_close(struct attachment *attachment)
{
    EACH (watch, attachment->watches) {
        if (watch->ring)
            sys_perf_unmap(watch->ring, 0);
        close(watch->fd);
    }
    if (attachment->is_open)
        close(attachment->exits);
    EACH (lifeline, attachment->lifelines)
        counter_close(&lifeline->fd);
    attachment->watches.count = attachment->lifelines.count = 0;
    attachment->is_open = false;
}
