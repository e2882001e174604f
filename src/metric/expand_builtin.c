/* Chooses among the definitions of a built-in name, and adds up those of a hybrid CPU's cores. */
#include <string.h>

#include "event/simulated.h"
#include "metric/expand.h"
#include "metric/operand.h"

/* One built-in name that is being expanded. */
struct builtin_expansion {
    struct expansion *expansion;
    const char *name;
    definition_list definitions; /* those for this CPU */
};

static bool suits(const struct resolver *resolver, const struct definition *definition,
                  const char *core_type)
{
    if (definition->core_type && core_type)
        return core_types_equal(definition->core_type, core_type);
    return resolver_counts_on(resolver, definition->core_type);
}

static struct count_status status_at(const struct expansion *expansion, uint32_t index)
{
    return expansion->graph.steps.items[index].status;
}

/*
 * Expands the first definition whose events all exist. Failing that, the reason comes from the
 * "none" that ended the search, or else from the first definition. Sets *chosen, perhaps to NULL.
 */
static bool expand_first_usable(const struct builtin_expansion *self, struct inherited context,
                                const struct definition **chosen, uint32_t *index)
{
    struct expansion *expansion = self->expansion;
    const string_list notes = expansion->notes;
    bool lacks_counters = false;
    *chosen = NULL;
    EACH (definition, self->definitions) {
        if (!suits(expansion->resolver, definition, context.core_type))
            continue;
        if (!definition->formula.text) {
            *chosen = lacks_counters ? *chosen : definition;
            break;
        }
        if (!expand_definition(expansion, definition, context, index))
            return false;
        const struct count_status status = status_at(expansion, *index);
        if (status.code != STATUS_UNSUPPORTED) {
            *chosen = definition;
            return true;
        }
        expansion->notes = notes;
        if (!*chosen) {
            *chosen = definition;
            lacks_counters = status.cause == CAUSE_NO_CORE_PMU;
        }
    }
    if (!*chosen)
        return expand_undefined(expansion, self->name, ORIGIN_BUILTIN, index);
    const bool valid = expand_definition(expansion, *chosen, context, index);
    expansion->notes = notes;
    return valid;
}

/* What one kind of core gives to a sum over the kinds. */
struct share {
    const char *core_type;
    const struct definition *definition;
    uint32_t step;
    bool is_usable;
};

typedef ARRAY(struct share) share_list;

static bool expand_shares(const struct builtin_expansion *self, struct inherited context,
                          share_list *shares)
{
    struct expansion *expansion = self->expansion;
    context.core_role = CORE_TYPE_IS_SHARE;
    EACH (pmu, machine_pmus(expansion->resolver->machine)->all) {
        if (!pmu->is_core)
            continue;
        struct share share = {.core_type = pmu->name};
        context.core_type = pmu->name;
        if (!expand_first_usable(self, context, &share.definition, &share.step))
            return false;
        /* A share that a file lacks is still a part of the sum. */
        const struct count_status status = status_at(expansion, share.step);
        share.is_usable = status.code != STATUS_UNSUPPORTED || status.cause == CAUSE_NOT_RECORDED;
        APPEND(expansion->arena, *shares, share);
    }
    return (shares->count && !expansion->arena->failed) || fail_memory(expansion->error);
}

static bool add_up_shares(struct expansion *expansion, const share_list *shares, uint32_t *index)
{
    string_list formulas = {0};
    *index = shares->items[0].step;
    EACH (share, *shares) {
        APPEND(expansion->arena, formulas,
               arena_printf(expansion->arena, "(%s on %s)", share->definition->formula.text,
                            share->core_type));
        const struct step sum = {OP_ADD, .inputs = {*index, share->step}};
        if (share != shares->items && !graph_add(&expansion->graph, sum, index))
            return false;
    }
    if (expansion->depth == 0)
        expansion->definition.formula.text = list_join(expansion->arena, formulas, " + ");
    return true;
}

/* Counts one kind alone, the big cores if it can. The row is partial if the others ran too. */
static bool expand_one_kind(const struct builtin_expansion *self, struct inherited context,
                            const share_list *shares, uint32_t *index)
{
    struct expansion *expansion = self->expansion;
    const struct share *lacking = FIND(share, *shares, !share->is_usable);
    const struct share *usable = FIND(share, *shares, share->is_usable);
    const struct share *big = FIND(share, *shares, strcmp(share->core_type, "cpu_core") == 0);
    const struct share *kept = big && (big->is_usable || !usable) ? big : usable;
    const struct definition *chosen = NULL;
    context.core_role = CORE_TYPE_IS_ALONE;
    context.core_type = (kept ? kept : lacking)->core_type;
    if (usable) {
        const bool says_why = lacking->definition && !lacking->definition->formula.text;
        list_add_once(expansion->arena, &expansion->notes,
                      arena_printf(expansion->arena, "counted on %s alone%s%s", context.core_type,
                                   says_why ? ": " : "",
                                   says_why ? lacking->definition->note : ""));
    }
    return expand_first_usable(self, context, &chosen, index);
}

static bool expand_for_all_kinds(const struct builtin_expansion *self, struct inherited context,
                                 uint32_t *index)
{
    struct expansion *expansion = self->expansion;
    const string_list notes = expansion->notes;
    share_list shares = {0};
    if (!expand_shares(self, context, &shares))
        return false;
    if (FIND(share, shares, !share->is_usable)) {
        expansion->notes = notes;
        return expand_one_kind(self, context, &shares, index);
    }
    struct definition common = *shares.items[0].definition;
    if (FIND(share, shares, strcmp(share->definition->formula.text, common.formula.text) != 0))
        return add_up_shares(expansion, &shares, index);
    /* A name that every kind has is one event, which the library reads fast and can overflow. */
    common.core_type = NULL;
    return expand_definition(expansion, &common, context, index);
}

static definition_list definitions_of(const struct resolver *resolver,
                                      const struct builtin *builtin)
{
    struct arena *arena = resolver->machine->arena;
    if (builtin->kind != BUILTIN_PRESET)
        return builtin_definitions(arena, builtin->name);
    const char *vendor =
        resolver->machine->is_simulated ? SIMULATOR_NAME : catalog_cpu(resolver->catalog)->vendor;
    return builtin_preset_definitions(arena, builtin->name, vendor);
}

bool expand_builtin(struct expansion *expansion, const struct builtin *builtin,
                    struct inherited context, uint32_t *index)
{
    const struct resolver *resolver = expansion->resolver;
    const definition_list all = definitions_of(resolver, builtin);
    struct builtin_expansion self = {expansion, builtin->name, {0}};
    EACH (definition, all)
        if (definition_applies(resolver->catalog, definition))
            APPEND(expansion->arena, self.definitions, *definition);
    context.origin = ORIGIN_BUILTIN;
    if (!builtin_is_of_tree(builtin) && !context.core_type && !resolver->core_type &&
        FIND(definition, self.definitions, definition->core_type) &&
        machine_core_types(resolver->machine) > 1)
        return expand_for_all_kinds(&self, context, index);
    const struct definition *chosen = NULL;
    return expand_first_usable(&self, context, &chosen, index);
}
