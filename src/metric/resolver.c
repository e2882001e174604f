#include "metric/resolver.h"

#include <string.h>

#include "event/find.h"
#include "event/generic.h"
#include "event/simulated.h"

/* power:cpu_idle is a tracepoint, and not the metric of that name with a mistyped modifier. */
bool spec_could_be_defined(const struct spec *spec)
{
    const char *part = spec->parts.count ? spec->parts.items[0].text : "";
    return !spec->table.text && !spec->has_terms && !strchr(part, '_') && !text_is_glob(part);
}

const struct definition *resolver_user_definition(const struct resolver *resolver, const char *name)
{
    return FIND(definition, resolver->definitions,
                text_equal_nocase(definition->name, name) &&
                    definition_applies(resolver->catalog, definition));
}

bool resolver_builtin(const struct resolver *resolver, const char *name, struct builtin *builtin)
{
    return !generic_named(name) && builtin_named(resolver->machine->arena, name, builtin);
}

bool resolver_defines(const struct resolver *resolver, const struct spec *spec)
{
    struct builtin builtin;
    return spec_could_be_defined(spec) &&
           (definitions_have(&resolver->definitions, spec->head.text) ||
            resolver_builtin(resolver, spec->head.text, &builtin));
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
    if (builtin_group_definitions(resolver->machine->arena, spec->head.text).count)
        error_hint(error, "it is a group of metrics, and so goes after -M");
    return false;
}

struct count_status resolver_lack_of_counters(const struct resolver *resolver)
{
    if (resolver->machine->is_simulated)
        return status_new(STATUS_UNSUPPORTED, not_simulated_reason);
    return machine_has_core_pmu(resolver->machine) ? (struct count_status){0} : no_core_pmu;
}

const struct pmu *resolver_core_pmu(const struct resolver *resolver, const char *core_type)
{
    const struct pmu *pmu = machine_pmu(resolver->machine, core_type);
    if (!pmu && strcmp(core_type, "cpu_core") == 0)
        return machine_pmu(resolver->machine, CORE_PMU);
    return pmu;
}

bool resolver_counts_on(const struct resolver *resolver, const char *core_type)
{
    if (!core_type)
        return true;
    /* Without a core PMU, the big cores' definition gives the one row that says so. */
    if (!machine_has_core_pmu(resolver->machine))
        return strcmp(core_type, "cpu_core") == 0;
    const struct pmu *pmu = resolver_core_pmu(resolver, core_type);
    return pmu && (!resolver->core_type || pmu == resolver->core_type);
}
