#include "lib/region/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/fork_mark.h"

/* A sentinel that matches no name, so that the fast paths need no NULL check. */
static struct region sentinel = {.literal = sentinel.name, .record_index = NO_RECORD};

/* Faults the memory in now, so that no region is charged with its page faults. */
static void *alloc_prefaulted(struct region_thread *thread, size_t count, size_t size)
{
    void *memory = arena_alloc(&thread->arena, count, size);
    if (memory)
        explicit_bzero(memory, count * size);
    return memory;
}

struct region_thread *region_thread_new(const struct shm_client *client)
{
    struct region_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    explicit_bzero(thread, sizeof *thread);
    thread->client = client;
    thread->readings = alloc_prefaulted(thread, client->columns + 1, sizeof *thread->readings);
    thread->rows =
        alloc_prefaulted(thread, client->formulas.row_specs.count + 1, sizeof *thread->rows);
    thread->usage = thread_usage_new(client);
    if (thread->arena.failed || !thread->usage ||
        !region_counters_open(&thread->counters, client->config)) {
        region_thread_free(thread, HELD_DESCRIPTORS);
        return NULL;
    }
    thread_usage_add_helper(thread->usage, thread->counters.opening_ns);
    thread->identity =
        (struct shm_identity){.process = thread_usage_process(thread->usage),
                              .thread = shm_client_new_serial(client),
                              .pid = getpid(),
                              .tid = region_thread_is_shared(thread) ? getpid() : gettid()};
    thread->is_ours = fork_mark(true);
    thread->top = thread->stack;
    *thread->top = thread->parent = &sentinel;
    for (size_t i = 0; i < RECENT_REGIONS; i++)
        thread->recent[i] = &sentinel;
    thread->plain = fork_mark(client->columns && thread->counters.paged == client->columns);
    /* A first read faults in the reading code and the counters' pages. */
    region_counters_read(&thread->counters, thread->now);
    return thread;
}

void region_thread_free(struct region_thread *thread, enum counters_held held)
{
    region_counters_close(&thread->counters, held);
    arena_free(&thread->arena);
    free(thread);
}

static void link_region(const struct region_thread *thread, struct region *region)
{
    struct region **bucket = &thread->buckets[region->hash % thread->bucket_count];
    region->next = *bucket;
    *bucket = region;
}

static bool grow_buckets(struct region_thread *thread)
{
    struct region **old = thread->buckets;
    const size_t old_count = thread->bucket_count;
    const size_t count = MAX(31, 4 * old_count + 1);
    struct region **buckets = alloc_prefaulted(thread, count, sizeof(struct region *));
    if (!buckets)
        return false;
    thread->buckets = buckets;
    thread->bucket_count = count;
    for (size_t i = 0; old && i < old_count; i++)
        for (struct region *region = old[i], *next = NULL; region; region = next) {
            next = region->next;
            link_region(thread, region);
        }
    return true;
}

static uint64_t hash_in_parent(const struct region_thread *thread, const char *name)
{
    return hash_of(name, strlen(name)) + thread->parent->record_index;
}

static struct region *make_region(struct region_thread *thread, const char *name)
{
    const struct shm_client *client = thread->client;
    if (thread->region_count == thread->bucket_count && !grow_buckets(thread))
        return NULL;
    struct shm_identity identity = thread->identity;
    identity.parent = thread->parent->record_index;
    (void)snprintf(identity.name, sizeof identity.name, "%s", name);
    uint32_t index = NO_RECORD;
    struct shm_record *record = shm_client_add_record(client, &identity, &index);
    if (!record)
        return NULL;
    struct region *region = alloc_prefaulted(
        thread, 1, sizeof *region + MAX(thread->counters.count, 1) * sizeof *region->start);
    if (!region)
        return NULL;
    *region = (struct region){.literal = region->name,
                              .parent = thread->parent,
                              .record = record,
                              .record_index = index,
                              .current = record->columns,
                              .idle = record->columns + client->columns,
                              .hash = hash_in_parent(thread, name)};
    memcpy(region->name, identity.name, sizeof region->name);
    link_region(thread, region);
    if (thread->region_count++ == 0 && !region_thread_is_shared(thread))
        thread_usage_start(thread->usage, &record->usage);
    record->is_open_to_prctl = thread->counters.losses.is_open_to_prctl;
    record->first_ns = record->last_ns = region_counters_clock(&thread->counters);
    return region;
}

static bool is_outermost(const struct region_thread *thread, struct region *const *frame)
{
    struct region *const *first = thread->stack;
    while (*first != *frame)
        first++;
    return first == frame;
}

static bool can_pause(const struct region_thread *thread)
{
    return thread->top != thread->stack && !region_thread_is_shared(thread);
}

void region_thread_pause(struct region_thread *thread)
{
    if (can_pause(thread))
        thread->before_ns = region_counters_read(&thread->counters, thread->before);
}

void region_thread_resume(struct region_thread *thread)
{
    if (!can_pause(thread))
        return;
    const uint64_t now_ns = region_counters_read(&thread->counters, thread->now);
    for (struct region **frame = thread->top; frame != thread->stack; frame--) {
        if (!is_outermost(thread, frame))
            continue;
        region_thread_set_start(*frame, (*frame)->began.clock_ns + now_ns - thread->before_ns);
        for (size_t i = 0; i < thread->counters.count; i++) {
            struct region_reading *start = &(*frame)->start[i];
            start->count.value += thread->now[i].count.value - thread->before[i].count.value;
            start->count.waited_ns +=
                thread->now[i].count.waited_ns - thread->before[i].count.waited_ns;
            start->enabled_ns += thread->now[i].enabled_ns - thread->before[i].enabled_ns;
        }
    }
}

struct region *region_thread_find(const struct region_thread *thread, const char *name)
{
    const uint64_t hash = hash_in_parent(thread, name);
    struct region *region = thread->buckets ? thread->buckets[hash % thread->bucket_count] : NULL;
    for (; region; region = region->next)
        if (region->hash == hash && region->parent == thread->parent &&
            strcmp(region->name, name) == 0)
            return region;
    return NULL;
}

bool region_thread_has_figures(const struct region_thread *thread, const struct region *region)
{
    for (size_t i = 0; *thread->plain && i < thread->counters.count; i++)
        if (region->current[i].per_call.count == 0)
            return false;
    return true;
}

struct region *region_thread_add(struct region_thread *thread, const char *name)
{
    region_thread_pause(thread);
    struct region *region = make_region(thread, name);
    region_thread_resume(thread);
    return region;
}

static void discard_calls(const struct region_thread *thread, struct region *region)
{
    const size_t columns = thread->client->columns;
    struct shm_record *record = region->record;
    region->literal = region->name;
    record->was_reset = true;
    record->elapsed_ns = 0;
    record->first_ns = record->last_ns = region_counters_clock(&thread->counters);
    memset(record->columns, 0, 2 * columns * sizeof *record->columns);
    region->current = record->columns;
    region->idle = record->columns + columns;
    region->state = 0;
    __atomic_store_n(&record->state, 0, __ATOMIC_RELEASE);
}

/* Gives the next region of that name, inside any parent. previous is NULL for the first. */
static struct region *next_named(const struct region_thread *thread, const struct region *previous,
                                 const char *name)
{
    size_t bucket = previous ? previous->hash % thread->bucket_count + 1 : 0;
    struct region *region = previous ? previous->next : NULL;
    for (;;) {
        for (; region; region = region->next)
            if (strcmp(region->name, name) == 0)
                return region;
        if (bucket == thread->bucket_count)
            return NULL;
        region = thread->buckets[bucket++];
    }
}

bool region_thread_discard(struct region_thread *thread, const char *name)
{
    struct region *first = next_named(thread, NULL, name);
    for (struct region *region = first; region; region = next_named(thread, region, name))
        discard_calls(thread, region);
    return first != NULL;
}

struct finished_calls region_thread_calls(const struct region_thread *thread, const char *name)
{
    struct finished_calls finished = {0};
    for (const struct region *region = thread ? next_named(thread, NULL, name) : NULL; region;
         region = next_named(thread, region, name)) {
        finished.count += region->state / 2;
        finished.elapsed_ns += region->record->elapsed_ns;
    }
    return finished;
}

static struct reading call_of(const struct region_reading *start, const struct region_reading *now,
                              bool is_missing)
{
    if (is_missing)
        return (struct reading){.status.code = STATUS_NOT_COUNTED};
    /* A time from the counter's page and one from a system call can differ by a little. */
    const uint64_t waited =
        (uint64_t)MAX((int64_t)(now->count.waited_ns - start->count.waited_ns), 0);
    const uint64_t enabled =
        (uint64_t)MAX((int64_t)(now->enabled_ns - start->enabled_ns), (int64_t)waited);
    return (struct reading){.value = now->count.value - start->count.value,
                            .enabled_ns = enabled,
                            .running_ns = enabled - waited};
}

void region_thread_add_call(struct region_thread *thread, struct region *region, uint64_t now_ns)
{
    const struct region_counters *counters = &thread->counters;
    const struct aggregation *formulas = &thread->client->formulas;
    const struct shm_column *from = region->current;
    struct shm_column *to = region->idle;
    for (size_t i = 0; i < counters->count; i++, from++, to++) {
        const struct reading call = thread->readings[i] =
            call_of(&region->start[i], &thread->now[i], counters->losses.missing >> i & 1);
        *to = (struct shm_column){from->value + call.value, from->enabled_ns + call.enabled_ns,
                                  from->waited_ns + (call.enabled_ns - call.running_ns),
                                  from->per_call};
        if (call.running_ns == call.enabled_ns && status_has_value(call.status.code))
            to->per_call = running_stats_add(to->per_call, (double)call.value);
        else if (call.running_ns)
            to->per_call = running_stats_add(to->per_call,
                                             (double)aggregate_estimate(NULL, thread->readings, i));
    }
    aggregate_rows(formulas, NULL, thread->readings, thread->rows);
    for (size_t i = 0; i < formulas->row_specs.count; i++) {
        const struct row *row = &thread->rows[i];
        to[i].per_call = status_has_value(row->status.code)
                             ? running_stats_add(from[i].per_call, (double)row->value)
                             : from[i].per_call;
    }
    region->record->missing = counters->losses.missing;
    region->record->cause = counters->losses.cause;
    region->record->may_miss_threads = counters->losses.may_miss_threads;
    region_thread_commit(region, now_ns - MIN(now_ns, region->began.clock_ns));
}
