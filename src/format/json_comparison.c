/* A comparison as JSON; see docs/schema/comparison.schema.json. */
#include "format/format.h"
#include "format/json.h"
#include "result/scaling.h"

static json_t *speedup_json(const struct speedup *speedup)
{
    json_t *object = json_object();
    json_put(&object, "value", json_from_value(speedup->value));
    json_put(&object, "ci95",
             range_json(speedup->has_interval, speedup->interval.low, speedup->interval.high));
    return object;
}

static void write_scaling(struct json_stream *out, const struct scaling *scaling)
{
    json_stream_open(out, "scaling", '{');
    json_stream_text(out, "parameter", scaling->parameter);
    json_stream_open(out, "points", '[');
    EACH (series, scaling->series) {
        EACH (point, series->points) {
            json_t *object = json_object();
            json_put(&object, "report", json_from_value(point->report));
            json_put(&object, "base", json_from_value(series->points.items->report));
            json_put(&object, "value", json_from_value(point->value));
            if (point->speedup.has_value)
                json_put(&object, "speedup", speedup_json(&point->speedup));
            json_stream_add(out, NULL, object);
        }
    }
    json_stream_close(out, ']');
    json_stream_close(out, '}');
}

static json_t *change_json(struct arena *arena, const struct change *change)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "event", change_subject(change)->event);
    json_put(&object, "scope", scope_json(arena, &change_subject(change)->scope));
    json_put(&object, "report", json_from_value(change->report));
    json_put(&object, "percent",
             change->has_percent ? json_from_value(change->percent) : json_null());
    json_put(&object, "ci95",
             range_json(change->has_interval, change->interval.low, change->interval.high));
    if (!change->obstacle)
        json_put(&object, "difference", json_from_value(change_difference(change)));
    json_put_text(arena, &object, "presence", presence_name(change->presence));
    json_put_text(arena, &object, "verdict", direction_name(change->direction));
    json_put_text(arena, &object, "reason", change->obstacle);
    if (change->speedup.has_value)
        json_put(&object, "speedup", speedup_json(&change->speedup));
    return object;
}

void comparison_write_json(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    struct json_stream out = {.writer = writer};
    json_stream_open(&out, NULL, '{');
    json_write_format(&out, "ctrstat-comparison", COMPARISON_VERSION);
    json_stream_open(&out, "changes", '[');
    EACH (change, comparison->changes)
        json_stream_add(&out, NULL, change_json(arena, change));
    json_stream_close(&out, ']');
    const struct scaling scaling = scaling_of(arena, comparison);
    if (scaling.series.count)
        write_scaling(&out, &scaling);
    if (comparison->limit_results.count) {
        json_stream_open(&out, "limits", '[');
        EACH (result, comparison->limit_results) {
            json_t *object = json_object();
            json_put_text(arena, &object, "limit", result->limit);
            json_put_text(arena, &object, "outcome", outcome_name(result->outcome));
            json_put_text(arena, &object, "reason", result->why);
            json_stream_add(&out, NULL, object);
        }
        json_stream_close(&out, ']');
    }
    json_stream_add(&out, "warnings", json_texts(arena, &comparison->warnings));
    json_stream_open(&out, "reports", '[');
    EACH (report, comparison->reports)
        json_write_report(&out, report);
    json_stream_close(&out, ']');
    json_stream_close(&out, '}');
    writer_printf(writer, "\n");
}
