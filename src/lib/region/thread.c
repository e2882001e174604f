#include "lib/region/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What no name finds, so that the short ways need not test for NULL. */
static struct region stranger = {.literal = stranger.name};

/* Memory whose pages are present, so that no region is charged with their faults. */
static void *touched(struct ledger *ledger, size_t count, size_t size)
{
    void *memory = arena_alloc(&ledger->arena, count, size);
    if (memory)
        explicit_bzero(memory, count * size);
    return memory;
}

struct ledger *ledger_make(const struct notice *notice)
{
    struct ledger *ledger = malloc(sizeof *ledger);
    if (!ledger)
        return NULL;
    explicit_bzero(ledger, sizeof *ledger);
    ledger->notice = notice;
    ledger->readings = touched(ledger, notice->columns + 1, sizeof *ledger->readings);
    ledger->rows = touched(ledger, notice->formulas.recipes.count + 1, sizeof *ledger->rows);
    if (ledger->arena.failed) {
        ledger_free(ledger, false);
        return NULL;
    }
    ledger->top = ledger->stack;
    *ledger->top = &stranger;
    for (size_t i = 0; i < LEDGER_RECENT; i++)
        ledger->recent[i] = &stranger;
    meter_open(&ledger->meter, notice->orders);
    ledger->plain = ledger->meter.paged == notice->columns ? notice->columns : 0;
    meter_read(&ledger->meter, ledger->now); /* brings its code and the counters' pages in */
    return ledger;
}

void ledger_free(struct ledger *ledger, bool has_pages)
{
    meter_close(&ledger->meter, has_pages);
    arena_free(&ledger->arena);
    free(ledger);
}

struct region *ledger_find(const struct ledger *ledger, const char *name)
{
    const uint64_t hash = hash_of(name, strnlen(name, REGION_NAME_SIZE));
    struct region *region = ledger->buckets ? ledger->buckets[hash % ledger->bucket_count] : NULL;
    while (region && (region->hash != hash || strcmp(region->name, name) != 0))
        region = region->next;
    return region;
}

static void link_region(const struct ledger *ledger, struct region *region)
{
    struct region **bucket = &ledger->buckets[region->hash % ledger->bucket_count];
    region->next = *bucket;
    *bucket = region;
}

static bool grow_buckets(struct ledger *ledger)
{
    struct region **old = ledger->buckets;
    const size_t old_count = ledger->bucket_count;
    const size_t count = MAX(31, 4 * old_count + 1);
    struct region **buckets = touched(ledger, count, sizeof(struct region *));
    if (!buckets)
        return false;
    ledger->buckets = buckets;
    ledger->bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        for (struct region *region = old[i], *next = NULL; region; region = next) {
            next = region->next;
            link_region(ledger, region);
        }
    return true;
}

static struct region *make_region(struct ledger *ledger, const char *name)
{
    if (ledger->region_count == ledger->bucket_count && !grow_buckets(ledger))
        return NULL;
    struct board_record *record = notice_add_record(ledger->notice, name);
    struct region *region =
        record ? touched(ledger, 1, sizeof *region + ledger->meter.count * sizeof *region->start)
               : NULL;
    if (!region)
        return NULL;
    const size_t length = strlen(name);
    *region = (struct region){.literal = region->name,
                              .record = record,
                              .current = record->columns,
                              .idle = record->columns + ledger->notice->columns,
                              .hash = hash_of(name, length)};
    memcpy(region->name, name, length + 1);
    link_region(ledger, region);
    ledger->region_count++;
    return region;
}

static bool is_outermost(const struct ledger *ledger, struct region *const *frame)
{
    struct region *const *first = ledger->stack;
    while (*first != *frame)
        first++;
    return first == frame;
}

struct region *ledger_add(struct ledger *ledger, const char *name)
{
    if (ledger->top == ledger->stack)
        return make_region(ledger, name);
    meter_read(&ledger->meter, ledger->before);
    struct region *region = make_region(ledger, name);
    meter_read(&ledger->meter, ledger->now);
    for (struct region **frame = ledger->top; frame != ledger->stack; frame--) {
        for (size_t i = 0; is_outermost(ledger, frame) && i < ledger->meter.count; i++) {
            struct mark *start = &(*frame)->start[i];
            start->value += ledger->now[i].value - ledger->before[i].value;
            start->waited_ns += ledger->now[i].waited_ns - ledger->before[i].waited_ns;
            start->enabled_ns += ledger->now[i].enabled_ns - ledger->before[i].enabled_ns;
        }
    }
    return region;
}

static struct reading call_of(const struct mark *start, const struct mark *now, bool is_missing)
{
    if (is_missing)
        return (struct reading){.verdict.status = STATUS_NOT_COUNTED};
    /* A time from the counter's page and one from a system call can differ by a little. */
    const uint64_t waited = (uint64_t)MAX((int64_t)(now->waited_ns - start->waited_ns), 0);
    const uint64_t enabled =
        (uint64_t)MAX((int64_t)(now->enabled_ns - start->enabled_ns), (int64_t)waited);
    return (struct reading){
        .value = now->value - start->value, .enabled_ns = enabled, .running_ns = enabled - waited};
}

void ledger_settle(struct ledger *ledger, struct region *region)
{
    const struct meter *meter = &ledger->meter;
    const struct tally *formulas = &ledger->notice->formulas;
    const struct board_column *from = region->current;
    struct board_column *to = region->idle;
    for (size_t i = 0; i < meter->count; i++, from++, to++) {
        const struct reading call = ledger->readings[i] =
            call_of(&region->start[i], &ledger->now[i], meter->missing >> i & 1);
        *to = (struct board_column){from->value + call.value, from->enabled_ns + call.enabled_ns,
                                    from->waited_ns + (call.enabled_ns - call.running_ns),
                                    from->per_call};
        if (call.running_ns == call.enabled_ns && status_has_value(call.verdict.status))
            to->per_call = moments_with(to->per_call, (double)call.value);
        else if (call.running_ns)
            to->per_call =
                moments_with(to->per_call, (double)tally_estimate(NULL, ledger->readings, i));
    }
    tally_rows(formulas, NULL, ledger->readings, ledger->rows);
    for (size_t i = 0; i < formulas->recipes.count; i++) {
        const struct row *row = &ledger->rows[i];
        to[i].per_call = status_has_value(row->verdict.status)
                             ? moments_with(from[i].per_call, (double)row->value)
                             : from[i].per_call;
    }
    region->record->missing = meter->missing;
    region->record->cause = meter->cause;
    ledger_commit(region);
}
