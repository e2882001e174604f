/* Vendors' names in perf's syntax: cpu/inst_retired.any,cmask=1/ and inst_retired.any/name=x/. */
#include "event/terms.h"

static bool is_at(const struct word *word, const struct error *error)
{
    return word->location.text == error->location.text &&
           word->location.offset == error->location.offset;
}

/* A raw code is for any core PMU, until one is named. */
static bool move_to(const pmu_family *pmus, struct encoding *part)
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

static bool keep_on(struct lookup *lookup, const struct word *name, struct evsel *evsel)
{
    const struct word *head = &lookup->spec->head;
    const pmu_family pmus = machine_family(lookup->machine, head->text);
    size_t kept = 0;
    EACH (part, evsel->parts)
        if (move_to(&pmus, part))
            evsel->parts.items[kept++] = *part;
    if (evsel->parts.count && !kept)
        return fail_unknown(
            lookup->error, name->location, "'%s' is an event of %s, not of %s", name->text,
            pmu_family_name(lookup->arena, evsel->parts.items->pmu_name), head->text);
    evsel->parts.count = kept;
    return true;
}

static bool apply(struct lookup *lookup, const term_list *terms, struct evsel *evsel,
                  struct encoding *part)
{
    const struct encoding before = *part;
    part->pmu = machine_pmu(lookup->machine, part->pmu_name); /* for its formats */
    if (!terms_apply(lookup, terms, evsel, part))
        return false;
    part->pmu = before.pmu;
    if (part->config[0] != before.config[0])
        part->alternative_count = part->counters = 0;
    return true;
}

enum match vendor_find_with_terms(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const struct word *name = is_at(&spec->head, lookup->error) ? &spec->head : NULL;
    term_list others = {0};
    EACH (term, spec->terms) {
        if (!term->value.text && is_at(&term->key, lookup->error))
            name = &term->key;
        else
            APPEND(lookup->arena, others, *term);
    }
    if (!name)
        return MATCH_NONE;

    struct lookup bare = *lookup;
    bare.spec = &(struct spec){.whole = spec->whole, .head = *name};
    const enum match match = vendor_find(&bare);
    if (match != MATCH_FOUND)
        return match;
    EACH (evsel, bare.found) {
        if (name != &spec->head && !keep_on(lookup, name, evsel))
            return MATCH_FAILED;
        EACH (part, evsel->parts)
            if (!apply(lookup, &others, evsel, part))
                return MATCH_FAILED;
        if (lookup_add(lookup, *evsel, NULL, 0) == MATCH_FAILED)
            return MATCH_FAILED;
    }
    return MATCH_FOUND;
}
