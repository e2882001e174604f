#include "format/saved/intervals.h"

#include "format/saved/rows.h"
#include "print/number.h"

/* The arena in the reader's fields is the interval's, so its failure has to be noted here. */
static bool read_interval(struct reader *reader, const struct saved_intervals *intervals,
                          struct interval *interval)
{
    struct fields *fields = &reader->fields;
    struct saved_rows rows = {0};
    json_auto_t *members = saved_rows_object(reader, &rows);
    if (reader->walker->fault)
        return false;
    fields_enter(fields, members, "intervals", intervals->count);
    interval->time_ns = field_whole(fields, members, "time_ns", REQUIRED, UINT64_MAX);
    interval->elapsed_ns = field_whole(fields, members, "elapsed_ns", REQUIRED, UINT64_MAX);
    interval->counts = saved_rows_finish(fields, members, &rows);
    fields_enter(fields, members, "intervals", intervals->count);
    if (!fields_ok(fields))
        fields->has_failed = true;
    if (intervals->count && interval->counts.count != intervals->sum.counts.count)
        fields_refuse(fields, "counts", "has other rows than the first interval");
    fields->list = NULL;
    return !fields->has_failed;
}

static void add_to_sum(struct interval *sum, const struct interval *interval)
{
    sum->time_ns = interval->time_ns;
    sum->elapsed_ns += interval->elapsed_ns;
    for (size_t i = 0; i < sum->counts.count; i++) {
        const struct row *row = &interval->counts.items[i];
        struct row *total = &sum->counts.items[i];
        total->value += row->value;
        total->raw += row->raw;
        total->enabled_ns += row->enabled_ns;
        total->running_ns += row->running_ns;
        if (status_has_value(row->status.code))
            total->status.code = STATUS_PARTIAL;
    }
}

void saved_intervals_give(struct reader *reader, const struct interval_listener *listener,
                          const struct report *heading, const struct interval *interval)
{
    if (listener->take(listener->context, heading, interval))
        return;
    (void)fail(reader->fields.error, ERROR_SYSTEM, "cannot show the intervals of %s",
               reader->walker->path);
    reader->fields.has_failed = true;
}

bool saved_intervals_next(struct reader *reader, struct saved_intervals *intervals,
                          const struct report *heading, const struct interval_listener *listener)
{
    struct json_walker *walker = reader->walker;
    if (!json_walk_next(walker, ']', intervals->count))
        return false;
    SCOPED_ARENA scratch = {0};
    struct arena *lasting = reader->fields.arena;
    struct interval interval;
    reader->fields.arena = intervals->count ? &scratch : lasting;
    const bool is_read = read_interval(reader, intervals, &interval);
    reader->fields.arena = lasting;
    if (walker->fault)
        return false;
    if (is_read && listener)
        saved_intervals_give(reader, listener, heading, &interval);
    if (is_read && intervals->count)
        add_to_sum(&intervals->sum, &interval);
    else if (is_read)
        intervals->sum = interval;
    intervals->count++;
    return true;
}

void saved_intervals_stand_in(struct arena *arena, const struct saved_intervals *intervals,
                              struct report *report)
{
    const char *warning = arena_printf(
        arena,
        "the report is incomplete: it was cut short after %zu interval%s, at %s s, and its totals "
        "cover only that time",
        intervals->count, intervals->count == 1 ? "" : "s",
        number_seconds(arena, intervals->sum.time_ns, 3));
    report->is_incomplete = true;
    report->passes = 1;
    report->counts = intervals->sum.counts;
    EACH (row, report->counts) {
        /* The sum of these is a lower bound of the whole run's count. */
        const bool accumulates = !total_is_mean(row) && !row->is_level && !row->subtracts;
        row->shadow = (struct shadow_metric){0};
        if (status_has_value(row->status.code))
            row->status =
                accumulates
                    ? status_new(STATUS_PARTIAL, warning)
                    : status_new(STATUS_NOT_COUNTED,
                                 "the report is incomplete, and this has no sum over intervals");
    }
    APPEND(arena, report->runs,
           (struct run){.elapsed_ns = intervals->sum.elapsed_ns, .counts = report->counts});
    report_warn(arena, report, warning);
}
