#include "metric/metrics.h"

#include "metric/choose.h"
#include "metric/tree.h"

/* Gives the event's rows their kind of core, unless the machine has only one. */
static void set_core_type(const struct resolver *resolver, const char *core_type,
                          struct event *event)
{
    if (core_type && machine_core_types(resolver->machine) > 1)
        event->core_type = core_type;
}

static bool add_metric(struct expansion *expansion, const struct wanted_name *name,
                       struct tree_place place, event_list *metrics)
{
    const struct resolver *resolver = expansion->resolver;
    const size_t first = metrics->count;
    struct event metric;
    if (!derive_event(expansion, name, &metric))
        return resolve_skip_unknown(resolver, &name->spec, metrics, expansion->error);
    metric.tree = place;
    set_core_type(resolver, name->core_type, &metric);
    if (!resolve_add_event(resolver, metric, metrics, expansion->error))
        return false;
    events_tie_to_cgroup(&name->spec, metrics, first);
    return true;
}

static bool is_counted_for_value(const event_list *events, const struct evsel *wanted)
{
    EACH (event, *events) {
        evsel_list evsels = event_counted_evsels(event);
        evsels.count -= event->threshold_operands;
        if (FIND(evsel, evsels, evsels_equal(evsel, wanted)))
            return true;
    }
    return false;
}

/* Keeps a metric's threshold only if all that it needs is counted anyway. */
static void drop_costly_threshold(const event_list *events, const event_list *metrics,
                                  struct event *metric)
{
    const size_t own = metric->operands.count - metric->threshold_operands;
    for (size_t i = own; i < metric->operands.count; i++) {
        const struct evsel *evsel = &metric->operands.items[i];
        if (evsel->is_tool_clock || is_counted_for_value(metrics, evsel) ||
            is_counted_for_value(events, evsel))
            continue;
        metric->operands.count = own;
        metric->threshold_operands = 0;
        metric->threshold = (formula){0};
        metric->threshold_limit = 0;
    }
}

static bool has_row(const event_list *events, const struct evsel *evsel)
{
    return FIND(event, *events,
                !event->formula.count && !event->is_metric && evsels_equal(&event->evsel, evsel)) !=
           NULL;
}

/* A metric's operands get rows too, so that the user can check its value. */
static bool add_operands(const struct resolver *resolver, const struct event *metric,
                         event_list *events, struct error *error)
{
    const evsel_list evsels = event_counted_evsels(metric);
    EACH (evsel, evsels) {
        if (evsel->is_tool_clock || has_row(events, evsel))
            continue;
        struct event operand = event_of(evsel, NO_GROUP);
        operand.evsel.is_tally = false;
        operand.is_operand = metric->tree.is_drawn || metric->is_operand;
        if (evsel->parts.count && evsel->parts.items->on_one_core_type)
            operand.core_type = metric->core_type;
        if (!resolve_add_event(resolver, operand, events, error))
            return false;
    }
    return true;
}

/* Adds the metrics' operands before any metrics that are among the events, and the metrics last. */
static bool merge_metrics(const struct resolver *resolver, const event_list *metrics,
                          event_list *events, struct error *error)
{
    event_list last = {0};
    size_t kept = 0;
    EACH (metric, *metrics) {
        if (resolver->no_thresholds)
            drop_costly_threshold(events, metrics, metric);
        metric->is_metric = !metric->is_operand;
        metric->group = NO_GROUP;
    }
    EACH (event, *events)
        if (event->is_metric)
            APPEND(resolver->machine->arena, last, *event);
        else
            events->items[kept++] = *event;
    events->count = kept;
    EACH (metric, *metrics) {
        if (!add_operands(resolver, metric, events, error) ||
            !resolve_add_event(resolver, *metric, metric->is_metric ? &last : events, error))
            return false;
    }
    EACH (metric, last)
        if (!resolve_add_event(resolver, *metric, events, error))
            return false;
    return arena_ok(resolver->machine->arena, error);
}

bool resolve_metrics(const struct resolver *resolver, const struct spec_list *specs,
                     event_list *events, struct error *error)
{
    struct expansion expansion = expansion_new(resolver, error);
    wanted_list wanted = {0};
    event_list metrics = {0};
    EACH (spec, specs->specs) {
        size_t next = wanted.count;
        if (!metrics_choose(resolver, spec, &wanted)) {
            metrics_explain_unknown(resolver, spec, error);
            if (!resolve_skip_unknown(resolver, spec, &metrics, error))
                return false;
            events_tie_to_cgroup(spec, &metrics, metrics.count - 1);
        }
        for (; next < wanted.count; next++) {
            const struct wanted_name *name = &wanted.items[next];
            if (!add_metric(&expansion, name, tree_place_of(resolver, name), &metrics))
                return false;
        }
    }
    return merge_metrics(resolver, &metrics, events, error);
}

/* The cycles of each tree tell how much its CPU, task or region matters beside the others. */
static bool add_tree_cycles(struct expansion *expansion, struct wanted_name name,
                            event_list *metrics)
{
    name.spec.whole.text = name.spec.head.text = TREE_CYCLES;
    name.imported = NULL;
    if (!add_metric(expansion, &name, (struct tree_place){0}, metrics))
        return false;
    struct event *cycles = &metrics->items[metrics->count - 1];
    cycles->is_operand = true;
    metrics->count -= cycles->evsel.status.code == STATUS_UNSUPPORTED;
    return true;
}

bool resolve_topdown(const struct resolver *resolver, int level, event_list *events,
                     struct error *error)
{
    struct expansion expansion = expansion_new(resolver, error);
    tree_node_list nodes;
    event_list metrics = {0};
    if (!tree_choose(resolver, level, &nodes, error))
        return false;
    EACH (node, nodes) {
        const bool ends_tree = node == &nodes.items[nodes.count - 1] ||
                               !core_types_equal(node[1].name.core_type, node->name.core_type);
        if (!add_metric(&expansion, &node->name, node->place, &metrics) ||
            (ends_tree && !add_tree_cycles(&expansion, node->name, &metrics)))
            return false;
    }
    return merge_metrics(resolver, &metrics, events, error);
}
