#include "format/saved/rows.h"

#include <string.h>

struct scope saved_scope(struct fields *fields, json_t *object)
{
    struct scope scope = {0};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        enum scope_key key = 0;
        while (key < SCOPE_KEYS && strcmp(scope_columns[key].name, name) != 0)
            key++;
        /* Ignoring an unknown key would make rows with different scopes look the same. */
        if (key == SCOPE_KEYS)
            fields_refuse_newer(fields, "scope", name);
        else if (scope_columns[key].is_text)
            scope_set_text(&scope, key, field_text(fields, object, name, REQUIRED));
        else
            scope_set_number(&scope, key,
                             (int64_t)field_whole(fields, object, name, REQUIRED, INT64_MAX));
    }
    return scope;
}

struct scope saved_rank(struct fields *fields, const json_t *object, const char *key)
{
    const struct scope scope = saved_scope(fields, field_object(fields, object, key, REQUIRED));
    if (!scope_has(&scope, SCOPE_HOST))
        fields_refuse(fields, key, "does not name a host");
    return scope;
}

static const struct over_ranks *read_over_ranks(struct fields *fields, const json_t *row)
{
    const json_t *object = field_object(fields, row, "over_ranks", OPTIONAL);
    struct over_ranks *over = object ? NEW(fields->arena, struct over_ranks, 1) : NULL;
    if (!over)
        return NULL;
    over->n = field_whole(fields, object, "n", REQUIRED, SIZE_MAX);
    over->min = field_value(fields, object, "min", REQUIRED);
    over->mean = field_value(fields, object, "mean", REQUIRED);
    over->max = field_value(fields, object, "max", REQUIRED);
    over->sum = over->mean * over->n;
    over->min_at = saved_rank(fields, object, "min_at");
    over->max_at = saved_rank(fields, object, "max_at");
    return over;
}

static struct count_status read_status(struct fields *fields, const json_t *object)
{
    const char *name = field_text(fields, object, "status", REQUIRED);
    enum status status = STATUS_COUNTED;
    while (status < STATUS_UNSUPPORTED && strcmp(status_name(status), name) != 0)
        status++;
    if (strcmp(status_name(status), name) != 0)
        fields_refuse_newer(fields, "status", name);
    return status_new(
        status, status == STATUS_COUNTED ? NULL : field_text(fields, object, "reason", REQUIRED));
}

static unsigned read_domain(struct fields *fields, const json_t *object)
{
    const json_t *names = field_array(fields, object, "domain", REQUIRED);
    unsigned domain = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        unsigned bit = DOMAIN_USER;
        while (name && bit & DOMAIN_ALL && strcmp(domain_text(bit), name) != 0)
            bit <<= 1;
        if (!name || !(bit & DOMAIN_ALL))
            fields_refuse(fields, "domain", "holds something other than a privilege level");
        domain |= bit & DOMAIN_ALL;
    }
    return domain;
}

static const struct stats *read_stats(struct fields *fields, const json_t *row, value_t mean)
{
    const json_t *object = field_object(fields, row, "stats", OPTIONAL);
    struct stats *stats = object ? NEW(fields->arena, struct stats, 1) : NULL;
    if (!stats)
        return NULL;
    const size_t n = field_whole(fields, object, "n", REQUIRED, SIZE_MAX);
    const json_t *interval = field_array(fields, object, "ci95", n > 1 ? REQUIRED : OPTIONAL);
    const json_t *low = json_array_get(interval, 0);
    const json_t *high = json_array_get(interval, 1);
    *stats = (struct stats){.n = n,
                            .mean = mean,
                            .min = field_value(fields, object, "min", REQUIRED),
                            .max = field_value(fields, object, "max", REQUIRED),
                            .median = field_value(fields, object, "median", REQUIRED),
                            .stddev = n > 1 ? field_value(fields, object, "stddev", REQUIRED) : 0,
                            .low = n > 1 ? json_number_value(low) : mean,
                            .high = n > 1 ? json_number_value(high) : mean};
    if (!n || stats->stddev < 0 || (n > 1 && !(json_is_number(low) && json_is_number(high))))
        fields_refuse(fields, "stats", "are not valid statistics");
    return stats;
}

static const struct calls *read_calls(struct fields *fields, const json_t *row)
{
    struct calls *calls =
        json_object_get(row, "calls") ? NEW(fields->arena, struct calls, 1) : NULL;
    if (!calls)
        return NULL;
    calls->finished = field_value(fields, row, "calls", REQUIRED);
    calls->open = field_value(fields, row, "open_calls", OPTIONAL);
    const json_t *each = field_object(fields, row, "per_call", OPTIONAL);
    if (!each)
        return calls;
    const double count = (double)field_whole(fields, each, "n", REQUIRED, UINT64_MAX);
    const double deviation = (double)field_value(fields, each, "stddev", OPTIONAL);
    calls->each = (struct running_stats){count, (double)field_value(fields, each, "mean", REQUIRED),
                                         deviation * deviation * (count - 1),
                                         (double)field_value(fields, each, "min", REQUIRED),
                                         (double)field_value(fields, each, "max", REQUIRED)};
    return calls;
}

static uint32_t read_uint32(struct fields *fields, const json_t *object, const char *key)
{
    return (uint32_t)field_whole(fields, object, key, OPTIONAL, UINT32_MAX);
}

static struct row read_row(struct fields *fields, const json_t *object, bool is_metric)
{
    struct row row = {.event = field_text(fields, object, is_metric ? "name" : "event", REQUIRED),
                      .is_metric = is_metric};
    row.scope = saved_scope(fields, field_object(fields, object, "scope", REQUIRED));
    row.ancestry = (struct ancestry){
        read_uint32(fields, object, "serial"), read_uint32(fields, object, "parent"),
        read_uint32(fields, object, "ppid"), read_uint32(fields, object, "processes")};
    row.domain = read_domain(fields, object);
    row.status = read_status(fields, object);
    row.unit = field_text(fields, object, "unit", REQUIRED);
    row.note = field_text(fields, object, "note", OPTIONAL);
    row.stands_in_for = field_text(fields, object, "stands_in_for", OPTIONAL);
    row.formula = field_text(fields, object, "formula", OPTIONAL);
    row.subtracts = field_flag(fields, object, "subtracts");
    row.is_ratio = field_flag(fields, object, "ratio");
    row.is_averaged = field_flag(fields, object, "averaged");
    row.is_level = field_flag(fields, object, "level");
    row.is_cpu_time = field_flag(fields, object, "cpu_time");
    row.is_socket_wide = field_flag(fields, object, "socket_wide");
    row.is_part_of_socket = field_flag(fields, object, "part_of_socket");
    row.filter = field_text(fields, object, "filter", OPTIONAL);
    row.is_narrowed = field_flag(fields, object, "narrowed");
    row.calls = read_calls(fields, object);
    row.cpus = read_uint32(fields, object, "cpus");
    row.enabled_ns = field_whole(fields, object, "enabled_ns", OPTIONAL, UINT64_MAX);
    row.running_ns = field_whole(fields, object, "running_ns", OPTIONAL, UINT64_MAX);
    if (status_has_value(row.status.code)) {
        row.value = field_value(fields, object, "value", REQUIRED);
        row.raw = field_value(fields, object, "raw", REQUIRED);
        row.over_ranks = read_over_ranks(fields, object);
        row.stats = read_stats(fields, object, row.value);
    }
    if (row.ancestry.serial && !scope_has(&row.scope, SCOPE_COMM))
        fields_refuse(fields, "scope", "does not name its task");
    return row;
}

/* Attaches a shadow metric to the row that its "row" field names, which must be below count. */
static void read_shadow(struct fields *fields, const json_t *object, struct row *rows, size_t count)
{
    struct shadow_metric metric = {.name = field_text(fields, object, "name", REQUIRED)};
    saved_scope(fields, field_object(fields, object, "scope", REQUIRED));
    metric.status = read_status(fields, object);
    metric.unit = field_text(fields, object, "unit", REQUIRED);
    metric.value = field_value(fields, object, "value", REQUIRED);
    const size_t index = field_whole(fields, object, "row", REQUIRED, SIZE_MAX);
    if (!status_has_value(metric.status.code))
        fields_refuse(fields, "status", "says that the metric has no value");
    if (index >= count)
        fields_refuse(fields, "row", "is not the index of a count");
    else
        rows[index].shadow = metric;
}

void saved_rows(struct fields *fields, const json_t *object, row_list *rows, bool has_metrics)
{
    const json_t *counts = field_array(fields, object, "counts", REQUIRED);
    const json_t *derived = has_metrics ? field_array(fields, object, "metrics", OPTIONAL) : NULL;
    const size_t count = json_array_size(counts);
    *rows = (row_list){NEW(fields->arena, struct row, count), 0, count};
    for (size_t i = 0; rows->items && !fields->has_failed && i < count; i++)
        rows->items[rows->count++] =
            read_row(fields, field_item(fields, counts, "counts", i), false);
    for (size_t i = 0; !fields->has_failed && i < json_array_size(derived); i++) {
        const json_t *item = field_item(fields, derived, "metrics", i);
        if (json_object_get(item, "row"))
            read_shadow(fields, item, rows->items, rows->items ? count : 0);
        else
            APPEND(fields->arena, *rows, read_row(fields, item, true));
    }
    fields->list = NULL;
}
