/* A trend as JSON; see docs/schema/trend.schema.json. */
#include "format/format.h"
#include "format/json.h"
#include "format/trend.h"
#include "print/number.h"
#include "result/trend.h"

static json_t *subject_json(struct arena *arena, const struct trend_series *series)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "event", series->subject.event);
    json_put(&object, "scope", scope_json(arena, &series->subject.scope));
    return object;
}

static void write_shifts(struct json_stream *out, const struct trend *trend, const char *key,
                         enum shift_kind kind)
{
    static const char *const caveats[] = {
        [CAVEAT_NONE] = NULL, [CAVEAT_LAST] = "last", [CAVEAT_GRADUAL] = "gradual"};
    struct arena *arena = out->writer->arena;
    json_stream_open(out, key, '[');
    EACH (series, trend->series)
        EACH (shift, (*series)->shifts) {
            if (shift->kind != kind)
                continue;
            value_t percent = 0;
            json_t *object = subject_json(arena, *series);
            json_put(&object, "report", json_integer(shift->report));
            json_put_text(arena, &object, "name", trend->reports.items[shift->report].name);
            json_put(&object, "since", json_integer(shift->since));
            json_put(&object, "percent",
                     shift_percent(shift, &percent) ? json_from_value(percent) : json_null());
            json_put(&object, "before", json_from_value(shift->before));
            json_put(&object, "after", json_from_value(shift->after));
            json_put_text(arena, &object, "caveat", caveats[shift->caveat]);
            json_stream_add(out, NULL, object);
        }
    json_stream_close(out, ']');
}

static void write_break(struct json_stream *out, json_t *object, size_t report, const char *reason)
{
    json_put(&object, "report", json_from_value(report));
    json_put_text(out->writer->arena, &object, "reason", reason);
    json_stream_add(out, NULL, object);
}

static void write_breaks(struct json_stream *out, const struct trend *trend)
{
    json_stream_open(out, "breaks", '[');
    EACH (report, trend->reports)
        if (report->unlike)
            write_break(out, json_object(), (size_t)(report - trend->reports.items),
                        report->unlike);
    EACH (series, trend->series)
        EACH (stretch, (*series)->stretches)
            if (stretch->unlike)
                write_break(out, subject_json(out->writer->arena, *series), stretch->report,
                            stretch->unlike);
    json_stream_close(out, ']');
}

static json_t *value_json(const struct step_point *point)
{
    return json_from_value(point->value);
}

static json_t *doubt_json(const struct step_point *point)
{
    return json_from_value(point->doubt);
}

/* Writes an array with an element for each report, on one line. */
static void write_points(struct json_stream *out, const char *key, size_t reports,
                         const struct trend_series *series,
                         json_t *(*convert)(const struct step_point *))
{
    size_t next = 0;
    json_stream_open(out, key, '[');
    out->is_compact = true;
    for (size_t report = 0; report < reports; report++) {
        const bool has_point =
            next < series->points.count && series->points.items[next].report == report;
        json_stream_add(out, NULL,
                        has_point ? convert(&series->points.items[next++]) : json_null());
    }
    json_stream_close(out, ']');
    out->is_compact = false;
}

static void write_series(struct json_stream *out, size_t reports, const struct trend_series *series)
{
    const struct row *subject = &series->subject;
    json_stream_open(out, NULL, '{');
    json_stream_text(out, "event", subject->event);
    json_stream_add(out, "scope", scope_json(out->writer->arena, &subject->scope));
    json_stream_text(out, "unit", subject->unit);
    if (subject->status.code == STATUS_SIMULATED)
        json_stream_add(out, "simulated", json_true());
    json_stream_text(out, "reason", series->gap_reason);
    write_points(out, "values", reports, series, value_json);
    if (FIND(point, series->points, point->status == STATUS_SCALED))
        write_points(out, "doubts", reports, series, doubt_json);
    json_stream_close(out, '}');
}

static json_t *report_json(struct arena *arena, const struct trend_report *report)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "name", report->name);
    json_put_text(arena, &object, "file", report->path);
    json_put(&object, "labels", labels_json(arena, &report->labels));
    if (report->started)
        json_put_text(arena, &object, "started", number_date(arena, report->started));
    json_put_text(arena, &object, "reason", report->flaw);
    return object;
}

void trend_write_json(const struct writer *writer, const struct trend *trend)
{
    struct json_stream out = {.writer = writer};
    json_stream_open(&out, NULL, '{');
    json_stream_text(&out, "format", "ctrstat-trend");
    json_stream_add(&out, "version", json_integer(TREND_VERSION));
    write_shifts(&out, trend, "changes", SHIFT_STEP);
    write_shifts(&out, trend, "drifts", SHIFT_DRIFT);
    write_shifts(&out, trend, "outliers", SHIFT_OUTLIER);
    write_breaks(&out, trend);
    json_stream_add(&out, "warnings", json_texts(writer->arena, &trend->warnings));
    json_stream_open(&out, "series", '[');
    EACH (series, trend->series)
        write_series(&out, trend->reports.count, *series);
    json_stream_close(&out, ']');
    json_stream_open(&out, "reports", '[');
    EACH (report, trend->reports)
        json_stream_add(&out, NULL, report_json(writer->arena, report));
    json_stream_close(&out, ']');
    json_stream_close(&out, '}');
    writer_printf(writer, "\n");
}
