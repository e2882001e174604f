#include "result/box_imbalance.h"

#include <string.h>

#include "base/text.h"

static const char metric_prefix[] = "imbalance(";
static const char unused_note[] =
    "a box that counted nothing is taken not to be in use, as for an "
    "empty memory channel, and is left out of the mean and the imbalance";

bool box_may_be_unused(const char *name)
{
    return !text_starts_with_nocase(name, "uncore_cbox") &&
           !text_starts_with_nocase(name, "uncore_cha") && !text_starts_with_nocase(name, "amd_l3");
}

void box_stats_add(struct box_stats *stats, const struct row *row)
{
    if (!stats->boxes++ || row->value > stats->most)
        stats->most = row->value;
    stats->sum += row->value;
    stats->status = status_weaker(stats->status, row->status);
}

value_t box_stats_imbalance(const struct box_stats *stats, struct count_status *status)
{
    static const struct count_status idle = {
        .code = STATUS_NOT_COUNTED,
        .reason = "the boxes counted nothing, so there is no imbalance"};
    *status = stats->status;
    if (stats->sum <= 0) {
        *status = status_weaker(*status, idle);
        return 0;
    }
    /* Rounding may leave the sum of equal fractions a hair too high. */
    const value_t excess = stats->most * (stats->boxes - stats->unused) - stats->sum;
    return excess > stats->sum * 1e-15L ? 100 * excess / stats->sum : 0;
}

bool rows_are_of_boxes(const row_list *rows)
{
    EACH (row, *rows)
        if (!scope_has(&row->scope, SCOPE_BOX))
            return false;
    return true;
}

struct scope box_row_place(const struct row *row)
{
    struct scope place = row->scope;
    place.keys &= ~(1U << SCOPE_BOX);
    return place;
}

static bool is_of_unused_box(const row_list *all, const struct row *row)
{
    if (!scope_has(&row->scope, SCOPE_BOX) || !status_has_value(row->status.code) ||
        row->value != 0 || !box_may_be_unused(row->scope.values[SCOPE_BOX].text))
        return false;
    EACH (other, *all)
        if (other->value != 0 && status_has_value(other->status.code) &&
            scope_compare(&other->scope, &row->scope) == 0)
            return false;
    return true;
}

struct box_rows box_rows_next(struct arena *arena, const row_list *rows, size_t *next)
{
    struct box_rows event = {.rows = rows_next_event(rows, next)};
    event.is_unused = NEW(arena, bool, event.rows.count);
    EACH (row, event.rows) {
        if (event.is_unused)
            event.is_unused[row - event.rows.items] = is_of_unused_box(rows, row);
        const struct scope place = box_row_place(row);
        if (!event.places.count ||
            scope_compare(&event.places.items[event.places.count - 1], &place) != 0)
            APPEND(arena, event.places, place);
    }
    return event;
}

struct box_stats box_stats_at(const struct box_rows *event, const struct scope *place)
{
    struct box_stats stats = {0};
    EACH (row, event->rows) {
        const struct scope own = box_row_place(row);
        if (place && scope_compare(&own, place) != 0)
            continue;
        box_stats_add(&stats, row);
        stats.unused += event->is_unused && event->is_unused[row - event->rows.items];
    }
    return stats;
}

static struct row metric_at(struct arena *arena, const struct box_rows *event,
                            const struct scope *place)
{
    const struct box_stats stats = box_stats_at(event, place);
    const char *name = arena_printf(arena, "%s%s)", metric_prefix, event->rows.items->event);
    struct row row = {.event = name,
                      .scope = place ? *place : (struct scope){0},
                      .domain = event->rows.items->domain,
                      .unit = "%",
                      .formula = "100 * (busiest box / mean of the boxes - 1)",
                      .is_metric = true};
    row.value = row.raw = box_stats_imbalance(&stats, &row.status);
    if (stats.unused && stats.unused < stats.boxes)
        row.note = unused_note;
    return row;
}

void box_imbalance_add_metrics(struct arena *arena, struct report *report)
{
    row_list metrics = {0};
    for (size_t next = 0; next < report->counts.count;) {
        const struct box_rows event = box_rows_next(arena, &report->counts, &next);
        if (!rows_are_of_boxes(&event.rows) || !event.is_unused)
            continue;
        EACH (place, event.places)
            APPEND(arena, metrics, metric_at(arena, &event, place));
        const struct row overall = metric_at(arena, &event, NULL);
        APPEND(arena, metrics, overall);
        EACH (row, event.rows)
            if (overall.note && event.is_unused[row - event.rows.items])
                row_add_note(arena, row, unused_note);
    }
    EACH (metric, metrics)
        APPEND(arena, report->counts, *metric);
}

bool box_imbalance_is_metric(const struct row *row)
{
    return row->is_metric && strncmp(row->event, metric_prefix, strlen(metric_prefix)) == 0;
}
