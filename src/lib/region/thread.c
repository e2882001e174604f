#include "lib/region/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/fork_mark.h"

_Static_assert((int)SHM_COUNTERS < FORK_MARKS, "a number of counters must fit in a fork mark");

/* A sentinel that matches no name, so that the fast paths need no NULL check. */
static struct region sentinel = {.literal = sentinel.name};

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
    if (thread->arena.failed) {
        region_thread_free(thread, HELD_NOTHING);
        return NULL;
    }
    thread->is_ours = fork_mark(true);
    thread->top = thread->stack;
    *thread->top = &sentinel;
    for (size_t i = 0; i < RECENT_REGIONS; i++)
        thread->recent[i] = &sentinel;
    region_counters_open(&thread->counters, client->config);
    thread->plain = fork_mark(thread->counters.paged == client->columns ? client->columns : 0);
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

static struct region *make_region(struct region_thread *thread, const char *name)
{
    if (thread->region_count == thread->bucket_count && !grow_buckets(thread))
        return NULL;
    struct shm_record *record = shm_client_add_record(thread->client, name);
    struct region *region =
        record ? alloc_prefaulted(thread, 1,
                                  sizeof *region + thread->counters.count * sizeof *region->start)
               : NULL;
    if (!region)
        return NULL;
    const size_t length = strlen(name);
    *region = (struct region){.literal = region->name,
                              .record = record,
                              .current = record->columns,
                              .idle = record->columns + thread->client->columns,
                              .hash = hash_of(name, length)};
    memcpy(region->name, name, length + 1);
    link_region(thread, region);
    thread->region_count++;
    return region;
}

static bool is_outermost(const struct region_thread *thread, struct region *const *frame)
{
    struct region *const *first = thread->stack;
    while (*first != *frame)
        first++;
    return first == frame;
}

struct region *region_thread_find_or_add(struct region_thread *thread, const char *name)
{
    const uint64_t hash = hash_of(name, strlen(name));
    struct region *region = thread->buckets ? thread->buckets[hash % thread->bucket_count] : NULL;
    for (; region; region = region->next)
        if (region->hash == hash && strcmp(region->name, name) == 0)
            return region;
    if (thread->top == thread->stack)
        return make_region(thread, name);
    region_counters_read(&thread->counters, thread->before);
    region = make_region(thread, name);
    region_counters_read(&thread->counters, thread->now);
    for (struct region **frame = thread->top; frame != thread->stack; frame--) {
        for (size_t i = 0; is_outermost(thread, frame) && i < thread->counters.count; i++) {
            struct region_reading *start = &(*frame)->start[i];
            start->value += thread->now[i].value - thread->before[i].value;
            start->waited_ns += thread->now[i].waited_ns - thread->before[i].waited_ns;
            start->enabled_ns += thread->now[i].enabled_ns - thread->before[i].enabled_ns;
        }
    }
    return region;
}

static struct reading call_of(const struct region_reading *start, const struct region_reading *now,
                              bool is_missing)
{
    if (is_missing)
        return (struct reading){.status.code = STATUS_NOT_COUNTED};
    /* A time from the counter's page and one from a system call can differ by a little. */
    const uint64_t waited = (uint64_t)MAX((int64_t)(now->waited_ns - start->waited_ns), 0);
    const uint64_t enabled =
        (uint64_t)MAX((int64_t)(now->enabled_ns - start->enabled_ns), (int64_t)waited);
    return (struct reading){
        .value = now->value - start->value, .enabled_ns = enabled, .running_ns = enabled - waited};
}

void region_thread_add_call(struct region_thread *thread, struct region *region)
{
    const struct region_counters *counters = &thread->counters;
    const struct aggregation *formulas = &thread->client->formulas;
    const struct shm_column *from = region->current;
    struct shm_column *to = region->idle;
    for (size_t i = 0; i < counters->count; i++, from++, to++) {
        const struct reading call = thread->readings[i] =
            call_of(&region->start[i], &thread->now[i], counters->missing >> i & 1);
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
    region->record->missing = counters->missing;
    region->record->cause = counters->cause;
    region_thread_commit(region);
}
