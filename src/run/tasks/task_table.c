#include "run/tasks/task_table.h"

#include <string.h>
#include <unistd.h>

#include "run/losses.h"

enum { TID_PAGE = 1 << 10, TID_PAGES = 1 << 12 }; /* the kernel's ids end at 2^22 */

static struct life **place_of(struct census *census, uint32_t tid)
{
    struct life ***page = &census->by_tid[tid / TID_PAGE % TID_PAGES];
    if (!*page)
        *page = NEW(census->arena, struct life *, TID_PAGE);
    return *page ? &(*page)[tid % TID_PAGE] : NULL;
}

static struct life *find(struct census *census, uint32_t pid, uint32_t tid)
{
    struct life **place = place_of(census, tid);
    struct life *life = place ? *place : NULL;
    return life && life->pid == pid && life->serial > census->first ? life : NULL;
}

static struct life *add(struct census *census, uint32_t pid, uint32_t tid)
{
    const struct life *first = pid == tid ? NULL : find(census, pid, pid);
    struct life **place = place_of(census, tid);
    struct life *life =
        arena_alloc(census->arena, 1, sizeof *life + census->columns.count * sizeof *life->counts);
    if (!place || !life || !APPEND(census->arena, census->lives, life))
        return NULL;
    *life = (struct life){.serial = (uint32_t)census->lives.count,
                          .pid = pid,
                          .tid = tid,
                          .ppid = first ? first->ppid : 0,
                          .leader = first ? first->leader : life,
                          .name = "?",
                          .pass = census->counters->set};
    return *place = life;
}

static void note_birth(struct census *census, const struct entry *entry)
{
    struct life *creator = find(census, entry->parent.pid, entry->parent.tid);
    /* This fails only for a task that has ended since, or that can no longer be counted. */
    if (creator && census->journal.anchors_parents && !creator->anchor.is_open &&
        !creator->has_ended)
        journal_anchor(&census->journal, (pid_t)creator->tid, &creator->anchor);
    struct life *life = add(census, entry->pid, entry->tid);
    if (life && creator)
        memcpy(life->name, creator->name, COMM_SIZE);
    if (life && entry->pid == entry->tid) {
        life->ppid = entry->parent.pid;
        life->parent = creator ? creator->leader : NULL;
    }
}

/* A thread that execs outlives the rest of its process, and takes over the first thread's id. */
static struct life *find_heir(struct census *census, const struct life *ended)
{
    for (size_t i = census->lives.count; i > ended->leader->serial; i--) {
        struct life *life = census->lives.items[i - 1];
        if (life->leader == ended->leader && !life->has_ended)
            return *place_of(census, life->pid) = life->leader->heir = life;
    }
    return NULL;
}

/* The task that an entry is about. One whose birth was lost is never taken for an earlier one. */
static struct life *subject(struct census *census, const struct entry *entry)
{
    struct life *life = find(census, entry->pid, entry->tid);
    if (life && entry->kind == ENTRY_COUNT)
        life = census_knows(census, life, census->column_of[entry->count.slot]) ? NULL : life;
    else if (life && life->has_ended && entry->kind != ENTRY_SAMPLE)
        life =
            entry->kind == ENTRY_EXEC && !census->has_lost_lives ? find_heir(census, life) : NULL;
    census->has_lost_lives |= !life;
    return life ? life : add(census, entry->pid, entry->tid);
}

static void note(struct census *census, const struct entry *entry)
{
    if (entry->pid == census->own_pid)
        return;
    if (entry->kind == ENTRY_BIRTH) {
        note_birth(census, entry);
        return;
    }
    struct life *life = subject(census, entry);
    if (!life)
        return;
    if (entry->kind == ENTRY_EXEC || entry->kind == ENTRY_RENAME)
        memcpy(life->name, entry->name, COMM_SIZE);
    if (entry->kind == ENTRY_EXEC || entry->kind == ENTRY_LOAD)
        life->is_loading = entry->kind == ENTRY_EXEC;
    if (entry->kind == ENTRY_END) {
        life->has_ended = true;
        anchor_close(&life->anchor);
    }
    if (entry->kind == ENTRY_COUNT || entry->kind == ENTRY_SAMPLE) {
        const size_t column = census->column_of[entry->count.slot];
        life->counts[column].records++;
        share_add(&life->counts[column].share, entry->count.share);
    }
}

static void prepare(struct census *census, struct arena *arena, const struct counters *counters)
{
    const struct plan *plan = counters->plan;
    *census = (struct census){.arena = arena,
                              .counters = counters,
                              .own_pid = (uint32_t)getpid(),
                              .by_tid = NEW(arena, struct life **, TID_PAGES),
                              .column_of = NEW(arena, size_t, plan->counter_slots)};
    EACH (group, plan->groups)
        for (size_t member = 0; member < group->members.count; member++) {
            for (size_t site = 0; census->column_of && site < group->sites.count; site++)
                census->column_of[plan_slot(group, site, member)] = census->columns.count;
            APPEND(arena, census->columns, (struct census_column){group, member});
        }
    census->is_followed = NEW(arena, bool, census->columns.count);
}

static bool follows_now(const struct census *census, size_t column)
{
    const struct census_column *own = &census->columns.items[column];
    return journal_follows(census->counters, own->group, own->member);
}

bool census_open(struct census *census, struct arena *arena, const struct counters *counters,
                 pid_t root, struct error *error)
{
    if (!census->arena)
        prepare(census, arena, counters);
    if (!arena_ok(arena, error) || !journal_open(&census->journal, arena, counters, root, error))
        return false;
    census->root_is_owner = root != 0;
    for (size_t column = 0; column < census->columns.count; column++)
        census->is_followed[column] |= follows_now(census, column);
    if (root)
        note_birth(census, &(struct entry){.pid = (uint32_t)root,
                                           .tid = (uint32_t)root,
                                           .parent = {census->own_pid, census->own_pid}});
    return arena_ok(census->arena, error);
}

struct pollfd census_awaits(const struct census *census)
{
    return (struct pollfd){.fd = census->journal.rings.count ? census->journal.ready : -1,
                           .events = POLLIN};
}

void census_update(struct census *census)
{
    const struct entry *entries = NULL;
    const size_t count = journal_take(&census->journal, &entries);
    census->has_lost_lives |= census->journal.lost_lives;
    census->has_lost_counts |= census->journal.lost_counts;
    for (size_t i = 0; i < count; i++)
        note(census, &entries[i]);
}

struct share census_total(const struct census *census, size_t column,
                          const struct reading *snapshot)
{
    const struct census_column *own = &census->columns.items[column];
    struct share total = {0};
    for (size_t site = 0; site < own->group->sites.count; site++) {
        const struct reading *reading = &snapshot[plan_slot(own->group, site, own->member)];
        share_add(&total, (struct share){reading->value, reading->enabled_ns, reading->running_ns});
    }
    return total;
}

bool census_shares_event(const struct census *census, size_t column, size_t other)
{
    const struct member *own = census_member(census, column);
    return column == other ||
           (own->encoding.on_one_core_type && own->term == census_member(census, other)->term);
}

struct share census_event_total(const struct census *census, size_t column,
                                const struct reading *snapshot, size_t *sites)
{
    struct share total = {0};
    *sites = 0;
    for (size_t other = 0; other < census->columns.count; other++) {
        if (census_shares_event(census, column, other)) {
            share_add(&total, census_total(census, other, snapshot));
            *sites += census->columns.items[other].group->sites.count;
        }
    }
    return total;
}

static void mark(const struct census *census, size_t column, struct verdict verdict,
                 struct reading *snapshot)
{
    const struct census_column *own = &census->columns.items[column];
    struct reading *reading = &snapshot[plan_slot(own->group, 0, own->member)];
    reading->verdict = verdict_weaker(reading->verdict, verdict);
}

/* The first task has what the others leave of the total, if all of them are known. */
static void deduce_root(const struct census *census, size_t column, const struct reading *snapshot)
{
    struct share rest = census_total(census, column, snapshot);
    if (census->has_lost_counts || census->counters->plan->request.by_samples)
        return;
    for (size_t i = census->first + 1; i < census->lives.count; i++) {
        if (!census_knows(census, census->lives.items[i], column))
            return;
        share_take(&rest, census->lives.items[i]->counts[column].share);
    }
    struct life *root = census->lives.items[census->first];
    root->counts[column].records = (uint32_t)census->columns.items[column].group->sites.count;
    root->counts[column].share = rest;
}

static enum gap gap_of(const struct census *census, const struct life *life,
                       const index_list *columns)
{
    bool is_whole = true;
    EACH (column, *columns)
        is_whole &= census_knows(census, life, *column);
    if (census->counters->plan->request.by_samples && census->has_lost_counts)
        return GAP_LOST;
    if (census->counters->plan->request.by_samples && !life->has_ended && !census->has_lost_lives)
        return GAP_RUNNING;
    if (is_whole)
        return life->is_loading && !census->has_lost_lives ? GAP_ESCAPED : GAP_NONE;
    if (census->has_lost_counts)
        return GAP_LOST;
    return life->has_ended ? GAP_SILENT : GAP_RUNNING;
}

/*
 * Switching between a task and one that it forked, an older kernel trades their counters and then
 * swaps the counts back by position. Multiplexing changes the positions between forks.
 */
static void doubt_trades(const struct census *census, const index_list *columns,
                         struct reading *snapshot)
{
    static const struct verdict mixed = {
        STATUS_NOT_COUNTED,
        "the events took turns on the counters, and before Linux 6.12 the kernel then mixes up "
        "their counts by task. Name fewer events, or use --per-command with '--multiplex passes'"};
    const size_t forkless = census->root_is_owner ? 2 : 1;
    if (journal_keeps_tasks_apart() || census->counters->plan->request.by_samples ||
        census->lives.count - census->first <= forkless)
        return;
    bool took_turns = false;
    EACH (column, *columns) {
        const struct group *group = census->columns.items[*column].group;
        size_t sites = 0;
        const struct share total = census_event_total(census, *column, snapshot, &sites);
        const bool is_on_every_cpu =
            (int)sites == cpuset_count(census->counters->plan->request.by_task);
        took_turns |= plan_group_has_hardware(group) && sites && is_on_every_cpu &&
                      total.running_ns + NS_PER_MS < total.enabled_ns / sites;
    }
    EACH (column, *columns)
        if (took_turns && plan_group_has_hardware(census->columns.items[*column].group))
            mark(census, *column, mixed, snapshot);
}

void census_settle(struct census *census, struct reading *snapshot)
{
    static const struct verdict throttled = {
        STATUS_PARTIAL, "a lower bound: the kernel paused counters whose samples came too fast. "
                        "Raise kernel.perf_event_max_sample_rate"};
    if (!census->journal.rings.count || census->lives.count == census->first)
        return;
    index_list columns = {0};
    for (size_t column = 0; column < census->columns.count; column++)
        if (follows_now(census, column))
            APPEND(census->arena, columns, column);
    EACH (column, columns)
        if (census->root_is_owner)
            deduce_root(census, *column, snapshot);
    const struct life *escaped = NULL;
    struct life *root = census->lives.items[census->first];
    for (size_t i = census->first; i < census->lives.count; i++) {
        struct life *life = census->lives.items[i];
        life->gap = gap_of(census, life, &columns);
        escaped = !escaped && life->gap == GAP_ESCAPED ? life : escaped;
        /* A first task that can't be deduced shares the fate of the task that is in the way. */
        if (census->root_is_owner && root->gap == GAP_SILENT && life->gap == GAP_RUNNING)
            root->gap = GAP_RUNNING;
    }
    EACH (column, columns)
        if (escaped)
            mark(census, *column,
                 (struct verdict){STATUS_PARTIAL, losses_escape(census->arena, escaped->name)},
                 snapshot);
    EACH (column, columns)
        if (census->journal.was_throttled)
            mark(census, *column, throttled, snapshot);
    doubt_trades(census, &columns, snapshot);
    census->first = census->lives.count;
}

void census_close(struct census *census)
{
    if (census->journal.anchors_parents)
        EACH (life, census->lives)
            anchor_close(&(*life)->anchor);
    journal_close(&census->journal);
    census->lives.count = census->first;
}
