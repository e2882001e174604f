/* The costs as a document. */
#include <math.h>

#include "check/overhead/overhead.h"
#include "print/json_util.h"

static json_t *figure(const struct cost *cost, value_t value)
{
    return cost->stats.n && !isnan(value) ? json_from_value(value) : json_null();
}

static json_t *cost_json(struct arena *arena, const struct event_costs *event, size_t set,
                         const struct cost *cost)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "event", event->name);
    json_put_text(arena, &object, "probe", cost->probe->name);
    json_put_text(arena, &object, "path", path_name(cost->path));
    json_put(&object, "set", json_from_value(set));
    json_put(&object, "domain", json_domain(event->domain));
    json_put_text(arena, &object, "unit", event->unit);
    json_put_text(arena, &object, "status",
                  status_name(cost->stats.n ? STATUS_COUNTED : STATUS_NOT_COUNTED));
    json_put_text(arena, &object, "reason", cost->stats.n ? NULL : LOST_COUNTER);
    json_put(&object, "n", json_from_value(cost->stats.n));
    json_put(&object, "min", figure(cost, cost->stats.min));
    json_put(&object, "median", figure(cost, cost->stats.median));
    json_put(&object, "mean", figure(cost, cost->stats.mean));
    json_put(&object, "max", figure(cost, cost->stats.max));
    json_put(&object, "stddev", figure(cost, cost->stats.n > 1 ? cost->stats.stddev : NAN));
    json_put(&object, "net", figure(cost, cost->net));
    return object;
}

static json_t *batch_json(struct arena *arena, const struct batch *batch)
{
    json_t *events = json_array();
    EACH (event, batch->events)
        json_push(&events, json_text(arena, event->name));
    json_t *reads = json_object();
    for (enum ctr_path path = 0; path < (int)PATHS; path++) {
        const struct read_time *time = &batch->reads[path];
        json_t *read = json_object();
        json_put(&read, "ns", time->obstacle ? json_null() : json_from_value(time->ns));
        json_put_text(arena, &read, "reason", time->obstacle);
        json_put(&reads, path_name(path), read);
    }
    json_t *object = json_object();
    json_put(&object, "events", events);
    json_put(&object, "reads", reads);
    return object;
}

static json_t *skip_json(struct arena *arena, const char *kind, const char *name,
                         const char *reason)
{
    json_t *object = json_object();
    json_put_text(arena, &object, kind, name);
    json_put_text(arena, &object, "reason", reason);
    return object;
}

void overhead_write_json(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    json_t *sets = json_array();
    json_t *costs = json_array();
    json_t *skipped = json_array();
    size_t hidden = 0;
    EACH (batch, overhead->batches) {
        const size_t set = (size_t)(batch - overhead->batches.items);
        json_push(&sets, batch_json(arena, batch));
        EACH (event, batch->events)
            EACH (cost, event->costs) {
                if (cost_is_hidden(overhead, cost))
                    hidden++;
                else
                    json_push(&costs, cost_json(arena, event, set, cost));
            }
    }
    EACH (probe, overhead->probes)
        if (probe->obstacle)
            json_push(&skipped, skip_json(arena, "probe", probe->name, probe->obstacle));
    EACH (event, overhead->skipped_events)
        json_push(&skipped, skip_json(arena, "event", event->name, event->reason));

    json_t *document = json_pack("{sssi}", "format", "ctrcheck-overhead", "version", 1);
    json_put(&document, "trials", json_from_value(overhead->request->trials));
    json_put(&document, "cutoff", json_from_value(overhead->request->cutoff));
    json_put(&document, "cpu", overhead->cpu < 0 ? json_null() : json_integer(overhead->cpu));
    json_put(&document, "regions_counted", json_boolean(overhead->regions_are_counted));
    json_put(&document, "sets", sets);
    json_put(&document, "costs", costs);
    json_put(&document, "hidden", json_from_value(hidden));
    json_put(&document, "skipped", skipped);
    json_put(&document, "warnings", json_texts(arena, &overhead->warnings));
    json_write(writer, document);
}
