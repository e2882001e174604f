/*
 * A ring is safe for one writer at a time. Each CPU therefore has one for the lives of the tasks
 * that run on it, and each open counter one for its counts, which the kernel writes from any CPU
 * but under that counter's lock.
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
    bool has_counts; /* it is a counter's, and so is fd */
    bool is_group_read;
    size_t slot; /* of that counter's first site */
    struct perf_event_mmap_page *page;
};

/* The start of any record that we ask for. Each but a sample ends with its time. */
struct record {
    struct perf_event_header header;
    union {
        struct {
            uint32_t pid, ppid, tid, ptid;
        } life;
        struct {
            uint32_t pid, tid;
            union {
                char name[COMM_SIZE];
                uint64_t words[4];
            };
        };
    };
};

bool journal_keeps_tasks_apart(void)
{
    return sys_kernel_is_at_least(6, 12);
}

static union perf_attr tracker(const struct journal *journal)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.inherit = attr.fields.task = attr.fields.mmap = 1;
    attr.fields.comm = attr.fields.comm_exec = 1;
    attr.fields.watermark = 1;
    attr.fields.wakeup_watermark = journal->anchors_parents ? 1 : WAKE_BYTES;
    /* Nothing is sampled, but asking for this ends the trading of counters at a context switch. */
    if (journal_keeps_tasks_apart())
        attr.fields.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
    attributes_stamp(&attr);
    return attr;
}

/* A signal must wait, or it would make the child an orphan. */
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

/* Stable kernels may have the repair whatever their version, so only trying tells. */
bool journal_gets_counts(void)
{
    const int cpu = sched_getcpu();
    union perf_attr attr = sys_perf_dummy();
    const int anchor = sys_perf_open(&attr, 0, ANY_CPU, -1);
    attr.fields.inherit = attr.fields.inherit_stat = 1;
    const int fd = sys_perf_open(&attr, 0, cpu, -1);
    struct perf_event_mmap_page *ring = sys_perf_map(fd, (size_t)getpagesize(), false);
    bool gets_counts = true;
    if (ring) {
        run_empty_child();
        gets_counts = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) != 0;
        sys_perf_unmap(ring, (size_t)getpagesize());
    }
    if (fd >= 0)
        sys_perf_close(fd);
    if (anchor >= 0)
        sys_perf_close(anchor);
    return gets_counts;
}

static bool cannot_follow(int cause, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot follow the command's tasks: %s", strerror(cause)) ||
           (cause == EMFILE &&
            with_hint(error, "that takes a descriptor for each CPU and event; raise 'ulimit -n'"));
}

/* Gives the descriptor, which the journal will close, or a negative number. */
static int open_own(struct journal *journal, union perf_attr attr, pid_t task, int cpu,
                    struct error *error)
{
    const int fd =
        counter_open(&attr, (struct open_target){.task = task, .cpu = cpu, .leader = -1});
    if (fd < 0) {
        cannot_follow(-fd, error);
    } else if (!APPEND(journal->arena, journal->descriptors, fd)) {
        sys_perf_close(fd);
        return arena_ok(journal->arena, error) - 1;
    }
    return fd;
}

static void unmap_rings(const struct journal *journal)
{
    EACH (ring, journal->rings) {
        if (ring->page)
            sys_perf_unmap(ring->page, journal->ring_bytes);
        ring->page = NULL;
    }
}

static bool map_all(const struct journal *journal)
{
    EACH (ring, journal->rings) {
        ring->page = sys_perf_map(ring->fd, journal->ring_bytes, true);
        if (!ring->page) {
            unmap_rings(journal);
            return false;
        }
    }
    return true;
}

/* The user's other processes draw on the same allowance of locked memory, so only trying tells. */
static bool map_rings(struct journal *journal, struct error *error)
{
    const size_t page = (size_t)getpagesize();
    for (size_t bytes = LARGEST_RING; bytes >= page; bytes /= 2) {
        journal->ring_bytes = bytes;
        if ((bytes <= MAX(MODEST_RING, page) || bytes * journal->rings.count <= ALL_RINGS_BYTES) &&
            map_all(journal))
            return true;
    }
    /* The least for a ring is a page of records and one of header. */
    const size_t needed_kib = journal->rings.count * 2 * page >> 10;
    return fail(error, ERROR_SYSTEM,
                "following the command's tasks needs %zu KiB of locked memory, and less is left",
                needed_kib) ||
           with_hint(error,
                     "raise the limit with 'ulimit -l %zu', or raise kernel.perf_event_mlock_kb, "
                     "or name fewer events",
                     needed_kib);
}

/* By edge, as a descriptor whose task has gone stays ready for good. */
static bool watch_rings(struct journal *journal, struct error *error)
{
    journal->ready = epoll_create1(EPOLL_CLOEXEC);
    if (journal->ready < 0)
        return cannot_follow(errno, error);
    EACH (ring, journal->rings)
        if (epoll_ctl(journal->ready, EPOLL_CTL_ADD, ring->fd,
                      &(struct epoll_event){.events = EPOLLIN | EPOLLET}) != 0)
            return cannot_follow(errno, error);
    return true;
}

bool journal_follows(const struct counters *counters, const struct group *group, size_t member)
{
    if (!plan_counts_tasks(group) || group->is_stopwatch ||
        plan_pass_of(counters->plan, group) != counters->set)
        return false;
    if (counters->plan->request.by_samples && !member_period(&group->members.items[member]))
        return false;
    for (size_t site = 0; site < group->sites.count; site++)
        if (counters->slots[plan_slot(group, site, member)].fd < 0)
            return false;
    return true;
}

static void add_counter_rings(struct journal *journal, const struct counters *counters)
{
    EACH (group, counters->plan->groups)
        for (size_t i = 0; i < group->members.count; i++) {
            if (!journal_follows(counters, group, i))
                continue;
            journal->anchors_parents |= counters->plan->request.by_samples &&
                                        member_period(&group->members.items[i]) > 1 &&
                                        !journal_keeps_tasks_apart();
            for (size_t site = 0; site < group->sites.count; site++) {
                const size_t slot = plan_slot(group, site, i);
                APPEND(journal->arena, journal->rings,
                       (struct ring){.fd = counters->slots[slot].fd,
                                     .has_counts = true,
                                     .is_group_read = group->members.count > 1 &&
                                                      counters->slots[slot].leader == slot,
                                     .slot = plan_slot(group, 0, i)});
            }
        }
}

/* The first that opened, which will open alone too: an event that needs a leader is never first. */
static const struct member *first_hardware_member(const struct counters *counters)
{
    EACH (group, counters->plan->groups)
        for (size_t i = 0; plan_follows_tasks(group) && i < group->members.count; i++)
            if (encoding_is_core(&group->members.items[i].encoding) &&
                counters->slots[plan_slot(group, 0, i)].fd >= 0)
                return &group->members.items[i];
    return NULL;
}

static int open_anchor(union perf_attr attr, pid_t task)
{
    attr.fields.disabled = 1;
    return counter_open(&attr, (struct open_target){.task = task, .cpu = ANY_CPU, .leader = -1});
}

int journal_anchor(const struct journal *journal, pid_t task, struct anchor *anchor)
{
    *anchor = (struct anchor){.is_open = true, .software = -1, .hardware = -1};
    anchor->software = open_anchor(sys_perf_dummy(), task);
    if (anchor->software < 0 || !journal->hardware)
        return MIN(anchor->software, 0);
    anchor->hardware = open_anchor(member_attributes(journal->hardware), task);
    return MIN(anchor->hardware, 0);
}

void anchor_close(struct anchor *anchor)
{
    if (anchor->is_open && anchor->software >= 0)
        sys_perf_close(anchor->software);
    if (anchor->is_open && anchor->hardware >= 0)
        sys_perf_close(anchor->hardware);
    anchor->is_open = false;
}

bool journal_open(struct journal *journal, struct arena *arena, const struct counters *counters,
                  pid_t task, struct error *error)
{
    *journal = (struct journal){.arena = arena, .ready = -1};
    add_counter_rings(journal, counters);
    if (!journal->rings.count)
        return true;
    if (!sys_kernel_is_at_least(6, 2))
        journal->hardware = first_hardware_member(counters);
    const int result = journal_anchor(journal, task, &journal->anchor);
    if (result < 0)
        return cannot_follow(-result, error);
    EACH_CPU (cpu, counters->plan->request.by_task) {
        const int fd = open_own(journal, tracker(journal), task, cpu, error);
        if (fd < 0)
            return false;
        APPEND(journal->arena, journal->rings, (struct ring){.fd = fd});
    }
    return arena_ok(journal->arena, error) && map_rings(journal, error) &&
           watch_rings(journal, error);
}

static bool decode(const struct ring *ring, const struct record *record, struct entry *entry)
{
    entry->pid = record->pid;
    entry->tid = record->tid;
    switch (record->header.type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        entry->kind = record->header.type == PERF_RECORD_FORK ? ENTRY_BIRTH : ENTRY_END;
        entry->tid = record->life.tid;
        entry->parent.pid = record->life.ppid;
        entry->parent.tid = record->life.ptid;
        return true;
    case PERF_RECORD_COMM:
        entry->kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? ENTRY_EXEC : ENTRY_RENAME;
        memcpy(entry->name, record->name, strnlen(record->name, COMM_SIZE - 1));
        return true;
    case PERF_RECORD_MMAP:
        entry->kind = ENTRY_LOAD;
        return true;
    case PERF_RECORD_READ:
        entry->kind = ENTRY_COUNT;
        entry->count.slot = ring->slot;
        entry->count.share = (struct share){record->words[ring->is_group_read ? 3 : 0],
                                            record->words[1], record->words[2]};
        return true;
    case PERF_RECORD_SAMPLE:
        entry->kind = ENTRY_SAMPLE;
        entry->time_ns = record->words[0];
        entry->count.slot = ring->slot;
        entry->count.share.value = record->words[1];
        return true;
    default:
        return false;
    }
}

/* Tells whether records may have been lost. The kernel says so only once there is room again. */
static bool drain(struct journal *journal, const struct ring *ring)
{
    struct perf_event_mmap_page *page = ring->page;
    const uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    const uint64_t tail = page->data_tail;
    bool has_lost = false;
    for (uint64_t at = tail; at < head;) {
        struct record record;
        struct entry entry;
        memset(&entry, 0, sizeof entry);
        sys_perf_copy(page, at, &record, sizeof record);
        if (record.header.size < sizeof record.header + sizeof entry.time_ns) {
            has_lost = true;
            break;
        }
        at += record.header.size;
        sys_perf_copy(page, at - sizeof entry.time_ns, &entry.time_ns, sizeof entry.time_ns);
        has_lost |= record.header.type == PERF_RECORD_LOST;
        journal->was_throttled |= record.header.type == PERF_RECORD_THROTTLE;
        if (decode(ring, &record, &entry))
            APPEND(journal->arena, journal->entries, entry);
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_SEQ_CST);
    return has_lost || __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - tail >
                           journal->ring_bytes - NEARLY_FULL;
}

static int in_time_order(const void *a, const void *b)
{
    const struct entry *first = a;
    const struct entry *second = b;
    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    return (int)first->kind - (int)second->kind;
}

size_t journal_take(struct journal *journal, const struct entry **entries)
{
    if (!journal->rings.count)
        return 0;
    journal->entries.count -= journal->taken;
    if (journal->taken)
        memmove(journal->entries.items, journal->entries.items + journal->taken,
                journal->entries.count * sizeof **entries);
    struct epoll_event edges[64];
    while (epoll_wait(journal->ready, edges, LENGTH(edges), 0) == LENGTH(edges))
        continue;

    /* What led to an entry from before now is in its ring by now. Later ones wait for next time. */
    const uint64_t now = sys_now_ns();
    EACH (ring, journal->rings)
        *(ring->has_counts ? &journal->lost_counts : &journal->lost_lives) |= drain(journal, ring);
    SORT(journal->entries, in_time_order);
    journal->taken = journal->entries.count;
    while (journal->taken && journal->entries.items[journal->taken - 1].time_ns > now)
        journal->taken--;
    *entries = journal->entries.items;
    return journal->taken;
}

void journal_close(struct journal *journal)
{
    unmap_rings(journal);
    anchor_close(&journal->anchor);
    EACH (fd, journal->descriptors)
        sys_perf_close(*fd);
    if (journal->arena && journal->ready >= 0)
        close(journal->ready);
    *journal = (struct journal){0};
}
