#include "result/box_imbalance.h"

#include <string.h>

#include "base/text.h"

static const char metric_prefix[] = "imbalance(";
static const char unused_note[] =
    "a box that counted nothing is taken not to be in use, as for an "
    "empty memory channel, and is left out of the mean and the imbalance";

bool box_may_be_unused(const char *name)
{
    return !starts_with(name, "uncore_cbox") && !starts_with(name, "uncore_cha") &&
           !starts_with(name, "amd_l3");
}

void balance_add(struct balance *balance, const struct row *row)
{
    if (!balance->boxes++ || row->value > balance->most)
        balance->most = row->value;
    balance->sum += row->value;
    balance->verdict = verdict_weaker(balance->verdict, row->verdict);
}

amount balance_mean(const struct balance *balance)
{
    const size_t in_use = balance->boxes - balance->unused;
    return in_use ? balance->sum / in_use : 0;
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
    const amount excess = balance->most * (balance->boxes - balance->unused) - balance->sum;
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

static bool is_of_unused_box(const row_list *all, const struct row *row)
{
    if (!scope_has(&row->scope, SCOPE_BOX) || !status_has_value(row->verdict.status) ||
        row->value != 0 || !box_may_be_unused(row->scope.values[SCOPE_BOX].text))
        return false;
    EACH (other, *all)
        if (other->value != 0 && status_has_value(other->verdict.status) &&
            scope_compare(&other->scope, &row->scope) == 0)
            return false;
    return true;
}

struct box_rows balance_next(struct arena *arena, const row_list *rows, size_t *next)
{
    struct box_rows event = {.rows = rows_next_event(rows, next)};
    event.is_unused = NEW(arena, bool, event.rows.count);
    EACH (row, event.rows) {
        if (event.is_unused)
            event.is_unused[row - event.rows.items] = is_of_unused_box(rows, row);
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
        if (place && scope_compare(&own, place) != 0)
            continue;
        balance_add(&balance, row);
        balance.unused += event->is_unused && event->is_unused[row - event->rows.items];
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
    if (balance.unused && balance.unused < balance.boxes)
        row.note = unused_note;
    return row;
}

void balance_add_metrics(struct arena *arena, struct report *report)
{
    row_list metrics = {0};
    for (size_t next = 0; next < report->counts.count;) {
        const struct box_rows event = balance_next(arena, &report->counts, &next);
        if (!balance_has_boxes(&event.rows) || !event.is_unused)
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

bool balance_is_metric(const struct row *row)
{
    return row->is_metric && strncmp(row->event, metric_prefix, strlen(metric_prefix)) == 0;
}
