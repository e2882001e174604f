/* Events of the PMUs in sysfs: "pmu/terms/", and the bare name of a file in some events folder. */
#include <fnmatch.h>

#include "event/terms.h"

/* PMUs that other machines have, so that naming one is no typing error. */
static const char *const core_pmus[] = {"cpu", "cpu_core", "cpu_atom", "armv[789]_*", "cpum_cf"};
static const char *const other_pmus[] = {
    "uncore_*",   "power", "power_core", "msr",   "cstate_*", "amd_*",
    "nest_*_imc", "hv_*",  "core_imc",   "arm_*", "hisi_*",   "thread_imc",
};

static bool matches_any(const char *name, const char *const *globs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static enum match find_absent_pmu(struct lookup *lookup)
{
    const struct word *head = &lookup->spec->head;
    const bool is_core = matches_any(head->text, core_pmus, LENGTH(core_pmus));
    if (is_core && !machine_has_core_pmu(lookup->machine))
        return lookup_refuse(lookup, no_core_pmu);
    if (is_core || matches_any(head->text, other_pmus, LENGTH(other_pmus)))
        return lookup_refuse(
            lookup,
            status_new(STATUS_UNSUPPORTED, arena_printf(lookup->arena,
                                                        "this machine has no PMU called '%s' in "
                                                        "/sys/bus/event_source/devices",
                                                        head->text)));

    struct suggestion suggestion = {.typed = head->text};
    const struct pmu_list *list = machine_pmus(lookup->machine);
    EACH (pmu, list->all)
        suggestion_offer(&suggestion, pmu->name);
    (void)fail_unknown(lookup->error, head->location, "unknown PMU '%s'", head->text);
    suggestion_hint(&suggestion, lookup->error);
    return MATCH_FAILED;
}

/* One term, with a part on each of the PMUs. */
static enum match add_on_pmus(struct lookup *lookup, const pmu_family *pmus, const term_list *terms)
{
    struct evsel evsel = {0};
    EACH (pmu, *pmus) {
        struct encoding encoding = encoding_on_pmu(*pmu);
        if (!terms_apply(lookup, terms, &evsel, &encoding))
            return MATCH_FAILED;
        APPEND(lookup->arena, evsel.parts, encoding);
    }
    return lookup_add(lookup, evsel, NULL, 0);
}

/* Those that have the first event among the settings, as only box 0 may have a clock. */
static pmu_family keep_able(const struct lookup *lookup, const pmu_family *pmus,
                            const term_list *terms)
{
    pmu_family able = {0};
    EACH (term, *terms) {
        for (size_t i = 0; i < pmus->count && !term->value.text; i++)
            if (pmu_find_entry(lookup->machine, pmus->items[i], "events", term->key.text))
                APPEND(lookup->arena, able, pmus->items[i]);
        if (able.count)
            return able;
    }
    return *pmus;
}

static bool are_kin(struct arena *arena, const struct pmu *a, const struct pmu *b)
{
    return a->is_core ? b->is_core
                      : text_equal_nocase(pmu_family_name(arena, a->name),
                                          pmu_family_name(arena, b->name));
}

/* The first core PMU, or other PMU, that has the spec's name, and its kin that have it too. */
static pmu_family pmus_with_alias(const struct lookup *lookup, bool is_core)
{
    pmu_family pmus = {0};
    const struct pmu_list *list = machine_pmus(lookup->machine);
    EACH (pmu, list->all)
        if (pmu->is_core == is_core &&
            (!pmus.count || are_kin(lookup->arena, pmus.items[0], pmu)) &&
            pmu_find_entry(lookup->machine, pmu, "events", lookup->spec->head.text) &&
            pmu_load(lookup->machine, pmu))
            APPEND(lookup->arena, pmus, pmu);
    return pmus;
}

static enum match find_alias(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    EACH (part, spec->parts)
        if (!is_modifier_text(part->text))
            return MATCH_NONE;

    /* An Arm cluster's PMU has some of the core's names, such as bus_access. */
    pmu_family pmus = pmus_with_alias(lookup, true);
    if (!pmus.count)
        pmus = pmus_with_alias(lookup, false);
    if (!pmus.count)
        return MATCH_NONE;
    term_list terms = {0};
    APPEND(lookup->arena, terms, (struct term){.key = spec->head});
    EACH (term, spec->terms)
        APPEND(lookup->arena, terms, *term);
    return add_on_pmus(lookup, &pmus, &terms);
}

enum match sysfs_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->table.text)
        return MATCH_NONE;
    pmu_family pmus =
        spec->has_terms ? machine_family(lookup->machine, spec->head.text) : (pmu_family){0};
    if (pmus.count > 1)
        pmus = keep_able(lookup, &pmus, &spec->terms);
    if (pmus.count)
        return add_on_pmus(lookup, &pmus, &spec->terms);
    const enum match match = find_alias(lookup);
    return match == MATCH_NONE && spec->has_terms ? find_absent_pmu(lookup) : match;
}

void sysfs_suggest(struct machine *machine, struct suggestion *suggestion)
{
    const struct pmu_list *list = machine_pmus(machine);
    EACH (pmu, list->all) {
        const string_list names = pmu_entries(machine, pmu, "events");
        EACH (name, names)
            suggestion_offer(suggestion, *name);
    }
}
