#include "format/saved/calls.h"

#include "format/saved/rows.h"

/* This is far deeper than the library nests regions, and bounds the work that a path causes. */
enum { MOST_DEPTH = 1024 };

/* Reads a number of calls, threads or nanoseconds, which has a fraction if it is a mean. */
static value_t read_amount(struct fields *fields, const json_t *object, const char *key,
                           enum presence presence)
{
    const value_t amount = field_value(fields, object, key, presence);
    if (amount >= 0 && amount <= UINT64_MAX)
        return amount;
    fields_refuse(fields, key, "is out of range");
    return 0;
}

static struct optional_value read_optional(struct fields *fields, const json_t *object,
                                           const char *key)
{
    return (struct optional_value){json_is_number(json_object_get(object, key)),
                                   field_value(fields, object, key, OPTIONAL)};
}

static struct running_stats read_per_call(struct fields *fields, const json_t *row)
{
    const json_t *each = field_object(fields, row, "per_call", OPTIONAL);
    if (!each)
        return (struct running_stats){0};
    const double count = (double)field_whole(fields, each, "n", REQUIRED, UINT64_MAX);
    const double deviation = (double)field_value(fields, each, "stddev", OPTIONAL);
    return (struct running_stats){count, (double)field_value(fields, each, "mean", REQUIRED),
                                  deviation * deviation * (count - 1),
                                  (double)field_value(fields, each, "min", REQUIRED),
                                  (double)field_value(fields, each, "max", REQUIRED)};
}

static struct call_path read_path(struct fields *fields, const json_t *object)
{
    struct call_path path = {0};
    if (!json_is_object(object))
        fields_refuse(fields, "paths", "holds something other than an object");
    else if (json_array_size(json_object_get(object, "inside")) > MOST_DEPTH)
        fields_refuse(fields, "inside", "has more regions than can be nested");
    else
        path.inside = field_texts(fields, object, "inside", REQUIRED);
    path.order = (uint32_t)field_whole(fields, object, "order", REQUIRED, UINT32_MAX);
    path.calls = read_amount(fields, object, "calls", REQUIRED);
    path.elapsed_ns = read_amount(fields, object, "elapsed_ns", REQUIRED);
    path.elapsed_over_ranks = saved_over_ranks(fields, object, "elapsed_over_ranks");
    path.total = read_optional(fields, object, "total");
    path.self = read_optional(fields, object, "self");
    return path;
}

const struct calls *saved_calls(struct fields *fields, const json_t *row)
{
    struct calls *calls =
        json_object_get(row, "calls") ? NEW(fields->arena, struct calls, 1) : NULL;
    if (!calls)
        return NULL;
    calls->finished = read_amount(fields, row, "calls", REQUIRED);
    calls->open = read_amount(fields, row, "open_calls", OPTIONAL);
    calls->each = read_per_call(fields, row);
    calls->is_of_process = json_object_get(row, "processes") != NULL;
    if (calls->is_of_process && json_object_get(row, "threads"))
        fields_refuse(fields, "threads", "is given beside processes");
    calls->threads =
        read_amount(fields, row, calls->is_of_process ? "processes" : "threads", OPTIONAL);
    calls->elapsed_ns =
        read_amount(fields, row, "elapsed_ns", calls->threads > 0 ? REQUIRED : OPTIONAL);
    calls->elapsed_over_ranks = saved_over_ranks(fields, row, "elapsed_over_ranks");
    const json_t *others = field_object(fields, row, "other_threads", OPTIONAL);
    if (others)
        calls->others =
            (struct other_threads){read_amount(fields, others, "cpu_ns", REQUIRED),
                                   read_amount(fields, others, "cpu_share", REQUIRED),
                                   read_amount(fields, others, "process_threads", REQUIRED)};
    calls->together = read_optional(fields, row, "all_threads");
    const json_t *paths = field_array(fields, row, "paths", OPTIONAL);
    for (size_t i = 0; i < json_array_size(paths) && !fields->has_failed; i++)
        APPEND(fields->arena, calls->paths, read_path(fields, json_array_get(paths, i)));
    return calls;
}
