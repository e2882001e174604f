/*
 * Events of the PMUs in sysfs: "pmu/terms/", or the bare name of a file in an events directory.
 * Terms also apply to a vendor's name: cpu/inst_retired.any,cmask=1/ or inst_retired.any/name=x/.
 */
#include "event/catalog_parts.h"
#include "event/terms.h"
#include "vendor/catalog_encode.h"

/* Other machines have these PMUs, so an event on one of them is unsupported and not mistyped. */
static const char core_pmus[] = "@(cpu|cpu_core|cpu_atom|armv[789]_*|cpum_cf)";
static const char other_pmus[] = "@(uncore_*|power|power_core|msr|cstate_*|amd_*|nest_*_imc|hv_*|"
                                 "core_imc|arm_*|hisi_*|thread_imc)";

static enum match find_absent_pmu(struct lookup *lookup)
{
    const struct word *head = &lookup->spec->head;
    const bool is_core = glob_matches_nocase(core_pmus, head->text);
    if (is_core && !machine_has_core_pmu(lookup->machine))
        return lookup_refuse(lookup, no_core_pmu);
    if (is_core || glob_matches_nocase(other_pmus, head->text))
        return lookup_refuse(
            lookup, unsupported_because(
                        lookup->arena,
                        "this machine has no PMU called '%s' in /sys/bus/event_source/devices",
                        head->text));

    struct suggestion suggestion = {.typed = head->text};
    EACH (pmu, machine_pmus(lookup->machine)->all)
        suggestion_offer(&suggestion, pmu->name);
    (void)fail_unknown(lookup->error, head->location, "unknown PMU '%s'", head->text);
    suggestion_hint(&suggestion, lookup->error);
    return MATCH_FAILED;
}

/* Adds one evsel that has a part on each of the PMUs. */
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

/* Keeps the PMUs that have the event named in the terms. Only box 0 may have a clock, say. */
static pmu_family pmus_with_event(const struct lookup *lookup, const pmu_family *pmus,
                                  const term_list *terms)
{
    pmu_family having = {0};
    EACH (term, *terms) {
        for (size_t i = 0; i < pmus->count && !term->value.text; i++)
            if (pmu_find_entry(lookup->machine, pmus->items[i], "events", term->key.text))
                APPEND(lookup->arena, having, pmus->items[i]);
        if (having.count)
            return having;
    }
    return *pmus;
}

static bool are_same_family(struct arena *arena, const struct pmu *a, const struct pmu *b)
{
    return a->is_core ? b->is_core
                      : text_equal_nocase(pmu_family_name(arena, a->name),
                                          pmu_family_name(arena, b->name));
}

/* Finds the first core (or non-core) PMU with the alias, and the rest of its family with it. */
static pmu_family pmus_with_alias(const struct lookup *lookup, bool is_core)
{
    pmu_family pmus = {0};
    EACH (pmu, machine_pmus(lookup->machine)->all)
        if (pmu->is_core == is_core &&
            (!pmus.count || are_same_family(lookup->arena, pmus.items[0], pmu)) &&
            pmu_find_entry(lookup->machine, pmu, "events", lookup->spec->head.text) &&
            pmu_load(lookup->machine, pmu))
            APPEND(lookup->arena, pmus, pmu);
    return pmus;
}

static enum match find_alias(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (FIND(part, spec->parts, !is_modifier_text(part->text)))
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

static enum match find_in_sysfs(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->table.text)
        return MATCH_NONE;
    pmu_family pmus =
        spec->has_terms ? machine_family(lookup->machine, spec->head.text) : (pmu_family){0};
    if (pmus.count > 1)
        pmus = pmus_with_event(lookup, &pmus, &spec->terms);
    if (pmus.count)
        return add_on_pmus(lookup, &pmus, &spec->terms);
    const enum match match = find_alias(lookup);
    return match == MATCH_NONE && spec->has_terms ? find_absent_pmu(lookup) : match;
}

static bool error_points_at(const struct word *word, const struct error *error)
{
    return word->location.text == error->location.text &&
           word->location.offset == error->location.offset;
}

/* Binds a part to its PMU among pmus. A raw code has no PMU yet, and fits any core PMU. */
static bool bind_to_pmu(const pmu_family *pmus, struct encoding *part)
{
    EACH (pmu, *pmus) {
        if (part->pmu ? part->pmu != *pmu : !(*pmu)->is_core)
            continue;
        part->pmu = *pmu;
        part->pmu_name = (*pmu)->name;
        part->type = (*pmu)->type;
        return true;
    }
    return false;
}

static bool keep_named_pmus(struct lookup *lookup, const struct word *name, struct evsel *evsel)
{
    const struct word *head = &lookup->spec->head;
    const pmu_family pmus = machine_family(lookup->machine, head->text);
    size_t kept = 0;
    EACH (part, evsel->parts)
        if (bind_to_pmu(&pmus, part))
            evsel->parts.items[kept++] = *part;
    if (evsel->parts.count && !kept)
        return fail_unknown(
            lookup->error, name->location, "'%s' is an event of %s, not of %s", name->text,
            pmu_family_name(lookup->arena, evsel->parts.items->pmu_name), head->text);
    evsel->parts.count = kept;
    return true;
}

static bool apply_to_part(struct lookup *lookup, const term_list *terms, struct evsel *evsel,
                          struct encoding *part)
{
    const struct encoding before = *part;
    part->pmu = catalog_formats(lookup->catalog, part->pmu_name,
                                machine_pmu(lookup->machine, part->pmu_name));
    /* A filter that the terms give replaces the default one, and is not added to it. */
    if (part->config[1] == encoding_default_filter(lookup->catalog, part))
        part->config[1] = 0;
    if (!terms_apply(lookup, terms, evsel, part))
        return false;
    if (!part->config[1])
        part->config[1] = encoding_default_filter(lookup->catalog, part);
    part->pmu = before.pmu;
    if (part->config[0] != before.config[0])
        part->alternative_count = part->counters = 0;
    return true;
}

/* Looks up the unknown word that the error points at as a vendor's name, with the other terms. */
static bool find_vendor_name(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const struct word *name = error_points_at(&spec->head, lookup->error) ? &spec->head : NULL;
    term_list others = {0};
    EACH (term, spec->terms) {
        if (!term->value.text && error_points_at(&term->key, lookup->error))
            name = &term->key;
        else
            APPEND(lookup->arena, others, *term);
    }
    if (!name)
        return false;

    struct lookup bare = *lookup;
    bare.spec = &(struct spec){.whole = spec->whole, .head = *name};
    enum match match = catalog_name_find(&bare);
    if (match == MATCH_NONE)
        match = vendor_find(&bare);
    if (match != MATCH_FOUND)
        return false;
    EACH (evsel, bare.found) {
        if (name != &spec->head && !keep_named_pmus(lookup, name, evsel))
            return false;
        EACH (part, evsel->parts)
            if (!apply_to_part(lookup, &others, evsel, part))
                return false;
        if (lookup_add(lookup, *evsel, NULL, 0) == MATCH_FAILED)
            return false;
    }
    return true;
}

enum match sysfs_find(struct lookup *lookup)
{
    const enum match match = find_in_sysfs(lookup);
    if (match != MATCH_FAILED || !lookup->spec->has_terms || lookup->error->code != ERROR_UNKNOWN)
        return match;
    return match_if(find_vendor_name(lookup));
}

bool sysfs_is_absent_pmu(struct machine *machine, const char *name)
{
    return (glob_matches_nocase(core_pmus, name) || glob_matches_nocase(other_pmus, name)) &&
           !machine_family(machine, name).count;
}

void sysfs_suggest(struct machine *machine, struct suggestion *suggestion)
{
    EACH (pmu, machine_pmus(machine)->all)
        suggestion_offer_all(suggestion, pmu_entries(machine, pmu, "events"));
}
