/*
 * -j: perf stat's object on each line. Some readers match its text, so the spacing and the decimals
 * are perf's, which jansson can't give; it writes the strings.
 */
#include <inttypes.h>

#include "format/format.h"
#include "format/perf/lines.h"
#include "print/json_util.h"

struct object {
    const struct page *page;
    const char *comma;
};

static const struct page *key(struct object *object, const char *name)
{
    page_printf(object->page, "%s\"%s\" : ", object->comma, name);
    object->comma = ", ";
    return object->page;
}

static void write_text(const struct page *page, const char *text)
{
    json_write_part(page, json_text(page->arena, text), JSON_ENCODE_ANY);
}

static struct object begin(const struct page *page, const struct perf_sheet *sheet,
                           const struct perf_line *line)
{
    struct object object = {page, ""};
    page_printf(page, "{");
    if (sheet->time)
        page_printf(key(&object, "interval"), "%s", sheet->time);
    if (sheet->split == SCOPE_CPU && scope_has(&line->place, SCOPE_CPU))
        page_printf(key(&object, "cpu"), "\"%" PRId64 "\"", line->place.values[SCOPE_CPU].number);
    else if (sheet->split != SCOPE_KEYS)
        write_text(key(&object, sheet->split == SCOPE_CPU ? "core" : perf_split_name(sheet)),
                   perf_place(page->arena, line));
    if (perf_counts_cpus(sheet))
        page_printf(key(&object, "aggregate-number"), "%" PRIu32, line->cpus);
    return object;
}

static void put_count(struct object *object, const struct perf_line *line)
{
    const struct page *page = key(object, "counter-value");
    if (line->placeholder)
        page_printf(page, "\"%s\"", line->placeholder);
    else if (amount_is_whole(line->value))
        page_printf(page, "\"%lld.000000\"", (long long)line->value);
    else
        page_printf(page, "\"%f\"", (double)line->value);
    write_text(key(object, "unit"), line->unit);
    write_text(key(object, "event"), line->event);
}

static void write_line(const struct page *page, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const struct row *row = line->row;
    struct object object = begin(page, sheet, line);
    if (!row->is_metric)
        put_count(&object, line);
    if (sheet->has_cgroups)
        write_text(key(&object, "cgroup"), line->cgroup ? line->cgroup : "");
    if (sheet->has_noise && !row->is_metric)
        page_printf(key(&object, "variance"), "%.2f", perf_noise(row->stats));
    if (!row->is_metric) {
        const unsigned running = row_running(row);
        page_printf(page, ", \"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %u.%02u",
                    line->placeholder ? 0 : row->running_ns, running / 100, running % 100);
    }
    key(&object, "metric-value");
    if (line->has_metric)
        page_printf(page, "%f", line->metric);
    else
        page_printf(page, "%s", line->metric_unit ? "null" : "0.000000");
    write_text(key(&object, "metric-unit"), line->metric_unit ? line->metric_unit : "");
    if (row->verdict.status == STATUS_PARTIAL)
        write_text(key(&object, "partial"), row->verdict.reason);
    page_printf(page, "}\n");
}

static void write_metrics(const struct page *page, const struct perf_sheet *sheet)
{
    const struct perf_metrics metrics = perf_metrics(page, sheet);
    EACH (line, metrics.lines) {
        struct object object = begin(page, sheet, line->first);
        if (line->first->cgroup)
            write_text(key(&object, "cgroup"), line->first->cgroup);
        for (size_t i = 0; i < line->cells.count && i < metrics.columns.count; i++) {
            const struct perf_line *cell = line->cells.items[i];
            page_printf(page, "%s", object.comma);
            object.comma = ", ";
            write_text(page, metrics.columns.items[i]);
            if (cell)
                page_printf(page, " : \"%.3f\"", cell->metric);
            else
                page_printf(page, " : null");
        }
        page_printf(page, "}\n");
    }
}

static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    const struct perf_sheet sheet = perf_sheet(page, report, interval);
    if (page->style.metric_only)
        write_metrics(page, &sheet);
    else
        EACH (line, sheet.lines)
            write_line(page, &sheet, line);
}

static void write_json(const struct page *page, const struct report *report)
{
    if (!page->stream->intervals || page->style.summary)
        write_interval(page, report, NULL);
}

const struct format perf_json_format = {
    .name = "-j", .is_perfs = true, .write = write_json, .write_interval = write_interval};
