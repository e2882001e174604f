#include "replay/metric.h"

#include <string.h>
#include <sys/param.h>

#include "job/rows.h"
#include "result/threshold.h"

/* Gives instructions for PAPI_TOT_INS, as perf would take only that. */
static const char *familiar_name(struct arena *arena, const struct evsel *evsel)
{
    const char *modifiers = strchrnul(evsel->name, ':');
    return evsel->meaning && text_starts_with_nocase(evsel->name, "PAPI_")
               ? arena_printf(arena, "%s%s", evsel->meaning, modifiers)
               : evsel->name;
}

void replay_metric_add_missing(struct arena *arena, const struct event *event, string_list *names)
{
    EACH (evsel, event->operands)
        if (evsel->status.cause == CAUSE_NOT_RECORDED)
            list_add_once(arena, names, familiar_name(arena, evsel));
}

/* The resolver names only the first event that is missing, and takes it for unsupported. */
static struct count_status status_of_missing(struct arena *arena, const struct event *event)
{
    string_list names = {0};
    replay_metric_add_missing(arena, event, &names);
    const char *reason = names.count ? arena_printf(arena, "the file has no count of %s",
                                                    list_join(arena, names, ", "))
                                     : event->evsel.status.reason;
    return (struct count_status){STATUS_NOT_COUNTED, CAUSE_NOT_RECORDED, reason};
}

/* A file that names its boxes one by one does not show whether it has them all. */
static void judge_boxes(const struct recording *recording, const struct operand *operand,
                        struct row *row)
{
    struct arena *arena = recording->arena;
    const size_t boxes = operand->addends.count;
    const struct recorded_event *first =
        boxes ? &recording->events.items[operand->addends.items->events.items[0]] : NULL;
    if (!first || !first->has_named_box || operand->evsel->parts.count == 1)
        return;
    if (boxes > 1) {
        row_add_note(arena, row,
                     arena_printf(arena, "over the %zu boxes that the file has", boxes));
        return;
    }
    const char *reason = arena_printf(arena, "the file has %s for one box only, %s",
                                      operand->evsel->name, first->box);
    row->status = status_weaker(row->status, status_new(STATUS_PARTIAL, reason));
}

/* The gate judges a count by its filter, its event and its noise, so a metric has its operands'. */
static void inherit_from_operands(const struct recording *recording, struct replay_metric *metric)
{
    struct arena *arena = recording->arena;
    string_list filters = {0};
    string_list names = {0};
    EACH (operand, metric->operands) {
        const char *name = operand->evsel->name;
        EACH (addend, operand->addends) {
            EACH (event, addend->events) {
                const struct row *row = &recording->events.items[*event].row;
                if (row->filter)
                    APPEND(arena, filters, row->filter);
                if (row->spec || row->operands)
                    name = row->spec ? row->spec : row->operands;
                metric->row.standard_error = MAX(metric->row.standard_error, row->standard_error);
            }
        }
        APPEND(arena, names, name);
    }
    metric->row.filter = filters.count ? list_join(arena, filters, "; ") : NULL;
    if (metric->row.is_user_defined && names.count)
        metric->row.operands = list_join(arena, names, " ");
}

struct replay_metric replay_metric_new(const struct recording *recording, const struct event *event)
{
    struct arena *arena = recording->arena;
    struct replay_metric metric = {.event = event, .row = rows_describe_event(event)};
    if (event->evsel.status.cause == CAUSE_NOT_RECORDED)
        metric.row.status = status_of_missing(arena, event);
    if (event->core_type)
        scope_set_text(&metric.row.scope, SCOPE_BOX, event->core_type);
    const evsel_list evsels = event_counted_evsels(event);
    EACH (evsel, evsels) {
        const struct operand operand = {evsel, recording_match(recording, evsel)};
        APPEND(arena, metric.operands, operand);
        judge_boxes(recording, &operand, &metric.row);
        metric.row.is_socket_wide |= evsel_is_uncore(evsel);
    }
    inherit_from_operands(recording, &metric);
    return metric;
}

void replay_metric_mark_used(const struct replay_metric *metric, bool *is_used)
{
    EACH (operand, metric->operands)
        EACH (addend, operand->addends)
            EACH (event, addend->events)
                is_used[*event] = true;
}

bool evsel_is_cpu_specific(const struct evsel *evsel)
{
    const struct encoding *first = evsel->parts.items;
    return first &&
           (encoding_is_uncore(first) || (encoding_is_core(first) && !encoding_is_generic(first)));
}

bool replay_metric_is_cpu_specific(const struct recording *recording,
                                   const struct replay_metric *metric)
{
    EACH (operand, metric->operands)
        EACH (addend, operand->addends)
            if (evsel_is_cpu_specific(operand->evsel) ||
                evsel_is_cpu_specific(&recording->events.items[addend->events.items[0]].evsel))
                return true;
    return false;
}

static struct count_value read_count(size_t operand, const void *counts)
{
    return ((const struct count_value *)counts)[operand];
}

/* A multiplexed event that was never seen is a lower bound, and as an operand it is an estimate. */
static struct count_value read_as_estimate(size_t operand, const void *counts)
{
    struct count_value count = read_count(operand, counts);
    if (count.status.code == STATUS_PARTIAL && count.raw == 0 && count.running_ns &&
        count.running_ns < count.enabled_ns)
        count.status = status_new(STATUS_SCALED, "an estimate: one of its events was multiplexed, "
                                                 "and did not occur while it had a counter");
    return count;
}

static void evaluate(const struct event *event, const struct count_value *counts, struct row *row)
{
    struct count_value count = event->formula.count
                                   ? formula_evaluate(&event->formula, read_as_estimate, counts)
                                   : counts[0];
    /* A value of 0 may be due to such an event, and is then no estimate either. */
    if (event->formula.count && count.value == 0)
        count = formula_evaluate(&event->formula, read_count, counts);
    row_take_count(row, count);
    if (event->threshold.count)
        row->threshold = threshold_judge(&event->threshold, read_count, counts);
}

/* A metric has a row wherever one of its events has. A clock alone does not make a place its own.
 */
static bool belongs_in(const struct replay_metric *metric, const struct place *place)
{
    bool has_events = false;
    EACH (operand, metric->operands) {
        if (!operand->evsel->is_tool_clock && place_has(place, operand))
            return true;
        has_events |= !operand->evsel->is_tool_clock;
    }
    return !has_events && !place->first->scope.keys;
}

static struct row row_in(const struct replay_metric *metric, const struct row *neighbour)
{
    struct row row = metric->row;
    row.scope = neighbour->scope;
    row.scope.keys &= ~(1U << SCOPE_BOX);
    scope_add(&row.scope, &metric->row.scope);
    row.ancestry = neighbour->ancestry;
    row.cpus = metric->row.scope.keys ? 0 : neighbour->cpus;
    return row;
}

/* Works a metric out again in a region, from other counts than those of its rows. */
struct region_replay {
    struct arena *scratch;
    const struct period *period;
    const struct replay_metric *metric;
    const struct place *place;
    struct count_value *counts;
};

static struct optional_value value_of_counts(const struct region_replay *self)
{
    struct row row = self->metric->row;
    evaluate(self->metric->event, self->counts, &row);
    return (struct optional_value){status_has_value(row.status.code), row.value};
}

/* Gives the value over the region's elapsed time, in place of the sum of its threads' times. */
static struct optional_value value_together(const struct region_replay *self, value_t elapsed_ns)
{
    bool is_timed = false;
    period_read(self->period, self->place, &self->metric->operands, self->counts);
    for (size_t i = 0; i < self->metric->operands.count; i++) {
        const struct evsel *evsel = self->metric->operands.items[i].evsel;
        if (evsel->is_tool_clock && evsel->clock == TOOL_ELAPSED) {
            self->counts[i].value = self->counts[i].raw = elapsed_ns;
            is_timed = true;
        }
    }
    return is_timed && self->metric->event->formula.count ? value_of_counts(self)
                                                          : (struct optional_value){0};
}

static struct optional_value value_in_path(const struct region_replay *self, uint32_t order,
                                           bool is_self)
{
    const size_t count = self->place->count;
    struct recorded_row *cells = NEW(self->scratch, struct recorded_row, count);
    struct row *rows = NEW(self->scratch, struct row, count);
    if (!cells || !rows)
        return (struct optional_value){0};
    for (size_t i = 0; i < count; i++) {
        const struct row *whole = self->place->items[i].row;
        const struct call_path *path =
            whole->calls ? FIND(each, whole->calls->paths, each->order == order) : NULL;
        rows[i] = *whole;
        cells[i] = (struct recorded_row){&rows[i], self->place->items[i].event};
        if (path && (is_self ? path->self : path->total).is_known)
            rows[i].value = (is_self ? path->self : path->total).value;
        else
            rows[i].status = status_new(STATUS_NOT_COUNTED, "the file has no count for the path");
    }
    const struct place place = {cells, count, self->place->first};
    period_read(self->period, &place, &self->metric->operands, self->counts);
    return value_of_counts(self);
}

/* A note on all of a region's counts, such as that they are one thread's, holds for its metrics. */
static void add_region_note(struct arena *arena, const struct place *place, struct row *row)
{
    const char *note = NULL;
    EACH (cell, *place)
        if (!row_shares_note(cell->row, &note))
            return;
    if (note)
        row_add_note(arena, row, note);
}

/* The file has no figures for single calls of a new metric. */
static const struct calls *calls_in(struct arena *arena, const struct region_replay *self,
                                    bool has_value)
{
    const struct calls *known = self->place->first->calls;
    struct calls *calls = known ? NEW(arena, struct calls, 1) : NULL;
    if (!calls)
        return NULL;
    *calls = (struct calls){.finished = known->finished,
                            .open = known->open,
                            .is_of_process = known->is_of_process,
                            .threads = known->threads,
                            .others = known->others,
                            .elapsed_ns = known->elapsed_ns};
    if (has_value && known->threads > 1 && !known->is_of_process)
        calls->together = value_together(self, known->elapsed_ns);
    EACH (model, known->paths) {
        struct call_path path = *model;
        path.total =
            has_value ? value_in_path(self, path.order, false) : (struct optional_value){0};
        path.self = has_value ? value_in_path(self, path.order, true) : (struct optional_value){0};
        APPEND(arena, calls->paths, path);
    }
    return calls;
}

void replay_metric_add_rows(struct arena *arena, const struct period *period,
                            const struct replay_metric *metric, row_list *rows)
{
    SCOPED_ARENA scratch = {0};
    struct count_value *counts = NEW(&scratch, struct count_value, metric->operands.count + 1);
    const bool has_value = status_has_value(metric->row.status.code);
    const size_t before = rows->count;
    for (size_t i = 0; counts && i < period->places.count; i++) {
        const struct place *place = &period->places.items[i];
        /* The formats expect each task, region and function to have every row. */
        const bool is_part = place->first->scope.keys & SCOPE_PART_KEYS;
        if (has_value ? !belongs_in(metric, place) : !is_part && place->first->scope.keys)
            continue;
        struct row row = row_in(metric, place->first);
        if (has_value) {
            period_read(period, place, &metric->operands, counts);
            evaluate(metric->event, counts, &row);
        }
        const struct region_replay region = {&scratch, period, metric, place, counts};
        row.calls = calls_in(arena, &region, has_value);
        if (row.calls)
            add_region_note(arena, place, &row);
        APPEND_IN_PLACE(arena, *rows, row);
    }
    struct row absent = metric->row;
    absent.status = status_weaker(
        absent.status, status_new(STATUS_NOT_COUNTED, "the file has none of its counts here"));
    if (rows->count == before)
        APPEND_IN_PLACE(arena, *rows, absent);
    arena->failed |= scratch.failed;
}
