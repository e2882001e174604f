/* perf's lines turned on their side, for --metric-only. */
#include <string.h>

#include "format/perf/lines.h"

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* The lines of one place come together. */
static struct perf_metric_line *line_for(struct arena *arena, struct perf_metrics *metrics,
                                         const struct perf_line *line)
{
    for (size_t i = metrics->lines.count; i--;) {
        struct perf_metric_line *known = &metrics->lines.items[i];
        if (scope_compare(&known->first->place, &line->place) != 0)
            break;
        if (same_text(known->first->cgroup, line->cgroup))
            return known;
    }
    return APPEND(arena, metrics->lines, (struct perf_metric_line){.first = line});
}

static size_t column_named(struct arena *lasting, string_list *columns, const char *name)
{
    size_t column = 0;
    while (column < columns->count && !same_text(columns->items[column], name))
        column++;
    if (column == columns->count)
        APPEND(lasting, *columns, arena_copy(lasting, name));
    return column;
}

static void widen(struct arena *arena, struct perf_metric_line *line, size_t count)
{
    while (line->cells.count < count && !arena->failed)
        APPEND(arena, line->cells, NULL);
}

struct perf_metrics perf_metrics(const struct writer *writer, const struct perf_sheet *sheet)
{
    struct arena *arena = writer->arena;
    struct arena *lasting = &writer->stream->arena;
    struct perf_metrics metrics = {0};
    string_list *columns = writer_state(writer, sizeof *columns);
    if (!columns)
        return metrics;
    const size_t known = columns->count;
    bool has_chosen = false;
    EACH (line, sheet->lines)
        has_chosen |= line->row->is_metric;
    EACH (line, sheet->lines) {
        if (has_chosen && !line->row->is_metric)
            continue;
        struct perf_metric_line *across = line_for(arena, &metrics, line);
        if (!across || !line->metric_unit || line->is_rate)
            continue;
        size_t column = column_named(lasting, columns, line->metric_unit);
        if (column < across->cells.count && across->cells.items[column])
            column = column_named(lasting, columns,
                                  arena_printf(arena, "%s (%s)", line->metric_unit, line->event));
        widen(arena, across, column + 1);
        if (column < across->cells.count && line->has_metric)
            across->cells.items[column] = line;
    }
    EACH (across, metrics.lines)
        widen(arena, across, columns->count);
    metrics.columns = *columns;
    metrics.needs_heading = !writer->stream->intervals || columns->count > known;
    return metrics;
}
