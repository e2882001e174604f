#include "metric/expand.h"

#include <string.h>

#include "event/generic.h"
#include "metric/imported.h"
#include "metric/operand.h"

/* What the leaves of one formula are resolved with. */
struct formula_scope {
    struct expansion *expansion;
    const struct inherited *context;
    const char *defined; /* the name that the formula defines; NULL in a threshold */
};

struct expansion expansion_new(const struct resolver *resolver, struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    return (struct expansion){resolver, arena, error, .graph = {.arena = arena, .error = error}};
}

static bool expand_leaf(const struct step *leaf, void *scope, uint32_t *index);

bool expand_formula(struct expansion *self, const char *defined, struct source_location source,
                    const struct inherited *context, uint32_t *index)
{
    struct formula_scope scope = {self, context, defined};
    formula parsed;
    if (!formula_parse(self->arena, source, generic_is_name, &parsed, self->error))
        return false;
    self->depth++;
    const bool valid = graph_fold(&self->graph, &parsed, expand_leaf, &scope, index);
    self->depth--;
    return valid;
}

bool expand_definition(struct expansion *self, const struct definition *definition,
                       struct inherited context, uint32_t *index)
{
    if (self->depth == 0)
        self->definition = *definition;
    const char *reason = definition->note ? definition->note : "this CPU cannot count it";
    if (!definition->formula.text)
        return operand_add_undefined(self, definition->name, status_new(STATUS_UNSUPPORTED, reason),
                                     index);
    if (self->depth >= FORMULA_NESTING_LIMIT)
        return fail(self->error, ERROR_INVALID, "definitions nest more than %d deep at '%s'",
                    FORMULA_NESTING_LIMIT, definition->name);
    if (definition->note)
        list_add_once(self->arena, &self->notes, definition->note);
    if (definition->core_type)
        context.core_type = definition->core_type;
    return expand_formula(self, definition->name, definition->formula, &context, index);
}

/* A fault in an imported formula costs that metric its value, and leaves the others alone. */
static bool expand_imported(struct expansion *self, const struct catalog_metric *metric,
                            struct inherited context, uint32_t *index)
{
    const struct definition definition = {.name = metric->name,
                                          .formula = {metric->name, metric->formula, 0},
                                          .unit = metric->unit ? metric->unit : "",
                                          .core_type = metric->pmu,
                                          .threshold = metric->threshold};
    const bool is_outermost = context.origin != ORIGIN_IMPORTED;
    context.origin = ORIGIN_IMPORTED;
    if (!expand_definition(self, &definition, context, index)) {
        if (!is_outermost || self->error->code != ERROR_INVALID)
            return false;
        const char *reason =
            arena_printf(self->arena, "its imported formula is faulty: %s", self->error->message);
        return operand_add_undefined(self, metric->name, status_new(STATUS_UNSUPPORTED, reason),
                                     index);
    }
    /* Imported formulas and thresholds see each other's values before their scales. */
    return !is_outermost || metric->scale <= 0 || metric->scale == 1 ||
           graph_apply(&self->graph, OP_MULTIPLY, metric->scale, index);
}

bool expand_undefined(struct expansion *self, const char *name, enum origin origin, uint32_t *index)
{
    struct count_status status = resolver_lack_of_counters(self->resolver);
    if (!status.reason || origin == ORIGIN_USER) {
        const char *cpu = catalog_cpu(self->resolver->catalog)->title;
        const char *detail =
            origin == ORIGIN_USER ? ", by its file" : "; 'ctrlist --presets' shows what is";
        status =
            status_new(STATUS_UNSUPPORTED,
                       arena_printf(self->arena, "not defined for this CPU, %s%s", cpu, detail));
    }
    return operand_add_undefined(self, name, status, index);
}

bool expand_inherit(struct expansion *self, const struct spec *spec, const struct inherited *outer,
                    struct inherited *context)
{
    *context = *outer;
    context->modifiers = (struct modifiers){0};
    const char *text = spec->whole.text;
    const char *name = spec->table.text ? strstr(text, "::") : NULL;
    if (spec->parts.count)
        context->suffix = strchr(name ? name + strlen("::") : text, ':');
    if (!modifiers_add_parts(&context->modifiers, spec, 0, self->error) ||
        !modifiers_add(&context->modifiers, &spec->group_modifiers, self->error))
        return false;
    modifiers_inherit(&context->modifiers, &outer->modifiers);
    return true;
}

bool expand_name(struct expansion *self, const struct spec *spec,
                 const struct catalog_metric *imported, const struct inherited *outer,
                 uint32_t *index)
{
    const char *name = spec->head.text;
    struct inherited context;
    if (!expand_inherit(self, spec, outer, &context))
        return false;
    if (imported)
        return expand_imported(self, imported, context, index);
    const struct definition *own =
        outer->origin == ORIGIN_USER ? resolver_user_definition(self->resolver, name) : NULL;
    if (own)
        return expand_definition(self, own, context, index);
    if (generic_named(name)) {
        context.suffix = outer->suffix;
        return operand_add_event(self, spec, &context, index);
    }
    struct builtin builtin;
    if (resolver_builtin(self->resolver, name, &builtin))
        return expand_builtin(self, &builtin, context, index);
    return expand_undefined(self, name, ORIGIN_USER, index);
}

/* An imported formula sees only imported metrics, and a built-in one only built-in names. */
static bool expand_spec(const struct formula_scope *scope, const struct spec *spec, uint32_t *index)
{
    struct expansion *self = scope->expansion;
    const struct inherited *context = scope->context;
    struct resolver visible = *self->resolver;
    if (context->origin != ORIGIN_USER)
        visible.definitions.count = 0;
    if (!definitions_have(&visible.definitions, spec->head.text) &&
        operand_find_recorded(self, spec, context, &(struct evsel){0}))
        return operand_add_event(self, spec, context, index);
    if (context->origin != ORIGIN_IMPORTED && resolver_defines(&visible, spec))
        return expand_name(self, spec, NULL, context, index);
    if (context->origin == ORIGIN_BUILTIN)
        return operand_add_event(self, spec, context, index);
    /* The imported metrics are slow to read, so a user's formula tries the events first. */
    if (context->origin == ORIGIN_USER) {
        if (operand_add_event(self, spec, context, index))
            return true;
        if (self->error->code != ERROR_UNKNOWN)
            return false;
    }
    const struct catalog_metric *imported =
        imported_named_by(self->resolver, spec, context->core_type);
    if (imported && !(scope->defined && text_equal_nocase(scope->defined, imported->name)))
        return expand_name(self, spec, imported, context, index);
    return context->origin == ORIGIN_IMPORTED && operand_add_event(self, spec, context, index);
}

static bool contexts_equal(const struct inherited *a, const struct inherited *b)
{
    return a->origin == b->origin && a->instance == b->instance && a->core_role == b->core_role &&
           core_types_equal(a->core_type, b->core_type) && strcmp(a->suffix, b->suffix) == 0 &&
           modifiers_equal(&a->modifiers, &b->modifiers);
}

/* Expands a name that no earlier formula had, and remembers its step and the notes on it. */
static const struct expanded_name *expand_new_name(const struct formula_scope *scope,
                                                   const struct word *word, uint64_t hash)
{
    struct expansion *self = scope->expansion;
    const string_list outer_notes = self->notes;
    struct expanded_name name = {.hash = hash, .text = word->text, .context = *scope->context};
    struct spec spec;
    self->notes = (string_list){0};
    bool valid = false;
    if (scope->context->origin == ORIGIN_BUILTIN && strchr(word->text, '?'))
        valid = operand_add_all_chips(self, word, *scope->context, &name.step);
    else
        valid = operand_parse(self, word, scope->context, &spec) &&
                expand_spec(scope, &spec, &name.step);
    name.notes = self->notes;
    self->notes = outer_notes;
    if (!valid)
        return NULL;
    const struct expanded_name *added = APPEND(self->arena, self->names, name);
    if (!added)
        (void)fail_memory(self->error);
    return added;
}

static bool expand_word(const struct formula_scope *scope, const struct word *word, uint32_t *index)
{
    struct expansion *self = scope->expansion;
    const uint64_t hash = hash_of(word->text, strlen(word->text));
    const struct expanded_name *name =
        FIND(each, self->names,
             each->hash == hash && strcmp(each->text, word->text) == 0 &&
                 contexts_equal(&each->context, scope->context));
    if (!name)
        name = expand_new_name(scope, word, hash);
    if (!name)
        return false;
    EACH (note, name->notes)
        list_add_once(self->arena, &self->notes, *note);
    *index = name->step;
    return true;
}

static bool expand_leaf(const struct step *leaf, void *scope, uint32_t *index)
{
    const struct formula_scope *within = scope;
    const bool valid = leaf->operation == OP_QUERY
                           ? operand_add_query(within->expansion, leaf, within->context, index)
                           : expand_word(within, &leaf->name, index);
    if (!valid)
        operand_locate_error(&leaf->name, within->expansion->error);
    return valid;
}
