/*
 * -j: perf stat's JSON, with an object on each line. Some readers match its text, so the spacing
 * and the decimals are perf's. jansson cannot produce those, and only writes the strings.
 */
#include <inttypes.h>
#include <sys/param.h>

#include "format/format.h"
#include "format/perf/lines.h"
#include "print/json_util.h"
#include "result/threshold.h"

struct line_object {
    const struct writer *writer;
    const char *comma; /* goes before the next key; "" at first */
};

/* Writes a key, and returns the writer for the caller to write the value with. */
static const struct writer *put_key(struct line_object *object, const char *name)
{
    writer_printf(object->writer, "%s\"%s\" : ", object->comma, name);
    object->comma = ", ";
    return object->writer;
}

static void write_text(const struct writer *writer, const char *text)
{
    json_write_part(writer, json_text(writer->arena, text), JSON_ENCODE_ANY);
}

static struct line_object begin_object(const struct writer *writer, const struct perf_sheet *sheet,
                                       const struct perf_line *line)
{
    struct line_object object = {writer, ""};
    writer_printf(writer, "{");
    if (sheet->time)
        writer_printf(put_key(&object, "interval"), "%s", sheet->time);
    if (sheet->split == SCOPE_CPU && scope_has(&line->place, SCOPE_CPU))
        writer_printf(put_key(&object, "cpu"), "\"%" PRId64 "\"",
                      line->place.values[SCOPE_CPU].number);
    else if (sheet->split != SCOPE_KEYS)
        write_text(put_key(&object, sheet->split == SCOPE_CPU ? "core" : sheet->split_name),
                   perf_place(writer->arena, line));
    if (sheet->counts_cpus)
        writer_printf(put_key(&object, "aggregate-number"), "%" PRIu32, line->cpus);
    return object;
}

static void write_line(const struct writer *writer, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const struct row *row = line->row;
    struct line_object object = begin_object(writer, sheet, line);
    if (!row->is_metric) {
        put_key(&object, "counter-value");
        if (line->placeholder)
            writer_printf(writer, "\"%s\"", line->placeholder);
        else if (value_is_whole(line->value))
            writer_printf(writer, "\"%lld.000000\"", (long long)line->value);
        else
            writer_printf(writer, "\"%.*f\"", MAX(line->decimals, 6), (double)line->value);
        write_text(put_key(&object, "unit"), line->unit);
        write_text(put_key(&object, "event"), line->event);
    }
    if (sheet->has_cgroups)
        write_text(put_key(&object, "cgroup"), line->cgroup ? line->cgroup : "");
    if (sheet->has_noise && !row->is_metric)
        writer_printf(put_key(&object, "variance"), "%.2f", perf_noise(row->stats));
    if (!row->is_metric) {
        const unsigned running = row_running(row);
        writer_printf(writer, ", \"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %u.%02u",
                      line->placeholder ? 0 : row->running_ns, running / 100, running % 100);
    }
    put_key(&object, "metric-value");
    if (line->has_metric)
        writer_printf(writer, "%s", perf_metric_text(writer, line, 6));
    else
        writer_printf(writer, "%s", line->metric_unit ? "null" : "0.000000");
    write_text(put_key(&object, "metric-unit"), line->metric_unit ? line->metric_unit : "");
    if (row_has_verdict(row))
        write_text(put_key(&object, "metric-threshold"),
                   row_exceeds_threshold(row) ? "bad" : "good");
    if (row->status.code == STATUS_PARTIAL)
        write_text(put_key(&object, "partial"), row->status.reason);
    writer_printf(writer, "}\n");
}

static void write_metrics(const struct writer *writer, const struct perf_sheet *sheet)
{
    const struct perf_metrics metrics = perf_metrics(writer, sheet);
    EACH (line, metrics.lines) {
        struct line_object object = begin_object(writer, sheet, line->first);
        if (line->first->cgroup)
            write_text(put_key(&object, "cgroup"), line->first->cgroup);
        for (size_t i = 0; i < line->cells.count && i < metrics.columns.count; i++) {
            const struct perf_line *cell = line->cells.items[i];
            writer_printf(writer, "%s", object.comma);
            object.comma = ", ";
            write_text(writer, metrics.columns.items[i]);
            if (cell)
                writer_printf(writer, " : \"%s\"", perf_metric_text(writer, cell, 3));
            else
                writer_printf(writer, " : null");
        }
        writer_printf(writer, "}\n");
    }
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    const struct perf_sheet sheet = perf_sheet(writer, report, interval);
    if (writer->style.metric_only)
        write_metrics(writer, &sheet);
    else
        EACH (line, sheet.lines)
            write_line(writer, &sheet, line);
}

static void write_json(const struct writer *writer, const struct report *report)
{
    if (!writer->stream->intervals || writer->style.summary)
        write_interval(writer, report, NULL);
}

const struct format perf_json_format = {
    .name = "-j", .is_perf_format = true, .write = write_json, .write_interval = write_interval};
