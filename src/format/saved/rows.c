#include "format/saved/rows.h"

#include <string.h>

#include "format/saved/calls.h"

static const struct row blank_row;

static struct scope read_scope(struct fields *fields, json_t *object, const struct scope *like)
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
            scope_set_text(&scope, key,
                           field_text_like(fields, object, name, REQUIRED,
                                           scope_has(like, key) ? like->values[key].text : NULL));
        else
            scope_set_number(&scope, key,
                             (int64_t)field_whole(fields, object, name, REQUIRED, INT64_MAX));
    }
    return scope;
}

struct scope saved_scope(struct fields *fields, json_t *object)
{
    return read_scope(fields, object, &blank_row.scope);
}

struct scope saved_rank(struct fields *fields, const json_t *object, const char *key)
{
    const struct scope scope = saved_scope(fields, field_object(fields, object, key, REQUIRED));
    if (!scope_has(&scope, SCOPE_HOST))
        fields_refuse(fields, key, "does not name a host");
    return scope;
}

const struct over_ranks *saved_over_ranks(struct fields *fields, const json_t *row, const char *key)
{
    const json_t *object = field_object(fields, row, key, OPTIONAL);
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

static struct count_status read_status(struct fields *fields, const json_t *object,
                                       struct count_status like)
{
    const char *name = field_text_like(fields, object, "status", REQUIRED, status_name(like.code));
    enum status status = STATUS_COUNTED;
    while (status < STATUS_UNSUPPORTED && strcmp(status_name(status), name) != 0)
        status++;
    if (strcmp(status_name(status), name) != 0)
        fields_refuse_newer(fields, "status", name);
    return status_new(status, status == STATUS_COUNTED ? NULL
                                                       : field_text_like(fields, object, "reason",
                                                                         REQUIRED, like.reason));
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

static const struct sample_interval *read_sampled(struct fields *fields, const json_t *row)
{
    const json_t *ends = field_array(fields, row, "ci95", OPTIONAL);
    struct sample_interval *interval = ends ? NEW(fields->arena, struct sample_interval, 1) : NULL;
    if (!interval)
        return NULL;
    const json_t *low = json_array_get(ends, 0);
    const json_t *high = json_array_get(ends, 1);
    *interval = (struct sample_interval){json_number_value(low), json_number_value(high)};
    if (json_array_size(ends) != 2 || !json_is_number(low) || !json_is_number(high) ||
        interval->low > interval->high)
        fields_refuse(fields, "ci95", "is not a lower and an upper bound");
    return interval;
}

static uint32_t read_uint32(struct fields *fields, const json_t *object, const char *key)
{
    return (uint32_t)field_whole(fields, object, key, OPTIONAL, UINT32_MAX);
}

static struct tree_place read_tree_place(struct fields *fields, const json_t *object,
                                         const struct tree_place *like)
{
    struct tree_place place = {
        .level = (int)field_whole(fields, object, "level", REQUIRED, MOST_TREE_LEVELS)};
    if (!place.level)
        fields_refuse(fields, "level", "is 0");
    place.parent = field_text_like(fields, object, "parent", OPTIONAL, like->parent);
    place.is_drawn = field_flag(fields, object, "topdown");
    place.has_children = field_flag(fields, object, "has_children");
    place.has_importable_children = field_flag(fields, object, "has_importable_children");
    return place;
}

static enum threshold_verdict read_verdict(struct fields *fields, const json_t *object)
{
    if (field_flag(fields, object, "exceeds_threshold"))
        return THRESHOLD_EXCEEDED;
    return json_is_false(json_object_get(object, "exceeds_threshold")) ? THRESHOLD_MET
                                                                       : THRESHOLD_UNKNOWN;
}

/* The row shares each text that is the same as that of like. */
static struct row read_row(struct fields *fields, const json_t *object, bool is_metric,
                           const struct row *like)
{
    struct row row = {.event = field_text_like(fields, object, is_metric ? "name" : "event",
                                               REQUIRED, like->event),
                      .is_metric = is_metric};
    row.scope = read_scope(fields, field_object(fields, object, "scope", REQUIRED), &like->scope);
    /* In a node of a top-down tree, "level" and "parent" tell of that tree. */
    const bool is_node = is_metric && json_is_number(json_object_get(object, "level"));
    if (is_node)
        row.tree = read_tree_place(fields, object, &like->tree);
    else
        row.is_level = field_flag(fields, object, "level");
    row.calls = saved_calls(fields, object);
    row.ancestry =
        (struct ancestry){read_uint32(fields, object, "serial"),
                          read_uint32(fields, object, is_node ? "parent_serial" : "parent"),
                          read_uint32(fields, object, "ppid"),
                          row.calls ? 0 : read_uint32(fields, object, "processes")};
    row.domain = read_domain(fields, object);
    row.status = read_status(fields, object, like->status);
    row.unit = field_text_like(fields, object, "unit", REQUIRED, like->unit);
    row.note = field_text_like(fields, object, "note", OPTIONAL, like->note);
    row.stands_in_for =
        field_text_like(fields, object, "stands_in_for", OPTIONAL, like->stands_in_for);
    row.formula = field_text_like(fields, object, "formula", OPTIONAL, like->formula);
    row.subtracts = field_flag(fields, object, "subtracts");
    row.is_ratio = field_flag(fields, object, "ratio");
    row.is_averaged = field_flag(fields, object, "averaged");
    row.is_peak = field_flag(fields, object, "peak");
    row.is_operand = field_flag(fields, object, "operand");
    row.standard_error = (double)field_value(fields, object, "standard_error_percent", OPTIONAL);
    row.threshold_limit = (double)field_value(fields, object, "threshold", OPTIONAL);
    row.threshold = read_verdict(fields, object);
    row.is_cpu_time = field_flag(fields, object, "cpu_time");
    row.is_socket_wide = field_flag(fields, object, "socket_wide");
    row.is_part_of_socket = field_flag(fields, object, "part_of_socket");
    row.spec = field_text_like(fields, object, "spec", OPTIONAL, like->spec);
    row.operands = field_text_like(fields, object, "operands", OPTIONAL, like->operands);
    row.filter = field_text_like(fields, object, "filter", OPTIONAL, like->filter);
    row.is_narrowed = field_flag(fields, object, "narrowed");
    row.cpus = read_uint32(fields, object, "cpus");
    row.enabled_ns = field_whole(fields, object, "enabled_ns", OPTIONAL, UINT64_MAX);
    row.running_ns = field_whole(fields, object, "running_ns", OPTIONAL, UINT64_MAX);
    if (status_has_value(row.status.code)) {
        row.value = field_value(fields, object, "value", REQUIRED);
        row.raw = field_value(fields, object, "raw", REQUIRED);
        row.over_ranks = saved_over_ranks(fields, object, "over_ranks");
        row.stats = read_stats(fields, object, row.value);
        row.sampled = read_sampled(fields, object);
    }
    if (row.ancestry.serial && !scope_has(&row.scope, SCOPE_COMM) && !row_is_of_function(&row))
        fields_refuse(fields, "scope", "does not name its task");
    return row;
}

/* Whether a row that read_row() made like the other is its copy. Texts are then shared. */
static bool is_copy(const struct row *a, const struct row *b)
{
    const bool has_same_texts = a->event == b->event && a->unit == b->unit && a->note == b->note &&
                                a->stands_in_for == b->stands_in_for && a->filter == b->filter &&
                                a->spec == b->spec && a->formula == b->formula &&
                                a->status.reason == b->status.reason;
    const bool has_same_flags = a->is_ratio == b->is_ratio && a->subtracts == b->subtracts &&
                                a->is_averaged == b->is_averaged && a->is_level == b->is_level &&
                                a->is_peak == b->is_peak && a->is_cpu_time == b->is_cpu_time &&
                                a->is_socket_wide == b->is_socket_wide &&
                                a->is_part_of_socket == b->is_part_of_socket &&
                                a->is_narrowed == b->is_narrowed && a->is_operand == b->is_operand;
    const bool has_same_numbers =
        a->value == b->value && a->raw == b->raw && a->enabled_ns == b->enabled_ns &&
        a->running_ns == b->running_ns && a->status.code == b->status.code &&
        a->domain == b->domain && a->cpus == b->cpus;
    const bool has_same_details = a->over_ranks == b->over_ranks && a->stats == b->stats &&
                                  a->calls == b->calls && a->sampled == b->sampled;
    return has_same_texts && has_same_flags && has_same_numbers && has_same_details &&
           scope_compare(&a->scope, &b->scope) == 0 &&
           memcmp(&a->ancestry, &b->ancestry, sizeof a->ancestry) == 0;
}

static const struct row *last_row(const row_list *rows)
{
    return rows->count ? &rows->items[rows->count - 1] : &blank_row;
}

static void stop_repeating(struct arena *arena, struct saved_rows *rows)
{
    for (size_t i = 0; i < rows->repeated; i++)
        APPEND_IN_PLACE(arena, rows->counts, rows->original->items[i]);
    rows->repeated = 0;
    rows->original = NULL;
}

static void add_count(struct fields *fields, const json_t *object, struct saved_rows *rows)
{
    const bool may_repeat = rows->original && rows->repeated < rows->original->count;
    const struct row *like =
        may_repeat ? &rows->original->items[rows->repeated] : last_row(&rows->counts);
    const struct row row = read_row(fields, object, false, like);
    if (may_repeat && is_copy(&row, like)) {
        rows->repeated++;
        return;
    }
    stop_repeating(fields->arena, rows);
    APPEND_IN_PLACE(fields->arena, rows->counts, row);
}

static void add_shadow(struct fields *fields, const json_t *object, struct saved_rows *rows)
{
    const struct shadow_metric *like = rows->shadows.count
                                           ? &rows->shadows.items[rows->shadows.count - 1].metric
                                           : &blank_row.shadow;
    struct saved_shadow shadow = {.position = fields->index};
    shadow.metric.name = field_text_like(fields, object, "name", REQUIRED, like->name);
    (void)saved_scope(fields, field_object(fields, object, "scope", REQUIRED));
    shadow.metric.status = read_status(fields, object, like->status);
    shadow.metric.unit = field_text_like(fields, object, "unit", REQUIRED, like->unit);
    shadow.metric.value = field_value(fields, object, "value", REQUIRED);
    shadow.row = field_whole(fields, object, "row", REQUIRED, SIZE_MAX);
    if (!status_has_value(shadow.metric.status.code))
        fields_refuse(fields, "status", "says that the metric has no value");
    APPEND_IN_PLACE(fields->arena, rows->shadows, shadow);
}

static void add_metric(struct fields *fields, const json_t *object, struct saved_rows *rows)
{
    if (json_object_get(object, "row")) {
        add_shadow(fields, object, rows);
        return;
    }
    const struct row row = read_row(fields, object, true, last_row(&rows->metrics));
    APPEND_IN_PLACE(fields->arena, rows->metrics, row);
}

void saved_rows_member(struct reader *reader, json_t *members, const char *key,
                       struct saved_rows *rows)
{
    struct items items = {.reader = reader};
    /* ctrstat writes a rank's scope before its time. In another order, a scope may yet come. */
    const bool skips = rows->is_wanted_only_of_rank && json_object_get(members, "elapsed_ns") &&
                       !json_object_get(members, "scope");
    if (skips && (items_enter(&items, members, key, "counts") ||
                  items_enter(&items, members, key, "metrics"))) {
        json_walk_skip(reader->walker);
    } else if (items_enter(&items, members, key, "counts")) {
        while (items_next(&items))
            add_count(&reader->fields, items.value, rows);
    } else if (items_enter(&items, members, key, "metrics")) {
        while (items_next(&items))
            add_metric(&reader->fields, items.value, rows);
    } else {
        json_walk_keep(reader->walker, members, key);
    }
}

json_t *saved_rows_object(struct reader *reader, struct saved_rows *rows)
{
    if (!json_walk_accept(reader->walker, '{'))
        return json_walk_value(reader->walker);
    json_t *members = json_object();
    for (const char *key; (key = json_walk_key(reader->walker, members));)
        saved_rows_member(reader, members, key, rows);
    return members;
}

bool saved_rows_are_repeated(const struct saved_rows *rows)
{
    return rows->repeated && rows->repeated == rows->original->count && !rows->metrics.count &&
           !rows->shadows.count;
}

row_list saved_rows_finish(struct fields *fields, const json_t *members, struct saved_rows *rows)
{
    (void)field_array(fields, members, "counts", REQUIRED);
    (void)field_array(fields, members, "metrics", OPTIONAL);
    stop_repeating(fields->arena, rows);
    EACH (shadow, rows->shadows) {
        if (shadow->row < rows->counts.count) {
            rows->counts.items[shadow->row].shadow = shadow->metric;
        } else if (!fields->arena->failed) {
            fields->list = "metrics";
            fields->index = shadow->position;
            fields_refuse(fields, "row", "is not the index of a count");
        }
    }
    EACH (metric, rows->metrics)
        APPEND_IN_PLACE(fields->arena, rows->counts, *metric);
    fields->list = NULL;
    return rows->counts;
}
