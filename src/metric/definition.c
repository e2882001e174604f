#include "metric/definition.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "event/generic.h"
#include "event/simulated.h"

bool core_types_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool definitions_have(const definition_list *definitions, const char *name)
{
    return FIND(definition, *definitions, text_equal_nocase(definition->name, name)) != NULL;
}

bool definition_parse_formula(struct arena *arena, const struct definition *definition,
                              formula *steps, struct error *error)
{
    return formula_parse(arena, definition->formula, generic_is_name, steps, error);
}

bool definition_add(struct arena *arena, const struct definition *definition,
                    definition_list *definitions, struct error *error)
{
    SCOPED_ARENA scratch = {0};
    formula steps;
    if (!definition_parse_formula(&scratch, definition, &steps, error))
        return false;
    return APPEND(arena, *definitions, *definition) || fail_memory(error);
}

bool definition_parse(struct arena *arena, const char *text, definition_list *definitions,
                      struct error *error)
{
    text = skip_bom(text);
    const size_t length = strcspn(text, "=");
    const char *name = text_trim(arena, text, length);
    const struct source_location start = {"--define", text, 0};
    if (!text[length])
        return fail_at(error, start, "a definition is NAME=FORMULA");
    if (!formula_is_identifier(name))
        return fail_at(error, start, "'%s' cannot be a definition's name", name) ||
               with_hint(error, "use letters, digits and '_', beginning with a letter");
    if (definitions_have(definitions, name))
        return fail_at(error, start, "'%s' is defined twice", name);

    const struct definition definition = {.name = name, .formula = {"--define", text, length + 1}};
    return definition_add(arena, &definition, definitions, error);
}

bool definition_applies(struct catalog *catalog, const struct definition *definition)
{
    EACH (name, definition->cpus) {
        if (text_equal_nocase(*name, "*"))
            return true;
        if (catalog->machine->is_simulated) {
            if (text_equal_nocase(*name, SIMULATOR_NAME))
                return true;
            continue;
        }
        const struct cpu *cpu = catalog_cpu(catalog);
        if (text_equal_nocase(*name, cpu->vendor) ||
            (cpu->table && fnmatch(*name, cpu->table, FNM_CASEFOLD) == 0))
            return true;
    }
    return definition->cpus.count == 0;
}
