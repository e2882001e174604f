#include "format/parts/sparkline.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"
#include "print/number.h"

enum { POINTS = 32 };

struct point {
    amount total;
    uint64_t elapsed_ns; /* 0 where nothing was measured */
};

struct sparkline {
    const char *event, *unit;
    struct point points[POINTS];
};

static void halve(struct sparklines *sparklines)
{
    EACH (line, sparklines->events) {
        struct point *points = line->points;
        for (size_t i = 0; i < POINTS / 2; i++)
            points[i] = (struct point){points[2 * i].total + points[2 * i + 1].total,
                                       points[2 * i].elapsed_ns + points[2 * i + 1].elapsed_ns};
        memset(points + POINTS / 2, 0, sizeof *points * POINTS / 2);
    }
    sparklines->halvings++;
}

void sparklines_add(struct sparklines *sparklines, struct arena *arena, uint64_t period_ns,
                    const struct interval *interval)
{
    /* The stub of an interval that ends a run would show as a spike. */
    if (interval->elapsed_ns && interval->elapsed_ns < period_ns / 4)
        return;
    if (sparklines->intervals >> sparklines->halvings == POINTS)
        halve(sparklines);
    const size_t point = (size_t)(sparklines->intervals++ >> sparklines->halvings);
    const row_list *rows = &interval->counts;
    for (size_t next = 0, index = 0; next < rows->count && !rows->items[next].is_metric; index++) {
        const row_list event = rows_next_event(rows, &next);
        if (index == sparklines->events.count &&
            !APPEND(arena, sparklines->events,
                    (struct sparkline){.event = arena_copy(arena, event.items->event),
                                       .unit = arena_copy(arena, event.items->unit)}))
            return;
        struct point *to = &sparklines->events.items[index].points[point];
        amount total = 0;
        bool has_value = true;
        EACH (row, event) {
            has_value &= status_has_value(row->verdict.status);
            total += row->value;
        }
        if (has_value)
            *to = (struct point){to->total + total, to->elapsed_ns + interval->elapsed_ns};
    }
}

static amount height(const struct point *point, uint64_t period_ns)
{
    return point->elapsed_ns ? MAX(point->total, 0) * period_ns / point->elapsed_ns : -1;
}

static void write_line(const struct page *page, const struct sparkline *line, size_t points,
                       uint64_t period_ns)
{
    static const char blocks[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    amount peak = -1;
    for (size_t i = 0; i < points; i++)
        peak = MAX(peak, height(&line->points[i], period_ns));
    if (peak < 0)
        return;
    page_printf(page, "  ");
    for (size_t i = 0; i < points; i++) {
        const amount value = height(&line->points[i], period_ns);
        page_printf(page, "%s",
                    value < 0 ? " " : blocks[value > 0 ? (size_t)(value / peak * 7 + 0.5L) : 0]);
    }
    const bool is_time = strcmp(line->unit, "ns") == 0;
    peak /= is_time ? NS_PER_MS : 1;
    const char *prefix = *line->unit ? "" : number_prefix(&peak);
    page_printf(page, "  %s, peak %s%s%s%s\n", escape(page->arena, line->event, ESCAPE_CONTROLS),
                number_brief(page->arena, peak), *prefix || *line->unit ? " " : "", prefix,
                is_time ? "msec" : escape(page->arena, line->unit, ESCAPE_CONTROLS));
}

void sparklines_write(const struct page *page, const struct sparklines *sparklines,
                      uint64_t period_ns)
{
    if (sparklines->intervals < 2)
        return;
    page_printf(page, "\n");
    EACH (line, sparklines->events)
        write_line(page, line, (size_t)((sparklines->intervals - 1) >> sparklines->halvings) + 1,
                   period_ns);
}
