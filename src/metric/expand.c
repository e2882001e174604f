#include "metric/expand.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "metric/builtin.h"
#include "event/domain.h"
#include "event/find.h"
#include "event/generic.h"
#include "event/simulated.h"

/* What has been built so far. Its arrays only grow, so a copy is a point to go back to. */
struct product {
    formula steps;
    term_list operands;
    string_list notes;
    struct verdict verdict;
    const char *definition;
};

struct expansion {
    const struct resolver *resolver;
    struct arena *arena;
    struct error *error;
    struct product product;
    int depth;
};

/* What the names in one formula take from the name that it defines. */
struct context {
    struct modifiers modifiers;
    const char *suffix; /* those modifiers as typed */
    bool is_builtin;
};

/* power:cpu_idle is a tracepoint, and not the metric of that name with a mistyped modifier. */
bool derive_could_know(const struct spec *spec)
{
    const char *part = spec->parts.count ? spec->parts.items[0].text : "";
    return !spec->table.text && !spec->has_settings && !strchr(part, '_') && !text_is_glob(part);
}

static bool is_users(const struct resolver *resolver, const char *name)
{
    EACH (definition, resolver->definitions)
        if (same_word(definition->name, name))
            return true;
    return false;
}

static bool is_builtin(const struct resolver *resolver, const char *name, struct builtin *builtin)
{
    return !generic_named(name) && builtin_named(resolver->machine->arena, name, builtin);
}

bool derive_knows(const struct resolver *resolver, const struct spec *spec)
{
    struct builtin builtin;
    return derive_could_know(spec) &&
           (is_users(resolver, spec->head.text) || is_builtin(resolver, spec->head.text, &builtin));
}

bool definition_holds(const struct resolver *resolver, const struct definition *definition)
{
    EACH (name, definition->cpus) {
        if (same_word(*name, "*"))
            return true;
        if (resolver->machine->is_simulated) {
            if (same_word(*name, SIMULATOR_NAME))
                return true;
            continue;
        }
        const struct cpu *cpu = catalog_cpu(resolver->catalog);
        if (same_word(*name, cpu->vendor) ||
            (cpu->table && fnmatch(*name, cpu->table, FNM_CASEFOLD) == 0))
            return true;
    }
    return definition->cpus.count == 0;
}

static void add_note(struct expansion *self, const char *note)
{
    if (note)
        list_add_once(self->arena, &self->product.notes, note);
}

static bool add_step(struct expansion *self, struct step step)
{
    if (self->product.steps.count >= FORMULA_STEP_LIMIT)
        return fail(self->error, ERROR_INVALID,
                    "with the definitions that it uses, a formula has more than %d steps",
                    FORMULA_STEP_LIMIT);
    return APPEND(self->arena, self->product.steps, step) || fail_memory(self->error);
}

/* Passes on why a name has no value here, or only a part of it. */
static void add_lack(struct expansion *self, const char *name, struct verdict verdict)
{
    if (name && self->depth > 0 && verdict.reason != no_core_pmu_reason)
        verdict.reason = arena_printf(self->arena, "needs %s: %s", name, verdict.reason);
    self->product.verdict = verdict_weaker(self->product.verdict, verdict);
}

/* The step keeps the formula whole, so that each operation still finds its operands. */
static bool add_gap(struct expansion *self, const char *name, struct verdict verdict)
{
    add_lack(self, name, verdict);
    return add_step(self, (struct step){.operation = OP_UNDEFINED});
}

static bool add_operand(struct expansion *self, struct term term, const struct context *context)
{
    const struct resolver *resolver = self->resolver;
    const bool takes_modifiers = !term.is_tool_clock && !term_is_cpu_time(&term) &&
                                 !(context->is_builtin && term_is_uncore(&term));
    if (takes_modifiers && !term.modifiers.domain)
        term.name = arena_printf(self->arena, "%s%s", term.name, context->suffix);
    if (takes_modifiers)
        modifiers_inherit(&term.modifiers, &context->modifiers);
    domain_settle(resolver->machine, &term, resolver->domain, resolver->system_wide);
    add_note(self, term.note);
    if (term.verdict.reason)
        add_lack(self, term.name, term.verdict);

    term_list *operands = &self->product.operands;
    size_t index = 0;
    while (index < operands->count &&
           (term.verdict.reason || !terms_equal(&operands->items[index], &term)))
        index++;
    if (index == operands->count)
        APPEND(self->arena, *operands, term);
    return add_step(self, (struct step){.operation = OP_EVENT, .operand = index});
}

/* Why nothing that the CPU counts can be had, whichever tables there are; else NULL. */
static const char *lack_of_counters(struct machine *machine)
{
    return machine->is_simulated           ? not_simulated_reason
           : machine_has_core_pmu(machine) ? NULL
                                           : no_core_pmu_reason;
}

/* A glob stands for the sum of its matches. */
static bool expand_event(struct expansion *self, const struct spec *spec,
                         const struct context *context)
{
    struct term absent = {
        .name = spec->whole.text,
        .verdict = {STATUS_UNSUPPORTED, "neither libpfm4 nor the kernel knows it here"}};
    term_list terms;
    if (!find_terms(self->resolver, spec, context->is_builtin, &terms, self->error)) {
        if (!context->is_builtin || self->error->code != ERROR_UNKNOWN)
            return false;
        terms = (term_list){&absent, 1, 1};
    }
    EACH (term, terms) {
        if (context->is_builtin && !spec->has_settings &&
            term->verdict.status == STATUS_UNSUPPORTED && lack_of_counters(self->resolver->machine))
            term->verdict.reason = lack_of_counters(self->resolver->machine);
        if (!add_operand(self, *term, context) ||
            (term != terms.items && !add_step(self, (struct step){.operation = OP_ADD})))
            return false;
    }
    return true;
}

static bool expand_name(struct expansion *self, const struct spec *spec,
                        const struct context *outer);

static bool expand_word(struct expansion *self, const struct word *word,
                        const struct context *context)
{
    const struct resolver *resolver = self->resolver;
    struct spec_list list = {0};
    bool valid = spec_parse(self->arena, (struct place){.text = word->text}, &list, self->error);
    if (valid && (list.specs.count != 1 || list.groups))
        return fail_at(self->error, word->place, "brackets hold one event, not a list or a group");
    if (valid) {
        /* The user's definitions don't reach into ours, whose meaning is fixed. */
        struct builtin builtin;
        const struct spec *spec = list.specs.items;
        const bool defined =
            context->is_builtin
                ? derive_could_know(spec) && is_builtin(resolver, spec->head.text, &builtin)
                : derive_knows(resolver, spec);
        valid = defined ? expand_name(self, spec, context) : expand_event(self, spec, context);
    }
    struct place *place = &self->error->place;
    if (!valid && place->text == word->text)
        *place =
            (struct place){word->place.label, word->place.text, word->place.offset + place->offset};
    return valid;
}

static bool expand_definition(struct expansion *self, const struct definition *definition,
                              const struct context *context)
{
    const struct place source = definition->formula;
    if (!source.text)
        return add_gap(self, definition->name,
                       (struct verdict){STATUS_UNSUPPORTED, definition->note
                                                                ? definition->note
                                                                : "this CPU cannot count it"});
    if (self->depth >= FORMULA_NESTING_LIMIT)
        return fail(self->error, ERROR_INVALID, "definitions nest more than %d deep at '%s'",
                    FORMULA_NESTING_LIMIT, definition->name);
    if (self->depth == 0)
        self->product.definition = skip_space(source.text + source.offset);
    add_note(self, definition->note);

    formula steps;
    bool valid = formula_parse(self->arena, source, &steps, self->error);
    self->depth++;
    for (size_t i = 0; valid && i < steps.count; i++)
        valid = steps.items[i].operation == OP_EVENT
                    ? expand_word(self, &steps.items[i].name, context)
                    : add_step(self, steps.items[i]);
    self->depth--;
    return valid;
}

static struct verdict undefined_here(const struct expansion *self, bool by_user)
{
    const char *lack = by_user ? NULL : lack_of_counters(self->resolver->machine);
    if (lack)
        return (struct verdict){STATUS_UNSUPPORTED, lack};
    return (struct verdict){
        STATUS_UNSUPPORTED,
        arena_printf(self->arena, "not defined for this CPU, %s%s",
                     catalog_cpu(self->resolver->catalog)->title,
                     by_user ? ", by its file" : "; 'ctrlist --presets' shows what is")};
}

/* Takes the first definition whose terms all exist, or failing that the first of all. */
static bool expand_builtin(struct expansion *self, const char *name, const struct context *context)
{
    const definition_list definitions = builtin_definitions(self->arena, name);
    const struct product start = self->product;
    const struct definition *first = NULL;
    EACH (definition, definitions) {
        if (!definition_holds(self->resolver, definition))
            continue;
        first = first ? first : definition;
        self->product.verdict = (struct verdict){0};
        if (!expand_definition(self, definition, context))
            return false;
        if (self->product.verdict.status != STATUS_UNSUPPORTED) {
            self->product.verdict = verdict_weaker(start.verdict, self->product.verdict);
            return true;
        }
        self->product = start;
        if (!definition->formula.text)
            break;
    }
    return first ? expand_definition(self, first, context)
                 : add_gap(self, name, undefined_here(self, false));
}

static bool expand_name(struct expansion *self, const struct spec *spec,
                        const struct context *outer)
{
    const char *name = spec->head.text;
    struct context context = {.suffix = spec->parts.count ? strchr(spec->whole.text, ':')
                                                          : outer->suffix};
    if (!modifiers_add_parts(&context.modifiers, spec, 0, self->error) ||
        !modifiers_add(&context.modifiers, &spec->group_modifiers, self->error))
        return false;
    modifiers_inherit(&context.modifiers, &outer->modifiers);

    const struct definition *own = outer->is_builtin ? NULL : derive_users(self->resolver, name);
    if (own)
        return expand_definition(self, own, &context);
    if (generic_named(name))
        return expand_event(self, spec, &(struct context){context.modifiers, outer->suffix, false});
    struct builtin builtin;
    context.is_builtin = is_builtin(self->resolver, name, &builtin);
    return context.is_builtin ? expand_builtin(self, builtin.name, &context)
                              : add_gap(self, name, undefined_here(self, true));
}

const struct definition *derive_users(const struct resolver *resolver, const char *name)
{
    EACH (definition, resolver->definitions)
        if (same_word(definition->name, name) && definition_holds(resolver, definition))
            return definition;
    return NULL;
}

/* The levels that any of the counters count. */
static unsigned domain_of(const struct resolver *resolver, const term_list *operands)
{
    unsigned domain = 0;
    EACH (term, *operands)
        if (!term->is_tool_clock && !term_is_cpu_time(term))
            domain |= term->modifiers.domain;
    return domain ? domain : resolver->domain && !operands->count ? resolver->domain : DOMAIN_ALL;
}

bool derive_event(const struct resolver *resolver, const struct spec *spec, struct event *event,
                  struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    struct expansion self = {.resolver = resolver, .arena = arena, .error = error};
    if (!expand_name(&self, spec, &(struct context){.suffix = ""}))
        return false;

    const struct product *product = &self.product;
    struct builtin builtin = {.unit = ""};
    if (!derive_users(resolver, spec->head.text))
        is_builtin(resolver, spec->head.text, &builtin);
    *event = (struct event){.name = spec->whole.text,
                            .group = spec->group,
                            .term = {.name = spec->whole.text,
                                     .modifiers.domain = domain_of(resolver, &product->operands)},
                            .definition = product->definition,
                            .formula = product->steps,
                            .operands = product->operands};
    /* Another name for one event is that event. */
    if (product->steps.count == 1 && product->steps.items[0].operation != OP_NUMBER) {
        if (product->operands.count)
            event->term = product->operands.items[0];
        event->formula.count = 0;
    }
    event->term.verdict = product->verdict;
    if (*builtin.unit)
        event->term.unit = builtin.unit;
    if (product->notes.count)
        event->term.note = list_join(arena, product->notes, "; ");
    return arena_ok(arena, error);
}
