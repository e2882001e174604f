#include "format/saved/perf_rows.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum { BUCKETS = 1 << 15 };

static const struct count_status multiplexed = {
    STATUS_SCALED, CAUSE_MULTIPLEXED,
    "an estimate: the event had a counter for only a part of the time, and perf scaled it up"};
static const struct count_status never_seen = {
    STATUS_PARTIAL, CAUSE_OTHER,
    "a lower bound, and no estimate: the event was multiplexed, and did not occur while it had a "
    "counter"};
static const struct count_status never_ran = {STATUS_NOT_COUNTED, CAUSE_NEVER_SCHEDULED,
                                              "perf did not count it: it never got a counter"};
static const struct count_status never_enabled = {
    STATUS_NOT_COUNTED, CAUSE_OTHER,
    "perf did not count it: the task did not run, counting was off, or its group could not open"};
static const struct count_status unsupported = {STATUS_UNSUPPORTED, CAUSE_OTHER,
                                                "perf reported the event as not supported"};
static const struct count_status no_time = {STATUS_NOT_COUNTED, CAUSE_OTHER,
                                            "perf wrote 0 for it, and no run takes no time"};
static const struct count_status no_line = {STATUS_NOT_COUNTED, CAUSE_OTHER,
                                            "the file has no line for it in this interval"};
static const struct count_status some_intervals = {
    STATUS_PARTIAL, CAUSE_OTHER, "a lower bound: some of the intervals have no count of it"};

/* One row through all the periods. An event that was given twice has a series for each copy. */
struct perf_series {
    struct row row; /* its numbers are those of the period in which it was last seen */
    size_t seen_in;
    bool is_idle; /* in that period the event was never enabled */

    struct count_value sum; /* over the intervals in which it had a value */
    bool has_sum, has_gap;
    const char *partial_reason; /* of its first line that had one, or NULL */

    size_t event_order, copy;
    struct perf_series *next_in_bucket, *next_copy;
    struct perf_series *last_copy; /* in a first copy: the last one that its period has used */
};

struct perf_rows perf_rows_new(struct arena *arena)
{
    return (struct perf_rows){
        .arena = arena, .buckets = NEW(arena, struct perf_series *, BUCKETS), .period = 1};
}

static unsigned domain_of(const char *event)
{
    const char *letters = event_modifier_letters(event);
    const unsigned domain = (strchr(letters, 'u') ? DOMAIN_USER : 0U) |
                            (strchr(letters, 'k') ? DOMAIN_KERNEL : 0U) |
                            (strchr(letters, 'h') ? DOMAIN_HYPERVISOR : 0U);
    return domain ? domain : DOMAIN_ALL;
}

/* Whether the event has that name, with any modifiers, and with or without its PMU. */
static bool is_named(const char *event, const char *pmu, const char *name)
{
    event += text_starts_with_nocase(event, pmu) ? strlen(pmu) : 0;
    return text_starts_with_nocase(event, name) && strchr(":/", event[strlen(name)]);
}

/* Gives perf's own clocks the names and units that ctrstat has for them. */
static bool describe_tool_clock(struct row *row)
{
    static const struct {
        char name[16];
        unsigned domain;
    } clocks[] = {
        {"duration_time", DOMAIN_ALL}, {"user_time", DOMAIN_USER}, {"system_time", DOMAIN_KERNEL}};
    for (size_t i = 0; i < LENGTH(clocks); i++)
        if (is_named(row->event, "tool/", clocks[i].name)) {
            row->event = clocks[i].name;
            row->domain = clocks[i].domain;
            row->unit = "ns";
            row->is_averaged = i == 0;
            return true;
        }
    return false;
}

static bool is_elapsed_time(const char *event)
{
    return is_named(event, "tool/", "duration_time");
}

bool perf_count_is_filler(const struct perf_count *count)
{
    const bool has_time = count->status == STATUS_COUNTED && count->value > 0;
    return count->scope.keys && !has_time && is_elapsed_time(count->event);
}

static struct count_status status_of(const struct perf_count *count)
{
    if (count->status == STATUS_UNSUPPORTED)
        return unsupported;
    if (count->status == STATUS_NOT_COUNTED)
        return count->running_percent < 100 ? never_ran : never_enabled;
    if (count->running_percent >= 100)
        return (struct count_status){0};
    return count->value == 0 ? never_seen : multiplexed;
}

/* A NULL reason leaves the status as it is. */
static struct count_status as_lower_bound(struct count_status status, const char *reason)
{
    return reason ? status_weaker(status, status_new(STATUS_PARTIAL, reason)) : status;
}

static value_t rounded(value_t value)
{
    return value >= 0 && value < INT64_MAX ? (value_t)(uint64_t)(value + 0.5L) : value;
}

static struct row row_of(struct arena *scratch, const struct perf_count *count)
{
    struct row row = {.event = count->event,
                      .scope = count->scope,
                      .status = status_of(count),
                      .unit = count->unit,
                      .cpus = count->cpus,
                      .value = count->value,
                      .running_ns = count->running_ns};
    /* perf 6.1 names an unmerged uncore box after the event. */
    const char *box = strstr(row.event, " [");
    if (box && strchr(box, '\0')[-1] == ']') {
        scope_set_text(&row.scope, SCOPE_BOX, arena_slice(scratch, box + 2, strlen(box) - 3));
        row.event = arena_slice(scratch, row.event, (size_t)(box - row.event));
    }
    const bool is_in_msec = text_equal_nocase(row.unit, "msec");
    row.is_cpu_time = is_named(row.event, "software/", "task-clock") ||
                      is_named(row.event, "software/", "cpu-clock");
    row.is_cpu_time &= is_in_msec || !*row.unit || text_equal_nocase(row.unit, "ns");
    row.domain = row.is_cpu_time ? DOMAIN_ALL : domain_of(row.event);
    if (is_in_msec)
        row.value = rounded(row.value * NS_PER_MS);
    if (row.is_cpu_time || is_in_msec)
        row.unit = "ns";
    if (describe_tool_clock(&row) && row.status.code == STATUS_COUNTED)
        row.running_ns = 0; /* perf has no true times for them */
    if (is_elapsed_time(row.event)) {
        row.scope.keys &= 1U << SCOPE_CGROUP;
        row.cpus = 0;
        row.status = row.value > 0 ? row.status : status_weaker(row.status, no_time);
    }

    /* perf gives only the percentage, which may be rounded down to 0. */
    const value_t share = MIN(MAX(count->running_percent, 0.01L), 100) / 100;
    row.enabled_ns = (uint64_t)MIN(row.running_ns / share, INT64_MAX);
    row.raw =
        share < 1 && value_is_whole(row.value) ? rounded(row.value * share) : row.value * share;
    return row;
}

static uint64_t hash_of_row(const struct row *row, const struct scope *scope)
{
    uint64_t hash = hash_of(row->event, strlen(row->event));
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(scope, key) && scope_columns[key].is_text)
            hash = hash_more(hash, scope->values[key].text, strlen(scope->values[key].text));
        else if (scope_has(scope, key))
            hash = hash_more(hash, &scope->values[key].number, sizeof(int64_t));
    return hash;
}

/* Returns the link to the first copy of the event in that scope. The link is NULL for none. */
static struct perf_series **find(const struct perf_rows *rows, const struct row *row,
                                 const struct scope *scope)
{
    struct perf_series **link = &rows->buckets[hash_of_row(row, scope) % BUCKETS];
    while (*link && (strcmp((*link)->row.event, row->event) != 0 ||
                     scope_compare(&(*link)->row.scope, scope) != 0))
        link = &(*link)->next_in_bucket;
    return link;
}

/* Events keep the order of their first lines. An entry under a scope of its own notes that. */
static size_t order_of_event(struct perf_rows *rows, const struct row *row, size_t copy)
{
    struct scope key = {0};
    scope_set_number(&key, SCOPE_RANK, (int64_t)copy);
    struct perf_series **link = find(rows, row, &key);
    if (!*link && (*link = NEW(rows->arena, struct perf_series, 1)))
        **link = (struct perf_series){.row = {.event = row->event, .scope = key},
                                      .event_order = rows->series.count};
    return *link ? (*link)->event_order : 0;
}

static void add_series(struct perf_rows *rows, const struct row *row, size_t copy,
                       struct perf_series **link)
{
    struct perf_series *series = NEW(rows->arena, struct perf_series, 1);
    if (!series)
        return;
    *series = (struct perf_series){.row = *row, .copy = copy};
    series->row.event = arena_copy(rows->arena, row->event);
    series->row.unit = *row->unit ? arena_copy(rows->arena, row->unit) : "";
    series->row.scope = scope_copy(rows->arena, row->scope);
    *link = series;
    series->event_order = order_of_event(rows, &series->row, copy);
    APPEND_IN_PLACE(rows->arena, rows->series, series);
    rows->is_sorted = false;
}

bool perf_rows_add(struct perf_rows *rows, struct arena *scratch, const struct perf_count *count)
{
    const struct row row = row_of(scratch, count);
    struct perf_series **link = find(rows, &row, &row.scope);
    struct perf_series *first = *link;
    const bool is_copy = first && first->seen_in == rows->period;
    if (is_copy && count->scope.keys != row.scope.keys && is_elapsed_time(row.event))
        return false;
    if (is_copy)
        link = &first->last_copy->next_copy;
    const bool is_new = !*link;
    if (is_new)
        add_series(rows, &row, is_copy ? first->last_copy->copy + 1 : 0, link);
    struct perf_series *series = *link;
    if (!series)
        return false;
    (is_copy ? first : series)->last_copy = series;
    series->seen_in = rows->period;
    series->is_idle = count->status == STATUS_NOT_COUNTED && count->running_percent >= 100;
    /* An interval in which a multiplexed event was never seen does not spoil the sum's estimate. */
    if (count->partial_reason && !series->partial_reason && row.status.code != STATUS_PARTIAL)
        series->partial_reason = arena_copy(rows->arena, count->partial_reason);
    series->row.status = as_lower_bound(row.status, count->partial_reason ? series->partial_reason
                                                                          : rows->partial_reason);
    series->row.value = row.value;
    series->row.raw = row.raw;
    series->row.enabled_ns = row.enabled_ns;
    series->row.running_ns = row.running_ns;
    if (is_new && count->has_noise && count->noise_percent > 0) {
        series->row.standard_error = (double)count->noise_percent;
        series->row.note = arena_printf(
            rows->arena, "perf stat -r gave a standard error of %.2Lf%%", count->noise_percent);
    }
    rows->has_noise |= count->has_noise;
    rows->has_threads |= scope_has(&row.scope, SCOPE_TID);
    return is_new;
}

static int by_event_and_scope(const void *first, const void *second)
{
    const struct perf_series *a = *(struct perf_series *const *)first;
    const struct perf_series *b = *(struct perf_series *const *)second;
    const int order = ORDER(a->event_order, b->event_order);
    return order ? order : scope_compare(&a->row.scope, &b->row.scope);
}

static row_list new_rows(struct perf_rows *rows, struct arena *arena)
{
    if (!rows->is_sorted)
        SORT(rows->series, by_event_and_scope);
    rows->is_sorted = true;
    struct row *items = NEW(arena, struct row, rows->series.count);
    return (row_list){items, 0, items ? rows->series.count : 0};
}

static struct row with_count(struct row row, struct count_value count)
{
    row.status = count.status;
    row_take_count(&row, count);
    return row;
}

/* With --per-thread -a, perf writes no line for a count of 0. */
static struct row row_of_interval(struct perf_rows *rows, struct perf_series *series)
{
    if (series->seen_in == rows->period)
        return series->row;
    series->is_idle = false;
    if (scope_has(&series->row.scope, SCOPE_TID))
        return with_count(series->row, (struct count_value){0});
    rows->lacks_lines = true;
    return with_count(series->row, (struct count_value){.status = no_line});
}

row_list perf_rows_end_interval(struct perf_rows *rows, struct arena *arena)
{
    row_list list = new_rows(rows, arena);
    for (; list.count < list.capacity; list.count++) {
        struct perf_series *series = rows->series.items[list.count];
        const struct row row = list.items[list.count] = row_of_interval(rows, series);
        if (!status_has_value(row.status.code)) {
            /* An event that counts at other times was not enabled because its task did not run. */
            series->has_gap |= !series->is_idle;
            continue;
        }
        const struct count_status status =
            row.status.code == STATUS_PARTIAL ? multiplexed : row.status;
        series->sum =
            count_values_add(series->sum, (struct count_value){row.value, row.raw, row.enabled_ns,
                                                               row.running_ns, status});
        series->has_sum = true;
    }
    rows->period++;
    return list;
}

static struct row row_of_sum(const struct perf_series *series)
{
    struct count_value sum = series->sum;
    if (!series->has_sum)
        return series->row;
    if (sum.status.code == STATUS_SCALED && sum.value == 0)
        sum.status = never_seen;
    if (series->has_gap)
        sum.status = some_intervals;
    return with_count(series->row, sum);
}

row_list perf_rows_total(struct perf_rows *rows)
{
    row_list list = new_rows(rows, rows->arena);
    for (; list.count < list.capacity; list.count++) {
        const struct perf_series *series = rows->series.items[list.count];
        struct row *row = &list.items[list.count];
        *row = series->seen_in == rows->period ? series->row : row_of_sum(series);
        row->status = as_lower_bound(row->status, series->partial_reason ? series->partial_reason
                                                                         : rows->partial_reason);
    }
    return list;
}

void perf_rows_rewind(struct perf_rows *rows)
{
    EACH (series, rows->series) {
        (*series)->sum = (struct count_value){0};
        (*series)->has_sum = (*series)->has_gap = false;
    }
    rows->period++;
}

uint64_t perf_rows_elapsed(const row_list *rows)
{
    uint64_t shortest_ns = 0;
    EACH (row, *rows) {
        const bool is_counted = row->status.code == STATUS_COUNTED;
        if (is_counted && is_elapsed_time(row->event) && row->value >= 1)
            return (uint64_t)MIN(row->value, INT64_MAX);
        /* One CPU's counter is enabled all the time. A row that adds up boxes has more. */
        if (is_counted && row->scope.keys == 1U << SCOPE_CPU && row->enabled_ns > 0 &&
            (!shortest_ns || row->enabled_ns < shortest_ns))
            shortest_ns = row->enabled_ns;
    }
    return shortest_ns;
}
