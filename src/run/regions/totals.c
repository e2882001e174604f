#include "run/regions/totals.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "counter/owner_thread.h"

/* One thread's calls. */
struct thread_span {
    uint64_t first_ns, last_ns, elapsed_ns;
    uint64_t chain_ns; /* see longest_chain() */
    uint32_t process, process_threads;
    const struct shm_usage *usage;
};

typedef ARRAY(struct thread_span) span_list;

static void add_column(struct shm_column *to, const struct shm_column *from)
{
    *to = (struct shm_column){to->value + from->value, to->enabled_ns + from->enabled_ns,
                              to->waited_ns + from->waited_ns,
                              running_stats_merge(to->per_call, from->per_call)};
}

static void add_record(const struct shm_server *server, const struct region_record *record,
                       struct region_total *total)
{
    const struct shm_record *shared = record->shared;
    total->name = record_name(record);
    total->calls += shared->state / 2;
    total->open += shared->state % 2;
    total->was_refused |= shared->was_refused;
    total->may_miss_threads |= shared->may_miss_threads;
    total->is_open_to_prctl |= shared->is_open_to_prctl;
    total->lacks_self |= !record->self;
    total->missing |= shared->missing;
    total->cause = shared->missing ? shared->cause : total->cause;
    for (size_t i = 0; i < server->columns; i++)
        add_column(&total->columns[i], &shared->columns[i]);
    for (size_t i = 0; i < server->counter_count; i++) {
        if (shared->columns[i].per_call.count + (double)shared->columns[i].waited_ns > 0)
            total->present |= (uint64_t)1 << i;
        if (record->self)
            add_column(&total->self[i], &record->self[i]);
    }
}

static void extend_span(struct thread_span *span, const struct shm_record *shared)
{
    if (shared->state < 2)
        return;
    span->first_ns = span->last_ns ? MIN(span->first_ns, shared->first_ns) : shared->first_ns;
    span->last_ns = MAX(span->last_ns, shared->last_ns);
    span->elapsed_ns += shared->elapsed_ns;
}

static int by_last_end(const void *a, const void *b)
{
    return ORDER(((const struct thread_span *)a)->last_ns,
                 ((const struct thread_span *)b)->last_ns);
}

/*
 * The most time that threads which ran one after another spent in the region. For the threads of a
 * parallel loop that is the slowest one's. A span's chain_ns is the answer for it and those before.
 */
static uint64_t longest_chain(const span_list *spans)
{
    SORT(*spans, by_last_end);
    uint64_t longest_ns = 0;
    for (size_t i = 0; i < spans->count; i++) {
        struct thread_span *span = &spans->items[i];
        size_t earlier = 0; /* how many spans had ended when this one began */
        for (size_t end = i; earlier < end;) {
            const size_t middle = earlier + (end - earlier) / 2;
            if (spans->items[middle].last_ns <= span->first_ns)
                earlier = middle + 1;
            else
                end = middle;
        }
        const uint64_t before_ns = earlier ? spans->items[earlier - 1].chain_ns : 0;
        span->chain_ns = longest_ns = MAX(longest_ns, before_ns + span->elapsed_ns);
    }
    return longest_ns;
}

/* The threads' notes are of one moment only if the process exited, or if there is just one. */
static void add_process(const struct thread_span *threads, size_t count, struct region_total *total)
{
    total->processes++;
    total->process_threads += threads->process_threads;
    uint64_t inside_ns = 0;
    for (size_t i = 0; i < count; i++) {
        if (count > 1 && !threads[i].usage->is_final)
            return;
        inside_ns += threads[i].usage->thread_ns;
    }
    const uint64_t process_ns = threads->usage->process_ns;
    total->process_cpu_ns += process_ns;
    total->other_threads_cpu_ns += process_ns - MIN(inside_ns, process_ns);
}

/* The spans are in order of process. */
static void add_threads(const span_list *spans, struct region_total *total)
{
    for (size_t first = 0, end = 0; first < spans->count; first = end) {
        while (end < spans->count && spans->items[end].process == spans->items[first].process)
            end++;
        add_process(&spans->items[first], end - first, total);
    }
    uint64_t sum_ns = 0;
    EACH (span, *spans)
        sum_ns += span->elapsed_ns;
    total->threads = spans->count;
    total->elapsed_ns = longest_chain(spans);
    total->is_concurrent = total->elapsed_ns < sum_ns;
}

static int by_thread(const void *a, const void *b)
{
    const struct shm_identity *first = &(*(struct region_record *const *)a)->shared->identity;
    const struct shm_identity *second = &(*(struct region_record *const *)b)->shared->identity;
    return first->process != second->process ? ORDER(first->process, second->process)
                                             : ORDER(first->thread, second->thread);
}

bool region_totals_add_up(const region_pass_list *passes, const record_list *records,
                          struct region_total *totals)
{
    span_list spans = {.items = calloc(records->count, sizeof *spans.items)};
    if (!spans.items)
        return false;
    SORT(*records, by_thread);
    for (size_t pass = 0; pass < passes->count; pass++) {
        const struct shm_server *server = &passes->items[pass].server;
        struct region_total *total = &totals[pass];
        memset(total, 0, offsetof(struct region_total, columns));
        memset(total->columns, 0, server->columns * sizeof *total->columns);
        memset(total->self, 0, server->counter_count * sizeof *total->self);
        spans.count = 0;
        EACH (entry, *records) {
            const struct region_record *record = *entry;
            if (record->pass != pass)
                continue;
            add_record(server, record, total);
            if (!spans.count || spans.items[spans.count - 1].usage != record->usage)
                spans.items[spans.count++] =
                    (struct thread_span){.process = record->shared->identity.process,
                                         .process_threads = record->process_threads,
                                         .usage = record->usage};
            extend_span(&spans.items[spans.count - 1], record->shared);
        }
        add_threads(&spans, total);
    }
    free(spans.items);
    return true;
}

struct count_status region_total_status(struct arena *arena, const struct region_total *total)
{
    const enum status status = total->calls ? STATUS_PARTIAL : STATUS_NOT_COUNTED;
    if (total->open)
        return status_new(status,
                          arena_printf(arena,
                                       "the region '%s' was left open in %" PRIu64
                                       " thread%s, and only finished calls are counted",
                                       total->name, total->open, total->open == 1 ? "" : "s"));
    if (total->may_miss_threads)
        return status_new(
            status, "a lower bound: the process started threads without pause at its first mark, "
                    "and some may have been missed. Mark a region before it starts them");
    if (total->is_open_to_prctl)
        return status_new(status, CALLER_OWNS_COUNTERS);
    if (total->was_refused)
        return status_new(status, "calls that were nested too deep are not counted");
    return total->calls ? (struct count_status){0}
                        : status_new(status, "no call of the region was finished");
}

static const char *explain_errno(int cause)
{
    if (cause == EMFILE)
        return "each thread needs a descriptor for each event. Raise 'ulimit -n'";
    if (cause == ESRCH)
        return "its threads could not be listed, as without /proc or a free descriptor";
    if (cause == EINVAL && !sys_kernel_is_at_least(5, 13))
        return "the kernel refused it. --regions=process needs Linux 5.13";
    if (cause == ENOSPC || cause == EBUSY)
        return "the hardware's were all in use";
    if (cause == EACCES || cause == EPERM)
        return "it has less privilege than ctrstat. Try --all-user";
    return cause == EBADF ? "the program closed its descriptor" : strerror(cause);
}

static struct count_status status_of_counter(struct arena *arena, const struct region_total *total,
                                             size_t counter)
{
    if (!(total->missing >> counter & 1))
        return (struct count_status){0};
    const char *why = explain_errno(total->cause);
    if (total->present >> counter & 1)
        return status_new(
            STATUS_PARTIAL,
            arena_printf(arena,
                         "a lower bound: some threads could not open or read their own counter: %s",
                         why));
    return status_new(
        total->cause == EACCES || total->cause == EPERM ? STATUS_DENIED : STATUS_NOT_COUNTED,
        arena_printf(arena, "the thread could not open or read its own counter: %s", why));
}

void region_total_fill(struct arena *arena, const struct region_pass *pass,
                       const struct region_total *total, const struct shm_column *columns,
                       struct reading *snapshot)
{
    static const struct count_status counted_twice = {
        .code = STATUS_NOT_COUNTED,
        .reason = "several processes were in the region at once, and each saw the same socket's "
                  "count. Mark the region in only one of them"};
    const struct count_status status =
        status_weaker(region_total_status(arena, total), pass->status);
    /* A sum of boxes has the sum of their times too, of which each slot gets its share. */
    uint64_t slots[SHM_COUNTERS] = {0};
    EACH (shared, pass->server.slots)
        slots[shared->counter]++;
    EACH (shared, pass->server.slots) {
        const size_t i = shared->counter;
        struct reading *reading = &snapshot[shared->slot];
        *reading = (struct reading){
            .value = shared->is_first ? columns[i].value : 0,
            .enabled_ns = columns[i].enabled_ns / slots[i],
            .running_ns = (columns[i].enabled_ns - columns[i].waited_ns) / slots[i],
            .status = status_weaker(status, status_of_counter(arena, total, i))};
        reading->status = status_weaker(reading->status, pass->doubts[shared->slot]);
        if (total->is_concurrent && pass->server.socket_counters >> i & 1)
            reading->status = status_weaker(reading->status, counted_twice);
    }
}
