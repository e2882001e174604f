#include "metric/references.h"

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
        if (spec_could_be_defined(spec))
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
        const struct definition *used = resolver_user_definition(search->resolver, *name);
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
