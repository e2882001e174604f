#include "result/balance.h"

#include <string.h>

static const char metric_prefix[] = "imbalance(";

void balance_add(struct balance *balance, const struct row *row)
{
    if (!balance->boxes++ || row->value > balance->most)
        balance->most = row->value;
    balance->sum += row->value;
    balance->verdict = verdict_weaker(balance->verdict, row->verdict);
}

amount balance_imbalance(const struct balance *balance, struct verdict *verdict)
{
    static const struct verdict idle = {STATUS_NOT_COUNTED,
                                        "the boxes counted nothing, so there is no imbalance"};
    *verdict = balance->verdict;
    if (balance->sum <= 0) {
        *verdict = verdict_weaker(*verdict, idle);
        return 0;
    }
    /* Rounding may leave the sum of equal fractions a hair too high. */
    const amount excess = balance->most * balance->boxes - balance->sum;
    return excess > balance->sum * 1e-15L ? 100 * excess / balance->sum : 0;
}

bool balance_has_boxes(const row_list *rows)
{
    EACH (row, *rows)
        if (!scope_has(&row->scope, SCOPE_BOX))
            return false;
    return true;
}

struct scope balance_place(const struct row *row)
{
    struct scope place = row->scope;
    place.keys &= ~(1U << SCOPE_BOX);
    return place;
}

struct box_rows balance_next(struct arena *arena, const row_list *rows, size_t *next)
{
    struct box_rows event = {.rows = rows_next_event(rows, next)};
    EACH (row, event.rows) {
        const struct scope place = balance_place(row);
        if (!event.places.count ||
            scope_compare(&event.places.items[event.places.count - 1], &place) != 0)
            APPEND(arena, event.places, place);
    }
    return event;
}

struct balance balance_at(const struct box_rows *event, const struct scope *place)
{
    struct balance balance = {0};
    EACH (row, event->rows) {
        const struct scope own = balance_place(row);
        if (!place || scope_compare(&own, place) == 0)
            balance_add(&balance, row);
    }
    return balance;
}

static struct row metric_at(struct arena *arena, const struct box_rows *event,
                            const struct scope *place)
{
    const struct balance balance = balance_at(event, place);
    struct row row = {.event =
                          arena_printf(arena, "%s%s)", metric_prefix, event->rows.items->event),
                      .scope = place ? *place : (struct scope){0},
                      .domain = event->rows.items->domain,
                      .unit = "%",
                      .formula = "100 * (busiest box / mean of the boxes - 1)",
                      .is_metric = true};
    row.value = row.raw = balance_imbalance(&balance, &row.verdict);
    return row;
}

void balance_add_metrics(struct arena *arena, struct report *report)
{
    const row_list rows = report->counts;
    for (size_t next = 0; next < rows.count;) {
        const struct box_rows event = balance_next(arena, &rows, &next);
        if (!balance_has_boxes(&event.rows))
            continue;
        EACH (place, event.places)
            APPEND(arena, report->counts, metric_at(arena, &event, place));
        APPEND(arena, report->counts, metric_at(arena, &event, NULL));
    }
}

bool balance_is_metric(const struct row *row)
{
    return row->is_metric && strncmp(row->event, metric_prefix, strlen(metric_prefix)) == 0;
}
