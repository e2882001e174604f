/*
 * The names in the CPU's catalog, as perf spells them (uops_issued.any) or as libpfm4 does
 * ([spr::]UOPS_ISSUED:ANY:c=1).
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog_parts.h"
#include "event/foreign.h"
#include "event/vendor_words.h"
#include "vendor/catalog_encode.h"
#include "vendor/cpu_models.h"

/* The PMUs that a prefix such as adl_grt:: or spr_unc_imc0:: leaves to choose from. */
struct prefix {
    const char *pmus; /* a glob, or NULL if the prefix is not one of this CPU's */
    int box;
};

static struct prefix uncore_prefix(struct arena *arena, const char *unit)
{
    enum { MOST_DIGITS = 4 };
    const size_t length = text_stem_length(unit);
    if (strlen(unit + length) > MOST_DIGITS || text_is_glob(unit))
        return (struct prefix){0};
    return (struct prefix){arena_printf(arena, "uncore_%.*s?(x)", (int)length, unit),
                           unit[length] ? (int)strtol(unit + length, NULL, 10) : NO_BOX};
}

static struct prefix prefix_of(struct lookup *lookup)
{
    static const char mark[] = "_unc_";
    const char *typed = lookup->spec->table.text;
    const char *own = catalog_cpu(lookup->catalog)->table;
    const struct cpu_model *model = lookup->catalog->model;
    if (!typed)
        return (struct prefix){"*", NO_BOX};
    if (own && text_equal_nocase(cpu_model_table(typed), own))
        return (struct prefix){text_equal_nocase(typed, "adl_glc") ? "cpu_core" : "*", NO_BOX};
    if (!model || !cpu_model_has(model, typed))
        return (struct prefix){0};
    if (strcasestr(typed, mark))
        return uncore_prefix(lookup->arena, strcasestr(typed, mark) + strlen(mark));
    return (struct prefix){text_equal_nocase(typed, "adl_grt") ? "cpu_atom" : "amd_l3", NO_BOX};
}

static catalog_event_list with_prefix(struct arena *arena, catalog_event_list all,
                                      struct prefix prefix)
{
    catalog_event_list events = {0};
    EACH (event, all)
        if (glob_matches_nocase(prefix.pmus, event->pmu))
            APPEND(arena, events, *event);
    return events;
}

/* Joins the spec's head and its first parts with dots. */
static const char *dotted_name(struct arena *arena, const struct spec *spec, size_t parts)
{
    const char *name = spec->head.text;
    for (size_t i = 0; i < parts; i++)
        name = arena_printf(arena, "%s.%s", name, spec->parts.items[i].text);
    return name;
}

/* A name as it was found, and how many of the spec's parts belong to it. */
struct found_name {
    catalog_event_list events;
    size_t parts;
};

typedef catalog_event_list name_finder(struct catalog *catalog, const char *name);

/* The longest name wins, since unit masks such as I and E look like perf's letters. */
static struct found_name find_longest(struct lookup *lookup, struct prefix prefix,
                                      name_finder *find)
{
    enum { MOST_PARTS = 3 };
    const struct spec *spec = lookup->spec;
    size_t parts = 0;
    while (parts < spec->parts.count && parts < MOST_PARTS &&
           !strchr(spec->parts.items[parts].text, '='))
        parts++;
    for (;; parts--) {
        const catalog_event_list events = with_prefix(
            lookup->arena, find(lookup->catalog, dotted_name(lookup->arena, spec, parts)), prefix);
        if (events.count || !parts)
            return (struct found_name){events, parts};
    }
}

static struct vendor_words words_after(struct lookup *lookup, const struct found_name *found)
{
    const char *vendor = catalog_cpu(lookup->catalog)->vendor;
    const bool is_x86 = strcmp(vendor, "intel") == 0 || strcmp(vendor, "amd") == 0;
    return vendor_words_sort(lookup->arena, lookup->spec, found->parts, is_x86,
                             catalog_event_is_core(found->events.items));
}

static enum match add_found(struct lookup *lookup, const struct found_name *found,
                            const char *label, int box)
{
    const struct vendor_words words = words_after(lookup, found);
    if (!words.unknown)
        return catalog_parts_add(lookup, &(struct catalog_choice){found->events, label, box,
                                                                  words.terms, words.modifiers});
    const struct catalog_event *event = found->events.items;
    (void)fail_unknown(lookup->error, words.unknown->location,
                       "'%s' has no unit mask or modifier '%s'", event->name, words.unknown->text);
    if (text_starts_with_nocase(words.unknown->text, "cpu="))
        error_hint(lookup->error, "leave out PAPI's cpu=, and choose CPUs with -C");
    else
        error_hint(
            lookup->error,
            "the modifiers are u k h I G H D e W; terms go between slashes, as in %s/TERM=N/",
            event->name);
    return MATCH_FAILED;
}

static bool has_glob(const struct spec *spec)
{
    return text_is_glob(spec->head.text) ||
           (spec->parts.count && text_is_glob(spec->parts.items[0].text));
}

/* A glob leaves out the deprecated names, each of which repeats another. */
static enum match add_matches(struct lookup *lookup, struct prefix prefix)
{
    struct arena *arena = lookup->arena;
    const struct spec *spec = lookup->spec;
    const size_t parts = spec->parts.count && text_is_glob(spec->parts.items[0].text);
    const char *glob = dotted_name(arena, spec, parts);
    const char *suffix = "";
    for (size_t i = parts; i < spec->parts.count; i++)
        suffix = arena_printf(arena, "%s:%s", suffix, spec->parts.items[i].text);
    const catalog_event_list all = catalog_events(lookup->catalog);
    const char *previous = "";
    EACH (event, all) {
        if (event->is_deprecated || strcmp(event->name, previous) == 0 ||
            fnmatch(glob, event->name, FNM_CASEFOLD) != 0)
            continue;
        previous = event->name;
        const struct found_name found = {
            with_prefix(arena, catalog_find(lookup->catalog, event->name), prefix), parts};
        if (!found.events.count || words_after(lookup, &found).unknown)
            continue;
        if (add_found(lookup, &found, arena_printf(arena, "%s%s", event->name, suffix),
                      prefix.box) == MATCH_FAILED)
            return MATCH_FAILED;
    }
    return lookup->found.count ? MATCH_FOUND : MATCH_NONE;
}

/* Arm's kinds of core have different catalogs. Their common events are in sysfs, for each kind. */
static bool has_several_catalogs(struct lookup *lookup)
{
    return strcmp(catalog_cpu(lookup->catalog)->vendor, "arm") == 0 &&
           machine_core_types(lookup->machine) > 1;
}

enum match catalog_name_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->has_terms || strchr(spec->head.text, '-'))
        return MATCH_NONE;
    const struct prefix prefix = prefix_of(lookup);
    if (!prefix.pmus || has_several_catalogs(lookup))
        return MATCH_NONE;
    const bool is_dotted = strchr(spec->head.text, '.') != NULL;
    if (has_glob(spec))
        return is_dotted ? add_matches(lookup, prefix) : MATCH_NONE;
    const struct found_name found = find_longest(lookup, prefix, catalog_find);
    if (!found.events.count || words_after(lookup, &found).unknown)
        return MATCH_NONE;
    /* libpfm4's spelling of an uncore event also stands for its default filters. */
    if (!catalog_event_is_core(found.events.items) && (found.parts || spec->table.text))
        return MATCH_NONE;
    return add_found(lookup, &found, NULL, prefix.box);
}

/* libpfm4 writes OCR.DEMAND_DATA_RD.L3_MISS as OCR:DEMAND_DATA_RD_L3_MISS. */
static catalog_event_list find_with_any_dots(struct catalog *catalog, const char *name)
{
    const catalog_event_list exact = catalog_find(catalog, name);
    if (exact.count || !strchr(name, '.'))
        return exact;
    const catalog_event_list all = catalog_events(catalog);
    const size_t length = strcspn(name, ".") + 1;
    const struct catalog_event *same =
        FIND(event, all,
             strncasecmp(event->name, name, length) == 0 && names_match_loosely(event->name, name));
    return same ? catalog_find(catalog, same->name) : exact;
}

/* Takes the unit mask out of an event's terms, and returns the other terms. */
static const char *split_umask(struct arena *arena, const char *terms, uint64_t *umask)
{
    static const char key[] = "umask=";
    const string_list all = text_split(arena, terms, ",");
    string_list others = {0};
    EACH (term, all)
        if (!text_starts_with_nocase(*term, key) || !parse_number(*term + strlen(key), umask))
            APPEND(arena, others, *term);
    return list_join(arena, others, ",");
}

/*
 * FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:SCALAR_SINGLE counts both. Only unit masks of one bit are
 * sure to be flags, and to give a sum when they are combined.
 */
static bool add_umask(struct lookup *lookup, struct prefix prefix, struct found_name *found)
{
    struct arena *arena = lookup->arena;
    const struct spec *spec = lookup->spec;
    if (!found->parts || found->parts == spec->parts.count)
        return false;
    const char *name =
        arena_printf(arena, "%s.%s", spec->head.text, spec->parts.items[found->parts].text);
    const catalog_event_list next = with_prefix(arena, catalog_find(lookup->catalog, name), prefix);
    catalog_event_list merged = {0};
    EACH (event, found->events) {
        const struct catalog_event *other = FIND(same, next, strcmp(same->pmu, event->pmu) == 0);
        uint64_t own = 0;
        uint64_t added = 0;
        const char *rest = split_umask(arena, event->terms, &own);
        if (!other || strcmp(rest, split_umask(arena, other->terms, &added)) != 0)
            return false;
        if (__builtin_popcountll(added) != 1 ||
            (found->parts == 1 && __builtin_popcountll(own) != 1))
            return false;
        struct catalog_event both = *event;
        both.terms = arena_printf(arena, "%s,umask=0x%" PRIx64, rest, own | added);
        APPEND(arena, merged, both);
    }
    *found = (struct found_name){merged, found->parts + 1};
    return merged.count > 0;
}

/* Explains a name whose event is in the catalog, with other unit masks. */
static enum match explain_umask(struct lookup *lookup, struct prefix prefix)
{
    struct arena *arena = lookup->arena;
    const struct spec *spec = lookup->spec;
    const char *head = spec->head.text;
    const size_t length = strcspn(head, ".");
    const char *start = arena_printf(arena, "%.*s.", (int)length, head);
    const catalog_event_list all = with_prefix(arena, catalog_events(lookup->catalog), prefix);
    string_list umasks = {0};
    EACH (event, all)
        if (text_starts_with_nocase(event->name, start) && !event->is_deprecated)
            list_add_once(arena, &umasks, event->name + length + 1);
    if (!umasks.count)
        return MATCH_NONE;
    const char *typed = head[length] ? head + length + 1 : NULL;
    if (!typed && spec->parts.count && catalog_word_is_valid(spec->parts.items[0].text) &&
        !is_modifier_text(spec->parts.items[0].text))
        typed = spec->parts.items[0].text;
    const char *title = catalog_cpu(lookup->catalog)->title;
    if (typed)
        (void)fail_unknown(lookup->error, spec->head.location,
                           "the catalog of %s has no unit mask '%s' for %.*s", title, typed,
                           (int)length, head);
    else
        (void)fail_unknown(lookup->error, spec->head.location, "'%s' needs a unit mask on %s", head,
                           title);
    struct suggestion suggestion = {.typed = typed ? typed : ""};
    suggestion_offer_all(&suggestion, umasks);
    const char *gap = typed ? foreign_gap(lookup->catalog, spec) : NULL;
    if (gap && !(suggestion.best[0] && suggestion.distance <= 1))
        error_hint(lookup->error, "%s", gap);
    else if (typed && suggestion.best[0] && suggestion.distance <= 2)
        error_hint(lookup->error, "did you mean '%s%s'?", text_lower(arena, start),
                   suggestion.best);
    else
        error_hint(lookup->error, "the unit masks of %.*s are %s", (int)length, head,
                   list_join(arena, umasks, ", "));
    return MATCH_FAILED;
}

enum match catalog_name_find_loosely(struct lookup *lookup)
{
    const struct prefix prefix = prefix_of(lookup);
    if (!prefix.pmus)
        return MATCH_NONE;
    if (has_glob(lookup->spec))
        return add_matches(lookup, prefix);
    struct found_name found = find_longest(lookup, prefix, find_with_any_dots);
    if (!found.events.count)
        return explain_umask(lookup, prefix);
    while (add_umask(lookup, prefix, &found))
        continue;
    return add_found(lookup, &found, NULL, prefix.box);
}

void catalog_name_suggest(struct catalog *catalog, struct suggestion *suggestion)
{
    const catalog_event_list events = catalog_events(catalog);
    EACH (event, events)
        suggestion_offer(suggestion, event->name);
}
