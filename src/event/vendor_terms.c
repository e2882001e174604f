/* Vendors' names in perf's syntax: cpu/inst_retired.any,cmask=1/ and inst_retired.any/name=x/. */
#include "event/terms.h"

static bool is_at(const struct word *word, const struct error *error)
{
    return word->place.text == error->place.text && word->place.offset == error->place.offset;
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

static bool keep_on(struct lookup *lookup, const struct word *name, struct term *term)
{
    const struct word *head = &lookup->spec->head;
    const pmu_family pmus = machine_family(lookup->machine, head->text);
    size_t kept = 0;
    EACH (part, term->parts)
        if (move_to(&pmus, part))
            term->parts.items[kept++] = *part;
    if (term->parts.count && !kept)
        return fail_unknown(lookup->error, name->place, "'%s' is an event of %s, not of %s",
                            name->text, pmu_family_name(lookup->arena, term->parts.items->pmu_name),
                            head->text);
    term->parts.count = kept;
    return true;
}

static bool apply(struct lookup *lookup, const setting_list *settings, struct term *term,
                  struct encoding *part)
{
    const struct encoding before = *part;
    part->pmu = machine_pmu(lookup->machine, part->pmu_name); /* for its formats */
    if (!settings_apply(lookup, settings, term, part))
        return false;
    part->pmu = before.pmu;
    if (part->config[0] != before.config[0])
        part->alternative_count = part->counters = 0;
    return true;
}

enum match native_find_slashed(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const struct word *name = is_at(&spec->head, lookup->error) ? &spec->head : NULL;
    setting_list others = {0};
    EACH (setting, spec->settings) {
        if (!setting->value.text && is_at(&setting->key, lookup->error))
            name = &setting->key;
        else
            APPEND(lookup->arena, others, *setting);
    }
    if (!name)
        return MATCH_NONE;

    struct lookup bare = *lookup;
    bare.spec = &(struct spec){.whole = spec->whole, .head = *name};
    const enum match match = native_find(&bare);
    if (match != MATCH_FOUND)
        return match;
    EACH (term, bare.found) {
        if (name != &spec->head && !keep_on(lookup, name, term))
            return MATCH_FAILED;
        EACH (part, term->parts)
            if (!apply(lookup, &others, term, part))
                return MATCH_FAILED;
        if (lookup_add(lookup, *term, NULL, 0) == MATCH_FAILED)
            return MATCH_FAILED;
    }
    return MATCH_FOUND;
}
