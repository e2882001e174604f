#include "metric/expand.h"

#include <string.h>

#include "event/domain.h"
#include "event/find.h"
#include "event/generic.h"
#include "event/simulated.h"

/* The formula built so far. Its arrays only grow, so restoring a copy undoes later additions. */
struct expanded_formula {
    formula steps;
    evsel_list operands;
    string_list notes;
    struct count_status status;
    const char *definition;
    const char *unit; /* of that definition, or NULL */
};

struct expansion {
    const struct resolver *resolver;
    struct arena *arena;
    struct error *error;
    struct expanded_formula out;
    int depth;
};

/* What the names in a formula inherit from the name that the formula defines. */
struct inherited {
    struct modifiers modifiers;
    const char *suffix; /* those modifiers as typed */
    bool is_builtin;
};

/* power:cpu_idle is a tracepoint, and not the metric of that name with a mistyped modifier. */
static bool could_be_defined(const struct spec *spec)
{
    const char *part = spec->parts.count ? spec->parts.items[0].text : "";
    return !spec->table.text && !spec->has_terms && !strchr(part, '_') && !text_is_glob(part);
}

/* Returns the user's definition of the name that holds for this CPU, or NULL. */
static const struct definition *user_definition(const struct resolver *resolver, const char *name)
{
    return FIND(definition, resolver->definitions,
                text_equal_nocase(definition->name, name) &&
                    definition_applies(resolver->catalog, definition));
}

static bool is_builtin(const struct resolver *resolver, const char *name, struct builtin *builtin)
{
    return !generic_named(name) && builtin_named(resolver->machine->arena, name, builtin);
}

bool resolver_defines(const struct resolver *resolver, const struct spec *spec)
{
    struct builtin builtin;
    return could_be_defined(spec) && (definitions_have(&resolver->definitions, spec->head.text) ||
                                      is_builtin(resolver, spec->head.text, &builtin));
}

static bool add_step(struct expansion *self, struct step step)
{
    if (self->out.steps.count >= FORMULA_STEP_LIMIT)
        return fail(self->error, ERROR_INVALID,
                    "with the definitions that it uses, a formula has more than %d steps",
                    FORMULA_STEP_LIMIT);
    return APPEND(self->arena, self->out.steps, step) || fail_memory(self->error);
}

/* Gives the formula the status of an operand that has no value, or only a partial one. */
static void add_operand_status(struct expansion *self, const char *name, struct count_status status)
{
    if (name && self->depth > 0 && status.cause != CAUSE_NO_CORE_PMU)
        status.reason = arena_printf(self->arena, "needs %s: %s", name, status.reason);
    self->out.status = status_weaker(self->out.status, status);
}

/* Adds a placeholder for an undefined name, so that each operator still finds its operands. */
static bool add_undefined(struct expansion *self, const char *name, struct count_status status)
{
    add_operand_status(self, name, status);
    return add_step(self, (struct step){.operation = OP_UNDEFINED});
}

static bool add_operand(struct expansion *self, struct evsel evsel, const struct inherited *context)
{
    const struct resolver *resolver = self->resolver;
    const bool takes_modifiers = !evsel.is_tool_clock && !evsel_is_cpu_time(&evsel) &&
                                 !(context->is_builtin && evsel_is_uncore(&evsel));
    if (takes_modifiers && !evsel.modifiers.domain)
        evsel.name = arena_printf(self->arena, "%s%s", evsel.name, context->suffix);
    if (takes_modifiers)
        modifiers_inherit(&evsel.modifiers, &context->modifiers);
    domain_settle(resolver->machine, &evsel, resolver->domain, resolver->system_wide);
    if (evsel.note)
        list_add_once(self->arena, &self->out.notes, evsel.note);
    if (evsel.status.reason)
        add_operand_status(self, evsel.name, evsel.status);

    evsel_list *operands = &self->out.operands;
    size_t index = 0;
    while (index < operands->count &&
           (evsel.status.reason || !evsels_equal(&operands->items[index], &evsel)))
        index++;
    if (index == operands->count)
        APPEND(self->arena, *operands, evsel);
    return add_step(self, (struct step){.operation = OP_EVENT, .operand = index});
}

struct suggestion resolver_suggest(const struct resolver *resolver, const char *typed,
                                   enum builtin_kind first_kind)
{
    struct suggestion suggestion = {.typed = typed};
    EACH (definition, resolver->definitions)
        suggestion_offer(&suggestion, definition->name);
    for (enum builtin_kind kind = first_kind; kind <= BUILTIN_METRIC; kind++) {
        const builtin_list names = builtin_declarations(resolver->machine->arena, kind);
        EACH (builtin, names)
            suggestion_offer(&suggestion, builtin->name);
    }
    return suggestion;
}

bool resolver_find(const struct resolver *resolver, const struct spec *spec, bool suggests,
                   evsel_list *evsels, struct error *error)
{
    const enum match match =
        find_evsels(resolver->catalog, resolver->core_type, spec, evsels, error);
    if (match != MATCH_NONE)
        return match == MATCH_FOUND;
    if (!suggests)
        return fail_unknown(error, spec->whole.location, "unknown event '%s'", spec->whole.text);
    find_explain_unknown(resolver->catalog, spec,
                         resolver_suggest(resolver, spec->head.text, BUILTIN_PRESET), error);
    return false;
}

/* The status of every hardware event if none can be counted at all; otherwise a zeroed one. */
static struct count_status lack_of_counters(struct machine *machine)
{
    if (machine->is_simulated)
        return status_new(STATUS_UNSUPPORTED, not_simulated_reason);
    return machine_has_core_pmu(machine) ? (struct count_status){0} : no_core_pmu;
}

/* A glob stands for the sum of its matches. */
static bool expand_operand(struct expansion *self, const struct spec *spec,
                           const struct inherited *context)
{
    struct evsel absent = {
        .name = spec->whole.text,
        .status = status_new(STATUS_UNSUPPORTED, "neither libpfm4 nor the kernel knows it here")};
    evsel_list evsels;
    if (!resolver_find(self->resolver, spec, !context->is_builtin, &evsels, self->error)) {
        if (!context->is_builtin || self->error->code != ERROR_UNKNOWN)
            return false;
        evsels = (evsel_list){&absent, 1, 1};
    }
    EACH (evsel, evsels) {
        if (context->is_builtin && !spec->has_terms && evsel->status.code == STATUS_UNSUPPORTED &&
            lack_of_counters(self->resolver->machine).reason)
            evsel->status = lack_of_counters(self->resolver->machine);
        if (!add_operand(self, *evsel, context))
            return false;
        if (evsel != evsels.items && !add_step(self, (struct step){.operation = OP_ADD}))
            return false;
    }
    return true;
}

static bool expand_name(struct expansion *self, const struct spec *spec,
                        const struct inherited *outer);

static bool expand_word(struct expansion *self, const struct word *word,
                        const struct inherited *context)
{
    struct spec_list list = {0};
    bool valid =
        spec_parse(self->arena, (struct source_location){.text = word->text}, &list, self->error);
    if (valid && (list.specs.count != 1 || list.groups))
        return fail_at(self->error, word->location,
                       "brackets hold one event, not a list or a group");
    if (valid) {
        const struct spec *spec = list.specs.items;
        /* A user's definition never replaces a name inside a built-in formula. */
        struct resolver visible = *self->resolver;
        if (context->is_builtin)
            visible.definitions.count = 0;
        const bool defined = resolver_defines(&visible, spec);
        valid = defined ? expand_name(self, spec, context) : expand_operand(self, spec, context);
    }
    struct source_location *location = &self->error->location;
    if (!valid && location->text == word->text)
        *location = (struct source_location){word->location.label, word->location.text,
                                             word->location.offset + location->offset};
    return valid;
}

static bool expand_definition(struct expansion *self, const struct definition *definition,
                              const struct inherited *context)
{
    const struct source_location source = definition->formula;
    const char *reason = definition->note ? definition->note : "this CPU cannot count it";
    if (!source.text)
        return add_undefined(self, definition->name, status_new(STATUS_UNSUPPORTED, reason));
    if (self->depth >= FORMULA_NESTING_LIMIT)
        return fail(self->error, ERROR_INVALID, "definitions nest more than %d deep at '%s'",
                    FORMULA_NESTING_LIMIT, definition->name);
    if (self->depth == 0) {
        self->out.definition = skip_space(source.text + source.offset);
        self->out.unit = definition->unit;
    }
    if (definition->note)
        list_add_once(self->arena, &self->out.notes, definition->note);

    formula steps;
    bool valid = definition_parse_formula(self->arena, definition, &steps, self->error);
    self->depth++;
    for (size_t i = 0; valid && i < steps.count; i++)
        valid = steps.items[i].operation == OP_EVENT
                    ? expand_word(self, &steps.items[i].name, context)
                    : add_step(self, steps.items[i]);
    self->depth--;
    return valid;
}

static struct count_status undefined_here(const struct expansion *self, bool by_user)
{
    const struct count_status no_counters = lack_of_counters(self->resolver->machine);
    if (no_counters.reason && !by_user)
        return no_counters;
    const char *cpu = catalog_cpu(self->resolver->catalog)->title;
    const char *detail = by_user ? ", by its file" : "; 'ctrlist --presets' shows what is";
    return status_new(STATUS_UNSUPPORTED,
                      arena_printf(self->arena, "not defined for this CPU, %s%s", cpu, detail));
}

/* Expands the first definition whose events all exist, or else the first that is for this CPU. */
static bool expand_builtin(struct expansion *self, const char *name,
                           const struct inherited *context)
{
    const definition_list definitions = builtin_definitions(self->arena, name);
    const struct expanded_formula start = self->out;
    const struct definition *first = NULL;
    EACH (definition, definitions) {
        if (!definition_applies(self->resolver->catalog, definition))
            continue;
        first = first ? first : definition;
        self->out.status = (struct count_status){0};
        if (!expand_definition(self, definition, context))
            return false;
        if (self->out.status.code != STATUS_UNSUPPORTED) {
            self->out.status = status_weaker(start.status, self->out.status);
            return true;
        }
        self->out = start;
        if (!definition->formula.text)
            break;
    }
    return first ? expand_definition(self, first, context)
                 : add_undefined(self, name, undefined_here(self, false));
}

static bool expand_name(struct expansion *self, const struct spec *spec,
                        const struct inherited *outer)
{
    const char *name = spec->head.text;
    struct inherited context = {.suffix = spec->parts.count ? strchr(spec->whole.text, ':')
                                                            : outer->suffix};
    if (!modifiers_add_parts(&context.modifiers, spec, 0, self->error) ||
        !modifiers_add(&context.modifiers, &spec->group_modifiers, self->error))
        return false;
    modifiers_inherit(&context.modifiers, &outer->modifiers);

    const struct definition *own = outer->is_builtin ? NULL : user_definition(self->resolver, name);
    if (own)
        return expand_definition(self, own, &context);
    if (generic_named(name))
        return expand_operand(self, spec,
                              &(struct inherited){context.modifiers, outer->suffix, false});
    struct builtin builtin;
    context.is_builtin = is_builtin(self->resolver, name, &builtin);
    return context.is_builtin ? expand_builtin(self, builtin.name, &context)
                              : add_undefined(self, name, undefined_here(self, true));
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

bool expand_event(const struct resolver *resolver, const struct spec *spec, struct event *event,
                  struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    struct expansion self = {.resolver = resolver, .arena = arena, .error = error};
    if (!expand_name(&self, spec, &(struct inherited){.suffix = ""}))
        return false;

    const struct expanded_formula *out = &self.out;
    struct builtin builtin = {.unit = ""};
    if (!user_definition(resolver, spec->head.text))
        is_builtin(resolver, spec->head.text, &builtin);
    *event = (struct event){.name = spec->whole.text,
                            .group = spec->group,
                            .evsel = {.name = spec->whole.text,
                                      .modifiers.domain = domain_of(resolver, &out->operands)},
                            .definition = out->definition,
                            .formula = out->steps,
                            .operands = out->operands};
    /* A formula of a single operand is only an alias of that event. */
    if (out->steps.count == 1 && out->steps.items[0].operation != OP_NUMBER) {
        if (out->operands.count)
            event->evsel = out->operands.items[0];
        event->formula.count = 0;
    }
    event->evsel.status = out->status;
    if (*builtin.unit)
        event->evsel.unit = out->unit ? out->unit : builtin.unit;
    if (out->notes.count)
        event->evsel.note = list_join(arena, out->notes, "; ");
    return arena_ok(arena, error);
}

struct cycle_search {
    const struct resolver *resolver;
    struct arena *arena;
    bool *is_acyclic; /* for each definition */
    string_list path;
    struct error *error;
};

/* Lists the operands that may be defined names. Syntax errors are reported elsewhere. */
static string_list names_in(struct arena *arena, const struct definition *definition)
{
    formula steps = {0};
    struct spec_list list = {0};
    struct error ignored;
    definition_parse_formula(arena, definition, &steps, &ignored);
    EACH (step, steps)
        if (step->operation == OP_EVENT)
            spec_parse(arena, (struct source_location){.text = step->name.text}, &list, &ignored);
    string_list names = {0};
    EACH (spec, list.specs)
        if (could_be_defined(spec))
            APPEND(arena, names, spec->head.text);
    return names;
}

bool definition_mentions(const struct definition *definition, const char *name)
{
    SCOPED_ARENA arena = {0};
    const string_list names = names_in(&arena, definition);
    return FIND(used, names, text_equal_nocase(*used, name)) != NULL;
}

static bool visit(struct cycle_search *search, const struct definition *definition)
{
    bool *is_acyclic = &search->is_acyclic[definition - search->resolver->definitions.items];
    string_list *path = &search->path;
    if (*is_acyclic)
        return true;
    size_t start = 0;
    while (start < path->count && path->items[start] != definition->name)
        start++;
    if (start < path->count)
        return fail(search->error, ERROR_INVALID, "%s '%s' is defined through itself: %s -> %s",
                    definition->formula.label, definition->name,
                    text_join(search->arena, path->items + start, path->count - start, " -> "),
                    definition->name);
    if (path->count >= FORMULA_NESTING_LIMIT)
        return fail(search->error, ERROR_INVALID, "%s definitions nest more than %d deep at '%s'",
                    definition->formula.label, FORMULA_NESTING_LIMIT, definition->name);

    if (!APPEND(search->arena, *path, definition->name))
        return fail_memory(search->error);
    const string_list names = names_in(search->arena, definition);
    EACH (name, names) {
        const struct definition *used = user_definition(search->resolver, *name);
        if (used && !visit(search, used))
            return false;
    }
    path->count--;
    *is_acyclic = true;
    return true;
}

bool definitions_check(const struct resolver *resolver, struct error *error)
{
    const definition_list *definitions = &resolver->definitions;
    if (!definitions->count)
        return true;
    SCOPED_ARENA arena = {0};
    struct cycle_search search = {
        resolver, &arena, NEW(&arena, bool, definitions->count), {0}, error};
    if (!search.is_acyclic)
        return fail_memory(error);
    EACH (definition, *definitions)
        if (definition_applies(resolver->catalog, definition) && !visit(&search, definition))
            return false;
    return arena_ok(&arena, error);
}
