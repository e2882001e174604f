#include "metric/operand.h"

#include <string.h>

#include "event/domain.h"
#include "metric/imported.h"
#include "metric/literal.h"

static struct count_status needing(const struct expansion *self, const char *name,
                                   struct count_status status)
{
    if (status.reason && self->depth > 0 && status.cause != CAUSE_NO_CORE_PMU)
        status.reason = arena_printf(self->arena, "needs %s: %s", name, status.reason);
    return status;
}

bool operand_add_undefined(struct expansion *self, const char *name, struct count_status status,
                           uint32_t *index)
{
    return graph_add(&self->graph,
                     (struct step){OP_UNDEFINED, .status = needing(self, name, status)}, index);
}

void operand_locate_error(const struct word *word, struct error *error)
{
    struct source_location *location = &error->location;
    if (location->text == word->text)
        *location = (struct source_location){word->location.label, word->location.text,
                                             word->location.offset + location->offset};
}

bool operand_parse(struct expansion *self, const struct word *word, const struct inherited *context,
                   struct spec *spec)
{
    const char *text = word->text;
    const char *mark = context->origin != ORIGIN_USER ? strchr(text, '?') : NULL;
    if (mark)
        text = arena_printf(self->arena, "%.*s%d%s", (int)(mark - text), text, context->instance,
                            mark + 1);
    struct spec_list list = {0};
    if (!spec_parse(self->arena, (struct source_location){.text = text}, &list, self->error))
        return false;
    if (list.specs.count != 1 || list.groups)
        return fail_at(self->error, word->location,
                       "brackets hold one event, not a list or a group");
    *spec = list.specs.items[0];
    return true;
}

/* Returns the spec as the context's kind of core must spell it: cpu_atom/NAME/ for cpu/NAME/. */
static struct spec spec_on_pmu(struct arena *arena, struct spec spec, const struct pmu *pmu)
{
    if (!spec.has_terms || !glob_matches("cpu?(_core)", spec.head.text) ||
        (strcmp(spec.head.text, CORE_PMU) != 0 && strcmp(pmu->name, CORE_PMU) != 0))
        return spec;
    spec.whole.text = arena_printf(arena, "%s%s", pmu->name, strchr(spec.whole.text, '/'));
    spec.head.text = pmu->name;
    return spec;
}

/* A count that only has a name is of no one kind of core, and is not as perf's formulas read it. */
bool operand_find_recorded(const struct expansion *self, const struct spec *spec,
                           const struct inherited *context, struct evsel *evsel)
{
    const struct recorded_counts *recorded = self->resolver->recorded;
    if (!recorded || context->core_type || context->origin == ORIGIN_IMPORTED ||
        !recorded->find_name(recorded->context, spec->whole.text, evsel))
        return false;
    /* Only a user's own formula may mix the privilege levels at which the file has its counts. */
    if (!spec->parts.count && (context->origin != ORIGIN_USER || context->modifiers.domain))
        evsel->modifiers.domain = 0;
    return true;
}

static bool find_operands(struct expansion *self, const struct spec *spec,
                          const struct inherited *context, bool suggests, evsel_list *evsels)
{
    struct evsel recorded;
    *evsels = (evsel_list){0};
    if (operand_find_recorded(self, spec, context, &recorded))
        return APPEND(self->arena, *evsels, recorded) || fail_memory(self->error);
    const struct pmu *pmu =
        context->core_type ? resolver_core_pmu(self->resolver, context->core_type) : NULL;
    if (!pmu)
        return resolver_find(self->resolver, spec, suggests, evsels, self->error);
    struct resolver on_core_type = *self->resolver;
    if (machine_core_types(on_core_type.machine) > 1)
        on_core_type.core_type = pmu;
    const struct spec respelled = spec_on_pmu(self->arena, *spec, pmu);
    if (!resolver_find(&on_core_type, &respelled, suggests, evsels, self->error))
        return false;
    EACH (evsel, *evsels)
        if (!spec->has_terms &&
            FIND(part, evsel->parts, part->on_one_core_type && part->pmu != pmu))
            evsel->status = status_new(STATUS_UNSUPPORTED, "only another kind of core has it");
    return true;
}

/* An event that a built-in or imported formula lacks is no mistake of the user's. */
static bool find_or_refuse(struct expansion *self, const struct spec *spec,
                           const struct inherited *context, evsel_list *evsels)
{
    const bool is_users = context->origin == ORIGIN_USER;
    if (!find_operands(self, spec, context, is_users, evsels)) {
        const enum error_code code = self->error->code;
        if (is_users || code == ERROR_MEMORY)
            return false;
        const bool is_unknown = code == ERROR_UNKNOWN && !spec->has_terms;
        const char *reason = is_unknown ? "neither this CPU's catalog nor the kernel has that event"
                                        : arena_copy(self->arena, self->error->message);
        *evsels = (evsel_list){0};
        APPEND(self->arena, *evsels,
               (struct evsel){.name = spec->whole.text,
                              .status = status_new(STATUS_UNSUPPORTED, reason)});
    }
    EACH (evsel, *evsels) {
        if (!is_users && !spec->has_terms && evsel->status.code == STATUS_UNSUPPORTED &&
            resolver_lack_of_counters(self->resolver).reason)
            evsel->status = resolver_lack_of_counters(self->resolver);
        if (!is_users && evsel->cpus && !self->resolver->system_wide && !evsel_is_uncore(evsel))
            evsel->status = status_new(STATUS_UNSUPPORTED, "it counts whole CPUs, so use -a or -C");
    }
    return arena_ok(self->arena, self->error);
}

static bool is_same_operand(const struct evsel *a, const struct evsel *b)
{
    return evsels_equal(a, b) && a->is_averaged == b->is_averaged && a->is_tally == b->is_tally &&
           a->is_core_type_share == b->is_core_type_share;
}

static void take_core_role(struct arena *arena, const struct inherited *context,
                           struct evsel *evsel)
{
    switch (context->core_role) {
    case CORE_TYPE_IS_CHOSEN:
        return;
    case CORE_TYPE_IS_ALONE:
        evsel->names_core_type = false;
        return;
    case CORE_TYPE_IS_SHARE:
        evsel->is_core_type_share = true;
        /* Two kinds may have one name, and their rows must differ. */
        if (!strchr(evsel->name, '/'))
            evsel->name = arena_printf(arena, "%s/%s/", context->core_type, evsel->name);
        return;
    }
}

static bool add_evsel(struct expansion *self, struct evsel evsel, const struct inherited *context,
                      uint32_t *index)
{
    const struct resolver *resolver = self->resolver;
    const bool takes_modifiers = !evsel.is_tool_clock && !evsel_is_cpu_time(&evsel) &&
                                 (context->origin == ORIGIN_USER || !evsel_is_uncore(&evsel));
    if (evsel.parts.count && evsel.parts.items->on_one_core_type)
        take_core_role(self->arena, context, &evsel);
    if (takes_modifiers && !evsel.modifiers.domain)
        evsel.name = arena_printf(self->arena, "%s%s", evsel.name, context->suffix);
    if (takes_modifiers)
        modifiers_inherit(&evsel.modifiers, &context->modifiers);
    domain_settle(resolver->machine, &evsel, resolver->domain, resolver->system_wide);
    if (evsel.note)
        list_add_once(self->arena, &self->notes, evsel.note);
    const struct recorded_counts *recorded = resolver->recorded;
    if (recorded && status_has_value(evsel.status.code) &&
        !recorded->has_count(recorded->context, &evsel))
        evsel.status = (struct count_status){STATUS_UNSUPPORTED, CAUSE_NOT_RECORDED,
                                             "the file has no count of it"};

    evsel_list *operands = &self->operands;
    size_t operand = 0;
    while (operand < operands->count &&
           (evsel.status.reason || !is_same_operand(&operands->items[operand], &evsel)))
        operand++;
    if (operand == operands->count && !APPEND(self->arena, *operands, evsel))
        return fail_memory(self->error);
    const struct step step = {OP_EVENT, .operand = operand,
                              .status = needing(self, evsel.name, evsel.status)};
    return graph_add(&self->graph, step, index);
}

/* perf's formulas see times in seconds, and each count as the sum of its counters, with no scale.
 */
static bool add_as_perf_reads(struct expansion *self, struct evsel evsel,
                              const struct inherited *context, uint32_t *index)
{
    evsel.is_averaged = evsel.is_level;
    if (!add_evsel(self, evsel, context, index))
        return false;
    const value_t divisor =
        evsel.is_tool_clock && !evsel_is_max_rss(&evsel) ? NS_PER_SECOND : evsel.scale;
    return divisor <= 0 || graph_apply(&self->graph, OP_DIVIDE, divisor, index);
}

/* perf samples NAME:R only on request. By default it takes the vendor's mean, and so does this. */
static bool add_retirement_latency(struct expansion *self, const struct spec *spec,
                                   const struct inherited *context, uint32_t *index)
{
    const char *name = spec->terms.count ? spec->terms.items[0].key.text : spec->head.text;
    const double latency =
        imported_retirement_latency(self->resolver->catalog, name, context->core_type);
    if (latency <= 0)
        return operand_add_undefined(
            self, spec->whole.text,
            status_new(STATUS_UNSUPPORTED, "a retirement latency must be sampled, and the catalog "
                                           "has no mean to use in its place"),
            index);
    list_add_once(self->arena, &self->notes,
                  "uses the vendor's mean retirement latencies, not this program's");
    return graph_add_number(&self->graph, latency, index);
}

bool operand_add_event(struct expansion *self, const struct spec *spec,
                       const struct inherited *context, uint32_t *index)
{
    if (context->origin == ORIGIN_IMPORTED && FIND(part, spec->parts, strcmp(part->text, "R") == 0))
        return add_retirement_latency(self, spec, context, index);
    evsel_list evsels;
    if (!find_or_refuse(self, spec, context, &evsels))
        return false;
    EACH (evsel, evsels) {
        struct step sum = {OP_ADD, .inputs = {*index}};
        const bool added = context->origin == ORIGIN_IMPORTED
                               ? add_as_perf_reads(self, *evsel, context, index)
                               : add_evsel(self, *evsel, context, index);
        sum.inputs[1] = *index;
        if (!added || (evsel != evsels.items && !graph_add(&self->graph, sum, index)))
            return false;
    }
    return true;
}

static bool add_constant(struct expansion *self, const char *name, struct count_value constant,
                         uint32_t *index)
{
    if (constant.status.reason)
        return operand_add_undefined(self, name, constant.status, index);
    return graph_add_number(&self->graph, constant.value, index);
}

bool operand_add_all_chips(struct expansion *self, const struct word *word,
                           struct inherited context, uint32_t *index)
{
    const int chips = hypervisor_count(self->resolver->machine, "sockets") *
                      hypervisor_count(self->resolver->machine, "chipspersocket");
    for (context.instance = 0; context.instance < chips; context.instance++) {
        struct step sum = {OP_ADD, .inputs = {*index}};
        struct spec spec;
        if (!operand_parse(self, word, &context, &spec) ||
            !operand_add_event(self, &spec, &context, index))
            return false;
        sum.inputs[1] = *index;
        if (context.instance > 0 && !graph_add(&self->graph, sum, index))
            return false;
    }
    return true;
}

static bool add_literal(struct expansion *self, const struct word *name, uint32_t *index)
{
    const struct recorded_counts *recorded = self->resolver->recorded;
    struct count_value literal;
    if (recorded && literal_is_name(name->text))
        literal = recorded->read_literal(recorded->context, text_lower(self->arena, name->text));
    else if (!literal_read(self->resolver, name, &literal, self->error))
        return false;
    return add_constant(self, arena_printf(self->arena, "#%s", name->text), literal, index);
}

static bool add_has_event(struct expansion *self, const struct spec *spec,
                          const struct inherited *context, uint32_t *index)
{
    evsel_list evsels;
    const bool is_found = find_operands(self, spec, context, false, &evsels);
    if (!is_found && self->error->code == ERROR_MEMORY)
        return false;
    const bool is_present =
        is_found && FIND(evsel, evsels, evsel->status.code != STATUS_UNSUPPORTED);
    return graph_add_number(&self->graph, is_present, index);
}

/* Adds source_count(), which is the boxes in a row's sum, or aggr_nr(), which is its counters. */
static bool add_size_of_sum(struct expansion *self, enum query_kind query, const struct spec *spec,
                            const struct inherited *context, uint32_t *index)
{
    evsel_list evsels;
    if (!find_or_refuse(self, spec, context, &evsels))
        return false;
    struct evsel evsel = evsels.items[0];
    if (!status_has_value(evsel.status.code))
        return operand_add_undefined(self, evsel.name, evsel.status, index);
    const bool is_uncore = evsel_is_uncore(&evsel);
    /* Outside perf's formulas a clock is already the mean of its boxes. */
    const bool is_mean = evsel.is_averaged && context->origin != ORIGIN_IMPORTED;
    const struct recorded_counts *recorded = self->resolver->recorded;
    if (query == QUERY_SOURCE_COUNT && is_uncore && !is_mean && !self->resolver->splits_boxes)
        return recorded ? add_constant(self, "source_count()",
                                       recorded->count_sources(recorded->context, &evsel), index)
                        : graph_add_number(&self->graph, evsel.parts.count, index);
    if (query == QUERY_SOURCE_COUNT || is_mean || !evsel.parts.count ||
        (!is_uncore && !self->resolver->system_wide))
        return graph_add_number(&self->graph, 1, index);
    if (recorded)
        return add_constant(self, "aggr_nr()", recorded->read_literal(recorded->context, "aggr_nr"),
                            index);
    evsel.is_tally = true;
    return add_evsel(self, evsel, context, index);
}

bool operand_add_query(struct expansion *self, const struct step *query,
                       const struct inherited *context, uint32_t *index)
{
    struct spec spec;
    switch (query->query) {
    case QUERY_LITERAL:
        return add_literal(self, &query->name, index);
    case QUERY_CPU_MATCHES:
        return graph_add_number(
            &self->graph, catalog_cpu_matches(self->resolver->catalog, query->name.text), index);
    case QUERY_HAS_EVENT:
        return operand_parse(self, &query->name, context, &spec) &&
               add_has_event(self, &spec, context, index);
    case QUERY_SOURCE_COUNT:
    case QUERY_AGGREGATE_COUNT:
        break;
    }
    return operand_parse(self, &query->name, context, &spec) &&
           add_size_of_sum(self, query->query, &spec, context, index);
}
