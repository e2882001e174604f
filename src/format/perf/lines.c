#include "format/perf/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "print/number.h"

/* A line's place is perf's first column: a task, or anything from a NUMA node down to a CPU. */
enum { PLACE_KEYS = ((1U << (SCOPE_CPU + 1)) - (1U << SCOPE_NODE)) | SCOPE_TASK_KEYS };

enum { MOST_DECIMALS = 18 };

static const char not_counted[] = "<not counted>";

/* Gives a shadow metric the label that perf has for it. */
static void add_shadow(struct perf_line *line, const struct shadow_metric *shadow)
{
    static const struct {
        char name[20], label[28];
        bool is_percent;
        char unit[20]; /* if not empty, the label is only for the definition with this unit */
    } labels[] = {
        {"cpus_utilized", "CPUs utilized", false, ""},
        {"ipc", "insn per cycle", false, ""},
        {"frontend_stall_rate", "frontend cycles idle", true, ""},
        {"backend_stall_rate", "backend cycles idle", true, ""},
        {"branch_miss_rate", "of all branches", true, ""},
        {"cache_miss_rate", "of all cache refs", true, ""},
        {"l1d_load_miss_rate", "of all L1-dcache accesses", true, ""},
        {"l1i_load_miss_rate", "of all L1-icache accesses", true, ""},
        {"llc_load_miss_rate", "of all LL-cache accesses", true, ""},
        {"dtlb_load_miss_rate", "of all L1 TLB misses", true, "% of L1 TLB misses"},
        {"itlb_load_miss_rate", "of all L1 TLB misses", true, "% of L1 TLB misses"},
        {"dtlb_load_miss_rate", "of all dTLB cache accesses", true, ""},
        {"itlb_load_miss_rate", "of all iTLB cache accesses", true, ""},
    };
    line->metric = (double)shadow->value;
    line->has_metric = true;
    line->metric_unit = shadow->unit;
    for (size_t i = 0; i < LENGTH(labels); i++)
        if (strcmp(shadow->name, labels[i].name) == 0 &&
            (!*labels[i].unit || strcmp(shadow->unit, labels[i].unit) == 0)) {
            line->metric_unit = labels[i].label;
            line->is_percent = labels[i].is_percent;
            return;
        }
}

/* Names an event as perf does: with :u if only user mode was allowed, and with its uncore box. */
static const char *event_text(struct arena *arena, const struct row *row)
{
    const char *text = row->event;
    if (row->is_narrowed && !row->is_metric)
        text = arena_printf(arena, "%s%su", text, strpbrk(text, ":/") ? "" : ":");
    if (scope_has(&row->scope, SCOPE_BOX))
        text = arena_printf(arena, "%s [%s]", text, row->scope.values[SCOPE_BOX].text);
    return text;
}

/*
 * Returns the CPU time that a row was counted in, or 0. That is its time enabled, except in a
 * cgroup, where the kernel can overstate it, so the cgroup's clock row is used. The search for that
 * row starts at *next, where the last search ended.
 */
static value_t cpu_time_of(const row_list *rows, const struct row *row, size_t *next)
{
    if (!scope_has(&row->scope, SCOPE_CGROUP))
        return row->enabled_ns;
    for (size_t tried = 0; tried < rows->count; tried++, *next = (*next + 1) % rows->count) {
        const struct row *clock = &rows->items[*next];
        if (clock->is_cpu_time && scope_compare(&clock->scope, &row->scope) == 0)
            return status_has_value(clock->status.code) ? clock->value : 0;
    }
    return 0;
}

static void add_rate(struct arena *arena, struct perf_line *line, value_t cpu_ns)
{
    const struct row *row = line->row;
    if (line->placeholder || row->is_level || row->is_ratio || row_is_time(row))
        return;
    value_t rate = row->value * NS_PER_SECOND / cpu_ns;
    line->metric_unit = arena_printf(arena, "%s/sec", number_prefix(&rate));
    line->metric = (double)rate;
    line->has_metric = line->is_rate = true;
}

int perf_decimals(value_t value, int usual)
{
    value_t digits = value < 0 ? -value : value;
    int decimals = 0;
    for (; decimals < usual || (digits > 0 && digits < 9.5L && decimals < MOST_DECIMALS);
         decimals++)
        digits *= 10;
    return decimals;
}

const char *perf_metric_text(const struct writer *writer, const struct perf_line *line, int usual)
{
    const bool is_result = line->row->is_metric || writer->style.metric_only;
    return arena_printf(writer->arena, "%.*f",
                        is_result ? perf_decimals(line->metric, usual) : usual, line->metric);
}

static int decimals_of(const struct perf_line *line)
{
    const struct row *row = line->row;
    const bool is_count = !row->is_cpu_time && (!*row->unit || row_is_time(row));
    /* perf gives decimals to any event that sysfs scales, such as to joules, whatever its value. */
    const bool is_scaled = !is_count && !row->is_level && !row->formula;
    const bool is_mean_count = row->stats && is_count;
    if (row->is_user_defined && line->value != 0 && line->value > -1 && line->value < 1)
        return perf_decimals(line->value, 2);
    return is_scaled || (!value_is_whole(line->value) && !is_mean_count) ? 2 : 0;
}

/* A definition is otherwise an event, which --metric-only would leave out. */
static bool is_shown_as_metric(const struct writer *writer, const struct row *row)
{
    return row->is_metric || (row->is_user_defined && writer->style.metric_only);
}

static struct perf_line line_of(const struct writer *writer, const struct report *report,
                                const struct row *row, value_t cpu_ns)
{
    struct arena *arena = writer->arena;
    const enum status status = row->status.code;
    struct perf_line line = {.row = row,
                             .place = row->scope,
                             .event = event_text(arena, row),
                             .cpus = row->cpus,
                             .value = row->is_cpu_time ? row->value / NS_PER_MS : row->value,
                             .unit = row->is_cpu_time ? "msec" : row->unit};
    line.place.keys &= PLACE_KEYS;
    line.decimals = decimals_of(&line);
    if (!status_has_value(status))
        line.placeholder = status == STATUS_NOT_COUNTED ? not_counted : "<not supported>";
    if (scope_has(&row->scope, SCOPE_CGROUP))
        line.cgroup = row->scope.values[SCOPE_CGROUP].text;
    while (line.cgroup && line.cgroup_order < report->cgroups.count &&
           strcmp(report->cgroups.items[line.cgroup_order], line.cgroup) != 0)
        line.cgroup_order++;

    if (is_shown_as_metric(writer, row)) {
        /* Scripts know the nodes of Intel's trees by perf's label, "%  tma_NAME". */
        const bool is_tma = row_is_percent(row) && text_starts_with_nocase(row->event, "tma_");
        const char *unit = is_tma ? "%" : row->unit;
        line.metric_unit = arena_printf(arena, "%s%s%s", unit, *unit ? "  " : "", line.event);
        line.metric = (double)row->value;
        line.has_metric = !line.placeholder;
    } else if (row->shadow.name) {
        add_shadow(&line, &row->shadow);
    } else if (cpu_ns > 0) {
        add_rate(arena, &line, cpu_ns);
    }
    return line;
}

static int by_event(const void *left, const void *right)
{
    const struct perf_line *a = left;
    const struct perf_line *b = right;
    int order = ORDER(a->cgroup_order, b->cgroup_order);
    order = order ? order : ORDER(a->event_order, b->event_order);
    if (!order && a->place.keys & b->place.keys & SCOPE_TASK_KEYS)
        order = ORDER(b->placeholder ? -1 : b->value, a->placeholder ? -1 : a->value);
    return order ? order : ORDER(a->order, b->order);
}

static int by_place(const void *left, const void *right)
{
    const struct perf_line *a = left;
    const struct perf_line *b = right;
    const int order = scope_compare(&a->place, &b->place);
    return order ? order : by_event(a, b);
}

/*
 * A line that has no place, such as duration_time with -A, needs the same columns as the others.
 * Its value goes to the first place. A placeholder is repeated for each place, because parsers
 * match lines by position.
 */
static void place_whole_run_lines(struct arena *arena, struct perf_sheet *sheet)
{
    ARRAY(struct perf_line) unplaced = {0};
    struct perf_sheet placed = *sheet;
    EACH (line, sheet->lines)
        if (!line->place.keys)
            APPEND(arena, unplaced, *line);
    if (!unplaced.count)
        return;
    SORT(sheet->lines, by_place);
    memset(&placed.lines, 0, sizeof placed.lines);
    const struct perf_line *previous = NULL;
    EACH (line, sheet->lines) {
        if (!line->place.keys)
            continue;
        const bool is_new = !previous || scope_compare(&previous->place, &line->place) != 0;
        for (size_t i = 0; is_new && i < unplaced.count; i++) {
            struct perf_line copy = unplaced.items[i];
            copy.place = line->place;
            copy.cpus = copy.placeholder ? line->cpus : !previous;
            copy.order = placed.lines.count;
            if (previous && !copy.placeholder) {
                if (!sheet->counts_cpus)
                    continue;
                copy.placeholder = not_counted;
                copy.has_metric = false;
            }
            APPEND_IN_PLACE(arena, placed.lines, copy);
        }
        APPEND_IN_PLACE(arena, placed.lines, *line);
        previous = line;
    }
    *sheet = placed;
}

/* Whether row begins another event than first. An event typed twice repeats its first scope. */
static bool starts_event(const struct row *row, const struct row *first)
{
    return strcmp(row->event, first->event) != 0 || row->is_metric != first->is_metric ||
           (row->ancestry.serial == first->ancestry.serial &&
            scope_compare(&row->scope, &first->scope) == 0);
}

/* With a row for every task of the machine, perf leaves out the counts of 0 unasked. */
static bool is_hidden_zero(const struct style *style, const struct report *report,
                           const struct row *row)
{
    if (style->metric_only || row->is_metric || row->status.code != STATUS_COUNTED ||
        row->value != 0)
        return false;
    return style->hides_zeros || (report->has_all_cpus && row->scope.keys & SCOPE_TASK_KEYS);
}

struct perf_sheet perf_sheet(const struct writer *writer, const struct report *report,
                             const struct interval *interval)
{
    struct arena *arena = writer->arena;
    const row_list *rows = interval ? &interval->counts : &report->counts;
    struct perf_sheet sheet = {.split = SCOPE_KEYS};
    sheet.time = interval ? number_seconds(arena, interval->time_ns, 9) : NULL;

    bool has_clock = false;
    EACH (row, *rows)
        has_clock |= row->is_cpu_time && !row->stands_in_for;
    uint32_t keys = 0;
    bool is_by_node = false; /* if so, the sockets of uncore events share the nodes' column */
    size_t clock = 0;
    const struct row *first = rows->items;
    EACH (row, *rows) {
        first = starts_event(row, first) ? row : first;
        if (row->stands_in_for || is_hidden_zero(&writer->style, report, row))
            continue;
        struct perf_line line =
            line_of(writer, report, row, has_clock ? cpu_time_of(rows, row, &clock) : 0);
        line.order = (size_t)(row - rows->items);
        line.event_order = (size_t)(first - rows->items);
        APPEND_IN_PLACE(arena, sheet.lines, line);
        keys |= row->scope.keys;
        is_by_node |= line.place.keys == 1U << SCOPE_NODE;
    }
    sheet.has_noise = report->repeats > 1;
    sheet.has_cgroups = keys >> SCOPE_CGROUP & 1;
    if (keys & PLACE_KEYS) {
        sheet.split = is_by_node ? SCOPE_NODE : scope_innermost(keys & PLACE_KEYS);
        sheet.split_name = sheet.split > SCOPE_CPU ? "thread" : scope_columns[sheet.split].name;
        sheet.counts_cpus = sheet.split < SCOPE_CPU;
        place_whole_run_lines(arena, &sheet);
    }
    SORT(sheet.lines, sheet.counts_cpus || writer->style.metric_only ? by_place : by_event);
    return sheet;
}

const char *perf_place(struct arena *arena, const struct perf_line *line)
{
    const struct scope *place = &line->place;
    const enum scope_key task = scope_has(place, SCOPE_TID) ? SCOPE_TID : SCOPE_PID;
    if (scope_has(place, SCOPE_COMM))
        return scope_has(place, task)
                   ? arena_printf(arena, "%s-%lld", place->values[SCOPE_COMM].text,
                                  (long long)place->values[task].number)
                   : place->values[SCOPE_COMM].text;
    const char *text = "";
    for (enum scope_key key = scope_has(place, SCOPE_CPU) ? SCOPE_CPU : SCOPE_NODE;
         key <= SCOPE_CPU; key++)
        if (scope_has(place, key))
            text = arena_printf(arena, "%s%s%s%lld", text, *text ? "-" : "",
                                scope_columns[key].prefix, (long long)place->values[key].number);
    return text;
}

void perf_write_start(const struct writer *writer, const struct report *report)
{
    char date[32];
    if (writer->style.is_dated && !writer->stream->intervals && ctime_r(&report->started, date))
        writer_printf(writer, "# started on %s\n", date);
}

double perf_noise(const struct stats *stats)
{
    return stats && stats->mean > 0
               ? 100 * (double)(stats->stddev / stats->mean) / __builtin_sqrt((double)stats->n)
               : 0;
}

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Finds or adds the --metric-only line of a place and cgroup. The lines are sorted by place. */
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

static void pad_cells(struct arena *arena, struct perf_metric_line *line, size_t count)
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
    bool has_metric_rows = false;
    EACH (line, sheet->lines)
        has_metric_rows |= is_shown_as_metric(writer, line->row);
    EACH (line, sheet->lines) {
        if (has_metric_rows && !is_shown_as_metric(writer, line->row))
            continue;
        struct perf_metric_line *metric_line = line_for(arena, &metrics, line);
        if (!metric_line || !line->metric_unit || line->is_rate)
            continue;
        size_t column = column_named(lasting, columns, line->metric_unit);
        if (column < metric_line->cells.count && metric_line->cells.items[column])
            column = column_named(lasting, columns,
                                  arena_printf(arena, "%s (%s)", line->metric_unit, line->event));
        pad_cells(arena, metric_line, column + 1);
        if (column < metric_line->cells.count && line->has_metric)
            metric_line->cells.items[column] = line;
    }
    EACH (metric_line, metrics.lines)
        pad_cells(arena, metric_line, columns->count);
    metrics.columns = *columns;
    metrics.needs_heading = !writer->stream->intervals || columns->count > known;
    return metrics;
}
