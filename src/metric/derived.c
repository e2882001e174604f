#include "metric/derived.h"

/* Copies a formula out of the graph, and adds the operands that the event does not have yet. */
static bool extract(const struct expansion *self, uint32_t index, index_list *taken,
                    struct event *event, formula *steps)
{
    if (!graph_extract(&self->graph, index, steps))
        return false;
    EACH (step, *steps) {
        if (step->operation != OP_EVENT)
            continue;
        const size_t *own = FIND(operand, *taken, *operand == step->operand);
        if (!own) {
            APPEND(self->arena, event->operands, self->operands.items[step->operand]);
            own = APPEND(self->arena, *taken, step->operand);
        }
        if (self->arena->failed)
            return fail_memory(self->error);
        step->operand = (size_t)(own - taken->items);
    }
    return true;
}

/* Returns the number that a threshold holds the metric itself to, in the metric's unit; or 0. */
static double limit_in(const struct graph *graph, uint32_t threshold, uint32_t value)
{
    const struct step *steps = graph->steps.items;
    const struct step *test = &steps[threshold];
    while (test->operation == OP_AND || test->operation == OP_OR)
        test = &steps[test->inputs[0]];
    if (test->operation != OP_GREATER || steps[test->inputs[1]].operation != OP_NUMBER)
        return 0;
    const value_t limit = steps[test->inputs[1]].number;
    const struct step *scaling = &steps[value];
    if (test->inputs[0] == value)
        return (double)limit;
    if (scaling->operation == OP_MULTIPLY && scaling->inputs[0] == test->inputs[0])
        return (double)(limit * steps[scaling->inputs[1]].number);
    return 0;
}

/* A threshold that cannot be worked out is left off, as it must not cost the metric its value. */
static bool add_threshold(struct expansion *self, const struct wanted_name *wanted, uint32_t value,
                          index_list *taken, struct event *event)
{
    const struct definition definition = self->definition;
    const struct inherited outer = {wanted->imported ? ORIGIN_IMPORTED : ORIGIN_BUILTIN,
                                    .suffix = "", .core_type = definition.core_type,
                                    .instance = wanted->instance};
    const struct source_location source = {definition.name, definition.threshold, 0};
    struct inherited context;
    struct event judged = *event;
    uint32_t index = 0;
    if (!expand_inherit(self, &wanted->spec, &outer, &context) ||
        !expand_formula(self, NULL, source, &context, &index) ||
        !extract(self, index, taken, &judged, &judged.threshold))
        return self->error->code != ERROR_MEMORY;
    judged.threshold_operands = judged.operands.count - event->operands.count;
    judged.threshold_limit = limit_in(&self->graph, index, value);
    /* Uncore counts have other scopes than a core's, so the two would not meet in one row. */
    bool is_usable = status_has_value(self->graph.steps.items[index].status.code);
    for (size_t i = event->operands.count; i < judged.operands.count; i++)
        is_usable &= !evsel_is_uncore(&judged.operands.items[i]);
    if (is_usable)
        *event = judged;
    return true;
}

/* Returns the privilege levels that at least one operand counts. */
static unsigned domain_of(const struct resolver *resolver, const evsel_list *operands)
{
    unsigned domain = 0;
    EACH (evsel, *operands)
        if (!evsel->is_tool_clock && !evsel_is_cpu_time(evsel))
            domain |= evsel->modifiers.domain;
    if (!operands->count)
        domain = resolver->domain;
    return domain ? domain : DOMAIN_ALL;
}

/* Returns the unit of a name, or NULL if it keeps that of the event that it stands for. */
static const char *unit_of(const struct expansion *self, const struct wanted_name *wanted)
{
    const char *name = wanted->spec.head.text;
    struct builtin builtin = {.unit = ""};
    if (wanted->imported)
        return self->definition.unit;
    if (wanted->ignores_user || !resolver_user_definition(self->resolver, name))
        resolver_builtin(self->resolver, name, &builtin);
    if (!*builtin.unit)
        return NULL;
    return self->definition.unit ? self->definition.unit : builtin.unit;
}

static void describe(const struct expansion *self, const struct wanted_name *wanted,
                     struct event *event)
{
    const struct step *result = &event->formula.items[event->formula.count - 1];
    const struct source_location source = self->definition.formula;
    event->definition = source.text ? skip_space(source.text + source.offset) : NULL;
    event->is_user_defined = !wanted->imported && !wanted->ignores_user &&
                             resolver_user_definition(self->resolver, wanted->spec.head.text);
    event->evsel.modifiers.domain = domain_of(self->resolver, &event->operands);
    /* A formula of a single operand is only an alias of that event. */
    const bool is_alias = result->operation == OP_EVENT && !event->operands.items->is_tally &&
                          !(wanted->has_threshold && self->definition.threshold);
    if (is_alias)
        event->evsel = event->operands.items[0];
    if (is_alias || result->operation == OP_UNDEFINED)
        event->formula.count = 0;
    event->evsel.status = result->status;
    const char *unit = unit_of(self, wanted);
    if (unit)
        event->evsel.unit = unit;
    if (self->notes.count)
        event->evsel.note = list_join(self->arena, self->notes, "; ");
}

bool derive_event(struct expansion *self, const struct wanted_name *wanted, struct event *event)
{
    const struct spec *spec = &wanted->spec;
    if (graph_is_crowded(&self->graph))
        *self = expansion_new(self->resolver, self->error);
    self->notes = (string_list){0};
    self->definition = (struct definition){0};
    const struct inherited outer = {wanted->ignores_user ? ORIGIN_BUILTIN : ORIGIN_USER,
                                    .suffix = "", .core_type = wanted->core_type,
                                    .instance = wanted->instance};
    *event = (struct event){
        .name = spec->whole.text, .group = spec->group, .evsel.name = spec->whole.text};
    uint32_t value = 0;
    index_list taken = {0};
    if (!expand_name(self, spec, wanted->imported, &outer, &value) ||
        !extract(self, value, &taken, event, &event->formula))
        return false;
    describe(self, wanted, event);
    if (wanted->has_threshold && self->definition.threshold &&
        status_has_value(event->evsel.status.code) &&
        !add_threshold(self, wanted, value, &taken, event))
        return false;
    return arena_ok(self->arena, self->error);
}
