/* Which of the user's definitions use which, to refuse those that go round in a circle. */
#include "base/text.h"
#include "metric/expand.h"

struct search {
    const struct resolver *resolver;
    struct arena *arena;
    bool *cleared; /* for each definition */
    string_list path;
    struct error *error;
};

/* The names in a formula that may be defined ones. Its faults are for others to report. */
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
        if (expand_could_know(spec))
            APPEND(arena, names, spec->head.text);
    return names;
}

bool expand_mentions(const struct definition *definition, const char *name)
{
    SCOPED_ARENA arena = {0};
    const string_list names = names_in(&arena, definition);
    EACH (used, names)
        if (text_equal_nocase(*used, name))
            return true;
    return false;
}

static bool visit(struct search *search, const struct definition *definition)
{
    bool *cleared = &search->cleared[definition - search->resolver->definitions.items];
    string_list *path = &search->path;
    if (*cleared)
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
        const struct definition *used = expand_users(search->resolver, *name);
        if (used && !visit(search, used))
            return false;
    }
    path->count--;
    return *cleared = true;
}

bool expand_check(const struct resolver *resolver, struct error *error)
{
    const definition_list *definitions = &resolver->definitions;
    if (!definitions->count)
        return true;
    SCOPED_ARENA arena = {0};
    struct search search = {resolver, &arena, NEW(&arena, bool, definitions->count), {0}, error};
    if (!search.cleared)
        return fail_memory(error);
    EACH (definition, *definitions)
        if (definition_holds(resolver->catalog, definition) && !visit(&search, definition))
            return false;
    return arena_ok(&arena, error);
}
