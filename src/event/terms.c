#include "event/terms.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "event/generic.h"

/* These terms mean nothing when counting, and are accepted because perf stat accepts them. */
static const char sampling_terms[] = "@(freq|time|branch_type|call-graph|stack-size|"
                                     "max-stack|nr|overwrite|no-overwrite|metric-id)";

struct term_encoder {
    struct lookup *lookup;
    const term_list *typed;
    struct evsel *evsel;
    struct encoding *encoding;
};

static bool store_value(const struct term_encoder *encoder, const struct term *term,
                        struct field field)
{
    struct error *error = encoder->lookup->error;
    const struct word *value = &term->value;
    uint64_t number = 1;
    if (value->text && !parse_number(value->text, &number))
        return fail_at(error, value->location, "'%s' is not a number of at most 64 bits",
                       value->text) ||
               with_hint(error, "write it in decimal, or in hexadecimal after 0x");
    if (!field_store(field, number, encoder->encoding->config))
        return fail_at(error, value->location, "%s does not fit in the %d bits of '%s'",
                       value->text, __builtin_popcountll(field.mask), term->key.text);
    return true;
}

static bool unknown_key(const struct term_encoder *encoder, const struct word *key)
{
    const struct lookup *lookup = encoder->lookup;
    const struct pmu *pmu = encoder->encoding->pmu;
    (void)fail_unknown(lookup->error, key->location, "'%s' has no term or event '%s'",
                       lookup->spec->head.text, key->text);
    if (!pmu)
        return false;
    const string_list formats = pmu_entries(lookup->machine, pmu, "format");
    struct suggestion suggestion = {.typed = key->text};
    suggestion_offer_all(&suggestion, formats);
    suggestion_offer_all(&suggestion, pmu_entries(lookup->machine, pmu, "events"));
    if (formats.count) {
        error_hint(lookup->error, "its terms are %s", list_join(lookup->arena, formats, ", "));
    } else if (lookup->catalog->pmu) {
        (void)fail_unknown(lookup->error, key->location,
                           "cannot look up '%s': the terms of '%s' are in its machine's sysfs, and "
                           "--pmu gives only event tables",
                           key->text, lookup->spec->head.text);
        error_hint(lookup->error, "write config=N or an event's name, or add --sysroot");
    }
    suggestion_hint(&suggestion, lookup->error);
    return false;
}

static const char *entry_named(const struct term_encoder *encoder, const char *directory,
                               const char *key)
{
    const struct pmu *pmu = encoder->encoding->pmu;
    return pmu ? pmu_find_entry(encoder->lookup->machine, pmu, directory, key) : NULL;
}

static const char *read_entry(const struct term_encoder *encoder, const char *directory,
                              const char *name, const char *suffix)
{
    return pmu_read(encoder->lookup->machine, encoder->encoding->pmu, directory, name, suffix);
}

/* Applies cpu=, whose value is a CPU, a range or a core PMU. Several such terms add up. */
static bool add_cpus(const struct term_encoder *encoder, const struct term *term)
{
    struct lookup *lookup = encoder->lookup;
    struct evsel *evsel = encoder->evsel;
    const char *text = term->value.text;
    if (!text)
        return fail_at(lookup->error, term->key.location, "'cpu' needs a value, such as cpu=2-5");
    if (!evsel->cpus && !(evsel->cpus = NEW(lookup->arena, struct cpuset, 1)))
        return fail_memory(lookup->error);
    const struct cpuset *online = machine_online(lookup->machine, lookup->error);
    const struct pmu *pmu = machine_pmu(lookup->machine, text);
    if (!online)
        return false;
    if (pmu && pmu->is_core)
        text = cpuset_text(pmu->cpus ? pmu->cpus : online, lookup->arena);
    return cpuset_parse(evsel->cpus, (struct source_location){"cpu term", text, 0}, online,
                        lookup->error);
}

static bool set_per_core(const struct term_encoder *encoder, const struct word *value)
{
    uint64_t number = 1;
    if (value->text && (!parse_number(value->text, &number) || number > 1))
        return fail_at(encoder->lookup->error, value->location, "'percore' is 0 or 1");
    encoder->evsel->per_core = number;
    return true;
}

/* Applies a term that does not name an event. */
static enum match apply_field(const struct term_encoder *encoder, const struct term *term)
{
    const char *key = term->key.text;
    const char *format = entry_named(encoder, "format", key);
    if (format) {
        struct field field;
        const char *text = read_entry(encoder, "format", format, "");
        if (!text || !field_parse(text, &field))
            return match_if(fail_at(encoder->lookup->error, term->key.location,
                                    "cannot parse %s/format/%s", encoder->encoding->pmu->directory,
                                    format));
        return match_if(store_value(encoder, term, field));
    }
    for (size_t word = 0; word < CONFIG_WORDS; word++)
        if (text_equal_nocase(key, config_names[word]))
            return match_if(store_value(encoder, term, (struct field){word, UINT64_MAX}));
    if (glob_matches_nocase(sampling_terms, key))
        return MATCH_FOUND;
    if (text_equal_nocase(key, "period"))
        return match_if(!term->value.text ||
                        spec_parse_period(&term->value, &encoder->evsel->sample_period,
                                          encoder->lookup->error));
    if (text_equal_nocase(key, "cpu"))
        return match_if(add_cpus(encoder, term));
    if (text_equal_nocase(key, "percore"))
        return match_if(set_per_core(encoder, &term->value));
    if (text_equal_nocase(key, "name") && term->value.text) {
        encoder->evsel->name = term->value.text;
        encoder->evsel->spec = encoder->lookup->spec->whole.text;
        return MATCH_FOUND;
    }
    return MATCH_NONE;
}

static bool apply_definition(const struct term_encoder *encoder, const struct word *key,
                             const char *alias)
{
    struct lookup *lookup = encoder->lookup;
    const char *text = read_entry(encoder, "events", alias, "");
    const struct source_location source = {
        arena_printf(lookup->arena, "%s/events/%s:", encoder->encoding->pmu->directory, alias),
        text ? text : "", 0};
    term_list definition = {0};
    if (!spec_parse_terms(lookup->arena, source, &definition, lookup->error))
        return false;
    EACH (term, definition) {
        /* A '?' is a blank for the user to fill in. */
        if (term->value.text && strcmp(term->value.text, "?") == 0) {
            if (!FIND(typed, *encoder->typed, text_equal_nocase(typed->key.text, term->key.text)))
                return fail_at(lookup->error, key->location, "'%s' needs a value for '%s'", alias,
                               term->key.text) ||
                       with_hint(lookup->error, "write %s/%s,%s=N/", encoder->encoding->pmu_name,
                                 alias, term->key.text);
            continue;
        }
        const enum match match = apply_field(encoder, term);
        if (match != MATCH_FOUND)
            return match == MATCH_NONE && unknown_key(encoder, &term->key);
    }
    return true;
}

static bool is_set(const char *flag)
{
    return flag && strcmp(flag, "0") != 0;
}

/*
 * Until "perf/x86/intel/uncore: Add per-scheduler IMC CAS count events", the driver gave these CPUs
 * the names of Sapphire Rapids, whose event 0x05 counts a whole channel and not half of one.
 */
static struct count_status errata_of_alias(struct catalog *catalog, const struct pmu *pmu,
                                           const char *alias)
{
    if (!pmu_is_of_family(pmu->name, "uncore_imc") ||
        !glob_matches("cas_count_@(read|write)", alias))
        return (struct count_status){0};
    const char *cpu = catalog_cpu(catalog)->table;
    if (!cpu || !glob_matches("@(gnr|srf|grr|cwf)", cpu))
        return (struct count_status){0};
    return status_new(STATUS_PARTIAL,
                      "about half of the traffic: on this CPU, the kernel's event counts one "
                      "of each channel's two sub-channels. -M memory_bandwidth and --sweep imc "
                      "count both");
}

/* Finds a generic event that may be named inside the PMU's slashes, as in software/page-faults/. */
static const struct generic *generic_of_pmu(const struct pmu *pmu, const char *name)
{
    const struct generic *generic = generic_named(name);
    if (!generic)
        generic = generic_cache_alias(name);
    if (!generic || generic->type == GENERIC_TOOL)
        return NULL;
    const bool fits =
        generic->type == PERF_TYPE_SOFTWARE ? pmu->type == PERF_TYPE_SOFTWARE : pmu->is_core;
    return fits ? generic : NULL;
}

/* Applies a bare key that names an event: a sysfs alias, a raw code or a generic core event. */
static enum match apply_event(const struct term_encoder *encoder, const struct word *key)
{
    struct encoding *encoding = encoder->encoding;
    const char *alias = entry_named(encoder, "events", key->text);
    if (alias) {
        const char *scale = read_entry(encoder, "events", alias, ".scale");
        encoder->evsel->scale = scale ? strtod(scale, NULL) : 0;
        encoder->evsel->unit = read_entry(encoder, "events", alias, ".unit");
        encoder->evsel->is_level = is_set(read_entry(encoder, "events", alias, ".snapshot"));
        if (encoding_is_uncore(encoding)) {
            encoder->evsel->per_package = is_set(read_entry(encoder, "events", alias, ".per-pkg"));
            encoder->evsel->status =
                errata_of_alias(encoder->lookup->catalog, encoding->pmu, alias);
        } else {
            encoder->evsel->is_averaged = encoder->evsel->is_level;
        }
        const struct generic *same = encoding->pmu->is_core ? generic_named(alias) : NULL;
        encoder->evsel->meaning = same ? same->name : NULL;
        return match_if(apply_definition(encoder, key, alias));
    }
    if (!encoding->pmu || entry_named(encoder, "format", key->text))
        return MATCH_NONE;
    uint64_t code = 0;
    if (text_starts_with_nocase(key->text, "r") && parse_hex(key->text + 1, &code)) {
        encoding->config[0] = code;
        return MATCH_FOUND;
    }
    const struct generic *generic = generic_of_pmu(encoding->pmu, key->text);
    if (!generic)
        return MATCH_NONE;
    encoding->type = generic->type;
    encoding->config[0] = generic->config;
    return MATCH_FOUND;
}

bool terms_apply(struct lookup *lookup, const term_list *terms, struct evsel *evsel,
                 struct encoding *encoding)
{
    const struct term_encoder encoder = {lookup, terms, evsel, encoding};

    /* The event is applied first wherever it stands, so that the fields typed beside it win. */
    const struct term *event = NULL;
    EACH (term, *terms) {
        const enum match match = term->value.text ? MATCH_NONE : apply_event(&encoder, &term->key);
        if (match == MATCH_FAILED)
            return false;
        if (match == MATCH_FOUND && event)
            return fail_at(lookup->error, term->key.location,
                           "'%s' and '%s' are two events; give each its own slashes",
                           event->key.text, term->key.text);
        if (match == MATCH_FOUND)
            event = term;
    }
    uint64_t named[CONFIG_WORDS];
    memcpy(named, encoding->config, sizeof named);
    EACH (term, *terms) {
        const enum match match = term == event ? MATCH_FOUND : apply_field(&encoder, term);
        if (match != MATCH_FOUND)
            return match == MATCH_NONE && unknown_key(&encoder, &term->key);
    }
    if (memcmp(named, encoding->config, sizeof named) != 0)
        evsel->meaning = NULL;
    return true;
}
