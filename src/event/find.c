#include "event/find.h"

#include <linux/perf_event.h>
#include <string.h>

#include "event/foreign.h"
#include "event/generic.h"
#include "event/terms.h"
#include "machine/pmu.h"

/* PAPI lists libpfm4's names: perf::CYCLES, and the kernel's, as in PERF_COUNT_SW_PAGE_FAULTS. */
static const struct generic *generic_of(struct arena *arena, const struct spec *spec)
{
    static const char irregular[][2][16] = {{"REF_CPU_CYCLES", "ref-cycles"},
                                            {"PAGE_FAULTS_MIN", "minor-faults"},
                                            {"PAGE_FAULTS_MAJ", "major-faults"}};
    const char *name = spec->head.text;
    if (spec->table.text && !text_equal_nocase(spec->table.text, "perf"))
        return NULL;
    if (!text_starts_with_nocase(name, "PERF_COUNT_HW_") &&
        !text_starts_with_nocase(name, "PERF_COUNT_SW_"))
        return generic_named(name);
    name += strlen("PERF_COUNT_HW_");
    for (size_t i = 0; i < LENGTH(irregular); i++)
        if (text_equal_nocase(name, irregular[i][0]))
            return generic_named(irregular[i][1]);
    return generic_named(text_replace(arena, name, "_", '-'));
}

static enum match generic_find(struct lookup *lookup)
{
    const struct generic *event = generic_of(lookup->arena, lookup->spec);
    if (!event && !lookup->spec->table.text &&
        !FIND(part, lookup->spec->parts, !is_modifier_text(part->text)))
        event = generic_cache_alias(lookup->spec->head.text);
    if (!event)
        return MATCH_NONE;
    struct evsel evsel = {0};
    if (text_starts_with_nocase(lookup->spec->head.text, "L2"))
        evsel.note = "as in perf, L2 here means the last-level cache, which is usually L3";
    struct encoding encoding = {0};
    if (event->type == GENERIC_TOOL && event->config == TOOL_MAX_RSS)
        evsel = (struct evsel){.is_tool_clock = true,
                               .clock = TOOL_MAX_RSS,
                               .is_level = true,
                               .unit = "bytes",
                               .note = "the peak of the largest process, not a sum over processes"};
    else if (event->type == GENERIC_TOOL)
        evsel = (struct evsel){
            .is_tool_clock = true, .clock = (enum tool_clock)event->config, .unit = "ns"};
    else
        encoding = encoding_of_type(lookup->machine, event->type, event->config);
    if (!terms_apply(lookup, &lookup->spec->terms, &evsel, &encoding))
        return MATCH_FAILED;
    return lookup_add(lookup, evsel, evsel.is_tool_clock ? NULL : &encoding, 0);
}

/* Newer perfs list the times that they take themselves under a PMU: tool/duration_time/. */
static enum match tool_find(struct lookup *lookup)
{
    struct spec bare = *lookup->spec;
    if (!bare.terms.count || !text_equal_nocase(bare.head.text, "tool"))
        return MATCH_NONE;
    bare.head = bare.terms.items[0].key;
    bare.terms.items++;
    bare.terms.count--;
    const struct generic *event = generic_named(bare.head.text);
    if (!event || event->type != GENERIC_TOOL)
        return match_if(fail_at(lookup->error, bare.head.location,
                                "tool has only duration_time, user_time, system_time and max_rss"));
    const struct spec *typed = lookup->spec;
    lookup->spec = &bare;
    const enum match match = generic_find(lookup);
    lookup->spec = typed;
    return match;
}

/* Finds an event that is given by number: a raw code (r1a8), or a type and a config (1:2). */
static enum match raw_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const char *head = spec->head.text;
    uint64_t type = PERF_TYPE_RAW;
    uint64_t config = 0;
    size_t first_modifier = 0;
    if (spec->table.text)
        return MATCH_NONE;
    if (spec->parts.count && parse_number(head, &type) && type <= UINT32_MAX &&
        parse_number(spec->parts.items[0].text, &config))
        first_modifier = 1;
    else if (!text_starts_with_nocase(head, "r") || !parse_hex(head + 1, &config))
        return MATCH_NONE;

    struct evsel evsel = {0};
    struct encoding encoding = encoding_of_type(lookup->machine, (uint32_t)type, config);
    if (!terms_apply(lookup, &spec->terms, &evsel, &encoding))
        return MATCH_FAILED;
    return lookup_add(lookup, evsel, &encoding, first_modifier);
}

/* The sources are asked cheapest first. vendor_find loads libpfm4, and the last one guesses. */
static enum match (*const sources[])(struct lookup *) = {
    generic_find,      tool_find,  simulated_find,  raw_find,    breakpoint_find,   rapl_find,
    catalog_name_find, sysfs_find, tracepoint_find, vendor_find, tracepoint_assume,
};

/* Recognizes a generic event by its encoding, so that every spelling of it is treated the same. */
static void recognize_generic(struct evsel *evsel)
{
    const struct encoding *first = evsel->parts.items;
    const struct generic *generic = first ? generic_encoded(first->type, first->config[0]) : NULL;
    if (generic)
        evsel->meaning = generic->name;
    if (evsel_is_cpu_time(evsel))
        evsel->unit = "ns";
    evsel->kernel_only |= evsel_means(evsel, "context-switches") ||
                          evsel_means(evsel, "cpu-migrations") ||
                          evsel_means(evsel, "cgroup-switches");
}

/* Marks an uncore clock to be averaged over its boxes, since a sum of clocks means nothing. */
static void average_clock(struct evsel *evsel, const struct spec *spec)
{
    const struct encoding *first = evsel->parts.items;
    if (!first || !encoding_is_uncore(first))
        return;
    const char *name = text_is_glob(spec->whole.text) ? evsel->name : spec->whole.text;
    /* Client CPUs have one uncore clock, which the kernel shows on the first box alone. */
    if (strcmp(first->pmu_name, "uncore_cbox_0") == 0 && first->config[0] == 0xff)
        evsel->parts.count = 1;
    /* On Intel's boxes 0xff is the fixed clock, and 0 is the programmable one or nothing. */
    const bool has_clock_code = text_starts_with_nocase(first->pmu_name, "uncore_") &&
                                (first->config[0] == 0xff || first->config[0] == 0);
    evsel->is_averaged =
        has_clock_code || strcasestr(name, "clockticks") || strcasestr(name, "dclk");
}

/* Each kind of core has its own PMU, which a generic event names in its config's upper half. */
static void spread_over_core_types(struct machine *machine, const struct pmu *wanted,
                                   struct evsel *evsel)
{
    if (!evsel->parts.count || !encoding_is_core(evsel->parts.items) ||
        machine_core_types(machine) < 2)
        return;
    const struct encoding first = evsel->parts.items[0];
    if (!first.pmu) {
        evsel->parts.count = 0;
        EACH (pmu, machine_pmus(machine)->all) {
            struct encoding part = first;
            if (!pmu->is_core || !(part.pmu = pmu_load(machine, pmu)))
                continue;
            part.pmu_name = pmu->name;
            part.type = first.type == PERF_TYPE_RAW ? pmu->type : first.type;
            APPEND(machine->arena, evsel->parts, part);
        }
    }
    EACH (part, evsel->parts) {
        part->on_one_core_type = true;
        if (encoding_is_generic(part))
            part->config[0] |= (uint64_t)part->pmu->type << 32;
        if (wanted && part->pmu == wanted) {
            evsel->parts.items[0] = *part;
            evsel->parts.count = 1;
            return;
        }
    }
}

static bool is_unimplemented(struct machine *machine, const struct encoding *part)
{
    if (!encoding_is_core(part) || encoding_is_generic(part))
        return false;
    EACH (pmu, machine_pmus(machine)->all)
        if (part->pmu ? pmu == part->pmu : pmu->is_core)
            return arm_lacks_event(machine, pmu, part->config[0]);
    return false;
}

static void drop_unimplemented(struct machine *machine, struct evsel *evsel)
{
    size_t kept = 0;
    EACH (part, evsel->parts)
        if (!is_unimplemented(machine, part))
            evsel->parts.items[kept++] = *part;
    if (evsel->parts.count && !kept) {
        evsel->status = unsupported_because(
            machine->arena,
            "this CPU does not implement that Arm event, which would always read 0. "
            "/sys/bus/event_source/devices/%s/events lists those that it does",
            evsel->parts.items[0].pmu_name);
        evsel->parts.items = NULL;
        evsel->parts.capacity = 0;
    }
    evsel->parts.count = kept;
}

enum match find_evsels(struct catalog *catalog, const struct pmu *core_type,
                       const struct spec *spec, evsel_list *evsels, struct error *error)
{
    struct machine *machine = catalog->machine;
    struct lookup lookup = {machine->arena, machine, catalog, spec, error, {0}, core_type};
    enum match match = MATCH_NONE;
    for (size_t i = 0; i < LENGTH(sources) && match == MATCH_NONE; i++)
        match = sources[i](&lookup);
    *evsels = lookup.found;
    EACH (evsel, *evsels) {
        recognize_generic(evsel);
        evsel->names_core_type = core_type || spec->table.text ||
                                 (spec->has_terms && machine_pmu(machine, spec->head.text));
        evsel->names_absent_pmu =
            spec->has_terms && !evsel->parts.count && sysfs_is_absent_pmu(machine, spec->head.text);
        if (spec->sample_period)
            evsel->sample_period = spec->sample_period;
        average_clock(evsel, spec);
        spread_over_core_types(machine, core_type, evsel);
        drop_unimplemented(machine, evsel);
    }
    return match;
}

void find_explain_unknown(struct catalog *catalog, const struct spec *spec,
                          struct suggestion suggestion, struct error *error)
{
    struct machine *machine = catalog->machine;
    const bool two_words = spec->parts.count && !is_modifier_text(spec->parts.items[0].text);
    const char *name = spec->head.text;
    generic_suggest(&suggestion);
    sysfs_suggest(machine, &suggestion);
    catalog_name_suggest(catalog, &suggestion);
    vendor_suggest(catalog, &suggestion);
    if (two_words) {
        name = arena_printf(machine->arena, "%s:%s", name, spec->parts.items[0].text);
        struct suggestion tracepoint = {.typed = name};
        tracepoint_suggest(machine, &tracepoint);
        if (tracepoint.best[0])
            suggestion = tracepoint;
    }
    if (spec->table.text)
        name = arena_printf(machine->arena, "%s::%s", spec->table.text, name);
    (void)fail_unknown(error, spec->whole.location, "unknown event '%s'", name);
    const char *gap = foreign_gap(catalog, spec);
    if (gap && !spec->has_terms && (strchr(spec->head.text, '_') || spec->table.text))
        error_hint(error, "%s", gap);
    if (!spec->table.text || !text_equal_nocase(suggestion.best, spec->head.text))
        suggestion_hint(&suggestion, error);
}
