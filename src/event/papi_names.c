/* libpfm4's names that need none of its tables: RAPL's, and Intel's architectural events. */
#include <string.h>

#include "event/catalog_parts.h"
#include "event/terms.h"
#include "event/vendor_words.h"

/* RAPL_ENERGY_PKG is power/energy-pkg/, which the kernel has on more CPUs than libpfm4 knows. */
enum match rapl_find(struct lookup *lookup)
{
    static const char domains[][2][14] = {{"PKG", "energy-pkg"},
                                          {"CORES", "energy-cores"},
                                          {"DRAM", "energy-ram"},
                                          {"GPU", "energy-gpu"},
                                          {"PSYS", "energy-psys"}};
    static const char start[] = "RAPL_ENERGY_";
    const struct spec *spec = lookup->spec;
    if (spec->has_terms || !text_starts_with_nocase(spec->head.text, start) ||
        (spec->table.text && !glob_matches_nocase("?(amd64_)rapl", spec->table.text)))
        return MATCH_NONE;
    for (size_t i = 0; i < LENGTH(domains); i++) {
        if (!text_equal_nocase(spec->head.text + strlen(start), domains[i][0]))
            continue;
        const struct pmu *pmu = machine_pmu(lookup->machine, "power");
        if (!pmu || !pmu_find_entry(lookup->machine, pmu, "events", domains[i][1]))
            return lookup_refuse(
                lookup, unsupported_because(lookup->arena,
                                            "the kernel offers no such energy counter: there is no "
                                            "power/events/%s in /sys/bus/event_source/devices",
                                            domains[i][1]));
        struct term term = {.key = {domains[i][1], spec->head.location}};
        struct evsel evsel = {0};
        struct encoding encoding = encoding_on_pmu(pmu);
        if (!terms_apply(lookup, &(term_list){&term, 1, 1}, &evsel, &encoding))
            return MATCH_FAILED;
        return lookup_add(lookup, evsel, &encoding, 0);
    }
    return MATCH_NONE;
}

static const struct {
    char names[64];
    char terms[24];
} architectural_events[] = {
    {"UNHALTED_CORE_CYCLES", "event=0x3c"},
    {"INSTRUCTION?(S)_RETIRED", "event=0xc0"},
    {"UNHALTED_REFERENCE_CYCLES", "event=0x0,umask=0x3"},
    {"@(LLC|LAST_LEVEL_CACHE)_REFERENCES", "event=0x2e,umask=0x4f"},
    {"@(LLC|LAST_LEVEL_CACHE)_MISSES", "event=0x2e,umask=0x41"},
    {"BRANCH_INSTRUCTIONS_RETIRED", "event=0xc4"},
    {"MISPREDICTED_BRANCH_RETIRED", "event=0xc5"},
};

/* Lists the event once for each of the machine's kinds of core. */
static catalog_event_list on_each_core(struct machine *machine, const char *name, const char *terms)
{
    catalog_event_list events = {0};
    EACH (pmu, machine_pmus(machine)->all)
        if (pmu->is_core)
            APPEND(machine->arena, events,
                   (struct catalog_event){.name = name, .pmu = pmu->name, .terms = terms});
    if (!events.count)
        APPEND(machine->arena, events,
               (struct catalog_event){.name = name, .pmu = CORE_PMU, .terms = terms});
    return events;
}

enum match architectural_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const struct cpu *cpu = catalog_cpu(lookup->catalog);
    const char *prefix = spec->table.text;
    const bool is_own = !prefix || text_equal_nocase(prefix, "ix86arch") ||
                        (cpu->table && text_equal_nocase(prefix, cpu->table));
    if (!is_own || strcmp(cpu->vendor, "intel") != 0)
        return MATCH_NONE;
    const struct vendor_words words = vendor_words_sort(lookup->arena, spec, 0, true, true);
    for (size_t i = 0; i < LENGTH(architectural_events) && !words.unknown; i++) {
        if (!glob_matches_nocase(architectural_events[i].names, spec->head.text))
            continue;
        const catalog_event_list events =
            on_each_core(lookup->machine, spec->head.text, architectural_events[i].terms);
        return catalog_parts_add(
            lookup, &(struct catalog_choice){events, NULL, NO_BOX, words.terms, words.modifiers});
    }
    return MATCH_NONE;
}
