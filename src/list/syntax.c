#include "list/syntax.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/domain.h"
#include "event/generic.h"
#include "event/terms.h"
#include "explain/encoding.h"

static const char *term(struct arena *arena, const char *key, uint64_t value)
{
    return arena_printf(arena, "%s=0x%" PRIx64, key, value);
}

/* The reverse of field_store(). */
static uint64_t field_value(struct field field, const uint64_t config[CONFIG_WORDS])
{
    uint64_t value = 0;
    int next = 0;
    for (uint64_t mask = field.mask; mask; mask &= mask - 1)
        value |= (config[field.word] >> __builtin_ctzll(mask) & 1) << next++;
    return value;
}

/* Fields overlap, so one is used only if it holds no bit that another has given. */
static string_list named_fields(struct machine *machine, const struct pmu *pmu,
                                const struct encoding *encoding)
{
    struct arena *arena = machine->arena;
    const string_list formats = pmu_entries(machine, pmu, "format");
    string_list names = text_split(arena, "event,umask", ",");
    EACH (name, formats)
        APPEND(arena, names, *name);

    uint64_t given[CONFIG_WORDS] = {0};
    string_list terms = {0};
    EACH (name, names) {
        const char *format = pmu_read(machine, pmu, "format", *name, "");
        struct field field;
        if (!format || !field_parse(format, &field) || (given[field.word] & field.mask))
            continue;
        const uint64_t value = field_value(field, encoding->config);
        if (value || name == names.items) {
            given[field.word] |= field.mask;
            APPEND(arena, terms, term(arena, *name, value));
        }
    }
    for (size_t i = 0; i < CONFIG_WORDS; i++)
        if (encoding->config[i] & ~given[i])
            return (string_list){0};
    return terms;
}

static const char *letters(struct arena *arena, const struct evsel *evsel)
{
    const struct modifiers *modifiers = &evsel->modifiers;
    const unsigned domain = modifiers->domain == DOMAIN_ALL ? 0 : modifiers->domain;
    return arena_printf(arena, "%s%s%s%s%s%s%s%s", domain & DOMAIN_USER ? "u" : "",
                        domain & DOMAIN_KERNEL ? "k" : "", domain & DOMAIN_HYPERVISOR ? "h" : "",
                        modifiers->no_idle ? "I" : "", modifiers->guest ? "G" : "",
                        modifiers->host ? "H" : "", modifiers->pinned ? "D" : "",
                        modifiers->exclusive ? "e" : "");
}

const char *syntax_for_perf(struct machine *machine, const struct evsel *evsel,
                            const struct encoding *encoding)
{
    struct arena *arena = machine->arena;
    const char *suffix = letters(arena, evsel);
    const char *colon = *suffix ? ":" : "";
    /* On a hybrid CPU, the upper half of a generic event's config names the PMU. */
    const uint64_t config =
        encoding->on_one_core_type ? (uint32_t)encoding->config[0] : encoding->config[0];
    const struct generic *generic = generic_encoded(encoding->type, config);
    if (generic && encoding->on_one_core_type)
        return arena_printf(arena, "%s/%s/%s", encoding->pmu_name, generic->name, suffix);
    if (generic)
        return arena_printf(arena, "%s%s%s", generic->name, colon, suffix);
    if (encoding->type == PERF_TYPE_TRACEPOINT || encoding->type == PERF_TYPE_BREAKPOINT)
        return evsel->name;
    if (encoding->type < PERF_TYPE_MAX && encoding->type != PERF_TYPE_RAW)
        return arena_printf(arena, "%" PRIu32 ":0x%" PRIx64 "%s%s", encoding->type,
                            encoding->config[0], colon, suffix);

    const struct pmu *pmu =
        encoding->pmu ? encoding->pmu : machine_pmu(machine, encoding->pmu_name);
    string_list terms = pmu ? named_fields(machine, pmu, encoding) : (string_list){0};
    if (!terms.count) {
        terms = encoding_words(arena, encoding);
        /* A raw code needs no PMU name, which differs among Arm machines. */
        if (encoding->type == PERF_TYPE_RAW && terms.count == 1)
            return arena_printf(arena, "r%" PRIx64 "%s%s", encoding->config[0], colon, suffix);
    }
    return arena_printf(arena, "%s/%s/%s", encoding->pmu_name, list_join(arena, terms, ","),
                        suffix);
}

const char *syntax_attributes(struct arena *arena, const struct evsel *evsel,
                              const struct encoding *encoding)
{
    string_list words = encoding_words(arena, encoding);
    if (encoding->watch_access)
        APPEND(arena, words, term(arena, "bp_type", encoding->watch_access));
    const string_list excluded = domain_exclusions(arena, evsel);
    EACH (name, excluded)
        APPEND(arena, words, arena_printf(arena, "exclude_%s=1", *name));
    return arena_printf(arena, "type=%" PRIu32 " %s", encoding->type, list_join(arena, words, " "));
}
