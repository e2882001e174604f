#include "replay/period.h"

#include <sys/param.h>

#include "replay/core_times.h"

static int compare_places(const struct row *a, const struct row *b)
{
    struct scope scopes[] = {a->scope, b->scope};
    scopes[0].keys &= ~(1U << SCOPE_BOX);
    scopes[1].keys &= ~(1U << SCOPE_BOX);
    /* Two tasks may have had one pid. */
    const int order = scope_compare(&scopes[0], &scopes[1]);
    return order ? order : ORDER(a->ancestry.serial, b->ancestry.serial);
}

static int by_place_and_event(const void *first, const void *second)
{
    const struct recorded_row *a = first;
    const struct recorded_row *b = second;
    int order = compare_places(a->row, b->row);
    order = order ? order : ORDER(a->event, b->event);
    return order ? order : ORDER(a->row, b->row);
}

/* Tasks keep the order of their tree. Other scopes are sorted, as each event's rows are. */
static int by_position(const void *first, const void *second)
{
    const struct row *a = ((const struct place *)first)->first;
    const struct row *b = ((const struct place *)second)->first;
    const bool is_listed[] = {a->scope.keys & SCOPE_PART_KEYS, b->scope.keys & SCOPE_PART_KEYS};
    if (is_listed[0] != is_listed[1])
        return is_listed[0] - is_listed[1];
    return is_listed[0] ? ORDER(a, b) : compare_places(a, b);
}

void period_arrange(struct arena *arena, const row_list *rows, struct period *period)
{
    const struct recording *recording = period->recording;
    const struct recorded_event *event = NULL;
    ARRAY(struct recorded_row) cells = {0};
    EACH (row, *rows) {
        event = row->is_metric ? NULL : recording_event_of(recording, row, event);
        if (event)
            APPEND_IN_PLACE(arena, cells,
                            (struct recorded_row){row, (size_t)(event - recording->events.items)});
    }
    SORT(cells, by_place_and_event);
    struct place *place = NULL;
    EACH (cell, cells) {
        if (!place || compare_places(place->first, cell->row) != 0)
            place = APPEND_IN_PLACE(arena, period->places, (struct place){cell, 0, cell->row});
        if (!place)
            return;
        place->count++;
        place->first = MIN(place->first, cell->row);
    }
    SORT(period->places, by_position);
}

/* Narrows a place to the rows of one event. There are several if it was counted more than once. */
static struct place rows_of(const struct place *place, size_t event)
{
    size_t low = 0;
    for (size_t high = place->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (place->items[middle].event < event)
            low = middle + 1;
        else
            high = middle;
    }
    struct place found = {.items = place->items + low};
    while (low + found.count < place->count && found.items[found.count].event == event)
        found.count++;
    return found;
}

static uint64_t distance_ns(const struct row *row, uint64_t running_ns)
{
    return MAX(row->running_ns, running_ns) - MIN(row->running_ns, running_ns);
}

/* The best copy is a whole count or an estimate whose time is nearest to running_ns. */
static bool is_better_copy(const struct row *row, const struct row *other, uint64_t running_ns)
{
    const enum status status = MAX(row->status.code, STATUS_SCALED);
    const enum status other_status = MAX(other->status.code, STATUS_SCALED);
    if (status != other_status)
        return status < other_status;
    return distance_ns(row, running_ns) < distance_ns(other, running_ns);
}

static const struct recorded_row *choose_copy(const struct place *place,
                                              const struct addend *addend, uint64_t running_ns)
{
    const struct recorded_row *best = NULL;
    EACH (event, addend->events) {
        const struct place copies = rows_of(place, *event);
        EACH (copy, copies)
            if (!best || is_better_copy(copy->row, best->row, running_ns))
                best = copy;
    }
    return best;
}

bool place_has(const struct place *place, const struct operand *operand)
{
    return FIND(addend, operand->addends, choose_copy(place, addend, 0)) != NULL;
}

/* Adds up how far the core events' nearest copies are from that time running. */
static value_t total_distance(const struct place *place, const operand_list *operands,
                              uint64_t running_ns)
{
    value_t total = 0;
    EACH (operand, *operands) {
        const struct evsel *evsel = operand->evsel;
        if (!operand->addends.count || !evsel->parts.count || !encoding_is_core(evsel->parts.items))
            continue;
        const struct recorded_row *copy = choose_copy(place, operand->addends.items, running_ns);
        total += copy ? distance_ns(copy->row, running_ns) : 0;
    }
    return total;
}

/*
 * perf counts an event once in each group that needs it, and a ratio is true only of counts from
 * one group. The file does not show the groups, but the members of one ran for the same time, give
 * or take the moments between their reads. So this finds the time that the operands are nearest to.
 */
static uint64_t common_time(const struct place *place, const operand_list *operands)
{
    uint64_t best_ns = 0;
    value_t least = 0;
    EACH (operand, *operands) {
        const index_list events =
            operand->addends.count ? operand->addends.items->events : (index_list){0};
        EACH (event, events) {
            const struct place copies = rows_of(place, *event);
            if (copies.count == 1 && events.count == 1)
                continue;
            EACH (copy, copies) {
                const uint64_t running_ns = copy->row->running_ns;
                const value_t distance = total_distance(place, operands, running_ns);
                const bool is_better =
                    distance < least || (distance == least && running_ns > best_ns);
                if (running_ns && (!best_ns || is_better)) {
                    best_ns = running_ns;
                    least = distance;
                }
            }
        }
    }
    return best_ns;
}

/* The file has a count in the unit of its own name, which may not be that of the operand's. */
static struct count_value count_of(const struct period *period, const struct recorded_row *cell,
                                   const struct evsel *wanted)
{
    const struct recorded_event *event = &period->recording->events.items[cell->event];
    const struct row *row = cell->row;
    const value_t from = event->evsel.scale > 0 ? event->evsel.scale : 1;
    const value_t to = wanted->scale > 0 ? wanted->scale : 1;
    /* In a saved report, raw is the counter's own number. perf's has been scaled. */
    const value_t raw_from = period->is_from_perf ? from : 1;
    return (struct count_value){row->value * (to / from), row->raw * (to / raw_from),
                                row->enabled_ns, row->running_ns, row->status};
}

/* Whether the evsel is meant for all the work in the place, and only one kind of core has it. */
static bool misses_core_types(const struct period *period, const struct place *place,
                              const struct evsel *evsel)
{
    const struct scope *scope = &place->first->scope;
    if (!evsel->parts.count || !evsel->parts.items->on_one_core_type || evsel->names_core_type ||
        evsel->is_core_type_share)
        return false;
    /* ctrstat has judged its own counts, and a core is of one kind. */
    return period->is_from_perf && !scope_has(scope, SCOPE_CPU) && !scope_has(scope, SCOPE_CORE) &&
           evsel->parts.count < machine_core_types(period->recording->catalog->machine);
}

static struct count_value read_absent(const struct period *period, const struct place *place,
                                      const struct evsel *evsel)
{
    const uint32_t cpu_keys = (1U << SCOPE_BOX) - (1U << SCOPE_NODE);
    if (evsel->is_core_type_share && place->first->scope.keys & cpu_keys)
        return (struct count_value){0}; /* the place's CPUs are all of other kinds */
    const bool is_elapsed = evsel->is_tool_clock && evsel->clock == TOOL_ELAPSED;
    if (is_elapsed && period->elapsed_ns && !scope_has(&place->first->scope, SCOPE_REGION) &&
        !row_is_of_function(place->first))
        return (struct count_value){.value = period->elapsed_ns, .raw = period->elapsed_ns};
    return (struct count_value){
        .status = status_new(STATUS_NOT_COUNTED,
                             is_elapsed ? "needs duration_time, which the file does not have for it"
                                        : "needs events that the file does not split in one way")};
}

static struct count_value read_operand(const struct period *period, const struct place *place,
                                       const struct operand *operand, uint64_t running_ns,
                                       const struct core_times *times)
{
    const struct evsel *evsel = operand->evsel;
    struct count_value sum = {0};
    size_t copies = 0;
    size_t ticking = 0;
    EACH (addend, operand->addends) {
        const struct recorded_row *copy = choose_copy(place, addend, running_ns);
        if (!copy)
            continue;
        const struct count_value count = core_times_rescale(
            times, &period->recording->events.items[copy->event], count_of(period, copy, evsel));
        sum = count_values_add(sum, count);
        copies++;
        ticking += count.value > 0;
    }
    if (!copies || (evsel->is_tool_clock && !status_has_value(sum.status.code)))
        return read_absent(period, place, evsel);
    if (misses_core_types(period, place, evsel) && status_has_value(sum.status.code))
        sum.status = status_weaker(
            sum.status, status_new(STATUS_PARTIAL, "one of its events is only of one kind of core, "
                                                   "so work on the other kind is left out"));
    if (evsel->is_averaged && ticking)
        sum.value /= ticking;
    return sum;
}

void period_read(const struct period *period, const struct place *place,
                 const operand_list *operands, struct count_value *counts)
{
    const uint64_t running_ns = common_time(place, operands);
    const struct core_times times =
        period->is_from_perf ? core_times_of(period->recording, place) : (struct core_times){0};
    EACH (operand, *operands)
        *counts++ = read_operand(period, place, operand, running_ns, &times);
}
