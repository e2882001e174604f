#include "event/catalog_parts.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "event/terms.h"
#include "vendor/catalog_encode.h"
#include "vendor/pmu_rules.h"
#include "vendor/x86_constraints.h"

static void apply_core_rules(struct arena *arena, const char *cpu, struct encoding *encoding)
{
    const uint64_t config = encoding->config[0];
    power_code_list codes = power_alternates(arena, cpu, config);
    const uint64_t twin = pmu_rules_fixed_twin(cpu, config);
    if (twin && !FIND(code, codes, *code == twin))
        APPEND(arena, codes, twin);
    ARRAY(struct alternative) others = {0};
    EACH (code, codes)
        APPEND(arena, others,
               (struct alternative){*code, pmu_rules_counters(cpu, *code),
                                    pmu_rules_selector(cpu, *code)});
    encoding->counters = pmu_rules_counters(x86_core_name(cpu, encoding->pmu_name), config);
    encoding->selector = pmu_rules_selector(cpu, config);
    encoding->alternatives = others.items;
    encoding->alternative_count = others.count;
}

uint64_t encoding_default_filter(struct catalog *catalog, const struct encoding *encoding)
{
    const char *cpu = catalog_cpu(catalog)->table;
    if (!cpu || !text_starts_with_nocase(encoding->pmu_name, "uncore_"))
        return 0;
    return x86_default_filter(x86_uncore_name(cpu, encoding->pmu_name), encoding->config[0]);
}

bool pmu_is_box(struct arena *arena, const struct pmu *pmu, int box)
{
    const char *suffix = pmu->name + strlen(pmu_family_name(arena, pmu->name));
    return box == NO_BOX || box == (*suffix ? strtol(suffix + 1, NULL, 10) : 0);
}

void evsel_note_core_types(const struct lookup *lookup, struct evsel *evsel)
{
    struct machine *machine = lookup->machine;
    if (!evsel->parts.count || evsel->parts.count >= machine_core_types(machine) ||
        (lookup->core_type && FIND(part, evsel->parts, part->pmu == lookup->core_type)))
        return;
    string_list names = {0};
    EACH (part, evsel->parts)
        APPEND(machine->arena, names, part->pmu_name);
    evsel->note = arena_printf(machine->arena, "counts only while on a %s CPU",
                               list_join(machine->arena, names, " or "));
}

/* The kernel assigns the counters, so where its driver's rules are known, they are what limits. */
static void limit_counters(struct catalog *catalog, const struct catalog_event *event,
                           struct encoding *encoding)
{
    const char *cpu = catalog_cpu(catalog)->table ?: "";
    if (catalog_event_is_core(event))
        apply_core_rules(catalog->machine->arena, cpu, encoding);
    else
        encoding->counters =
            x86_counters(x86_uncore_name(cpu, encoding->pmu_name), encoding->config[0]);
    const bool has_rules = catalog_event_is_core(event) &&
                           x86_general_counters(x86_core_name(cpu, encoding->pmu_name), true);
    if (!encoding->counters && !has_rules)
        encoding->counters = event->counters;
}

/* The boxes of a client CPU call their threshold cmask or threshold, and a server's thresh. */
static term_list respell_threshold(struct machine *machine, const struct pmu *formats,
                                   term_list typed)
{
    static const char names[][10] = {"threshold", "cmask", "thresh"};
    term_list terms = {0};
    struct field field;
    EACH (term, typed) {
        struct term copy = *term;
        for (size_t i = 0; i < LENGTH(names) && strcmp(term->key.text, "thresh") == 0; i++)
            if (pmu_field(machine, formats, names[i], &field))
                copy.key.text = names[i];
        APPEND(machine->arena, terms, copy);
    }
    return terms;
}

/* Adds the event's parts on PMUs of one family, which share their formats and so its config. */
static bool add_parts(struct lookup *lookup, const struct catalog_choice *choice,
                      const struct catalog_event *event, pmu_family pmus, struct evsel *evsel)
{
    const struct pmu *first = pmus.count ? pmus.items[0] : NULL;
    struct encoding encoding =
        first ? encoding_on_pmu(first) : encoding_of_type(lookup->machine, PERF_TYPE_RAW, 0);
    encoding.pmu = catalog_formats(lookup->catalog, event->pmu, first);
    if (!encoding.pmu)
        return fail_memory(lookup->error);
    const char *refusal =
        catalog_event_encode(lookup->machine, event, encoding.pmu, encoding.config);
    if (refusal) {
        evsel->status = status_new(STATUS_UNSUPPORTED, refusal);
        return true;
    }
    const term_list terms = respell_threshold(lookup->machine, encoding.pmu, choice->terms);
    if (!terms_apply(lookup, &terms, evsel, &encoding))
        return false;
    if (!encoding.config[1])
        encoding.config[1] = encoding_default_filter(lookup->catalog, &encoding);
    limit_counters(lookup->catalog, event, &encoding);
    encoding.pmu = NULL;
    if (!first)
        APPEND(lookup->arena, evsel->parts, encoding);
    EACH (pmu, pmus) {
        encoding.pmu = *pmu;
        encoding.pmu_name = (*pmu)->name;
        encoding.type = (*pmu)->type;
        APPEND(lookup->arena, evsel->parts, encoding);
    }
    return true;
}

static pmu_family chosen_pmus(struct lookup *lookup, const struct catalog_event *event, int box)
{
    const pmu_family all = catalog_event_pmus(lookup->catalog, event);
    pmu_family pmus = {0};
    EACH (pmu, all)
        if (pmu_is_box(lookup->arena, *pmu, box))
            APPEND(lookup->arena, pmus, *pmu);
    return pmus;
}

static struct count_status lack_of_pmu(struct lookup *lookup, const struct catalog_event *event,
                                       int box)
{
    struct arena *arena = lookup->arena;
    if (catalog_event_is_core(event) && !machine_has_core_pmu(lookup->machine))
        return no_core_pmu;
    if (catalog_event_is_core(event))
        return unsupported_because(
            arena, "an event of the small cores, and this machine has no %s PMU", event->pmu);
    if (event->identifier && machine_family(lookup->machine, event->pmu).count)
        return unsupported_because(arena, "an event of another revision of %s than this machine's",
                                   event->pmu);
    return unsupported_because(
        arena,
        "the kernel offers no PMU for it: there is no %s%s in /sys/bus/event_source/devices%s",
        event->pmu, box > 0 ? arena_printf(arena, "_%d", box) : "",
        text_starts_with_nocase(event->pmu, "amd_") ? "; it needs the module amd_uncore" : "");
}

/* Without a core PMU, the big cores' event still gets its code, so that it can be shown. */
static bool needs_no_pmu(const struct catalog_event *event)
{
    return strcmp(event->pmu, CORE_PMU) == 0 || strcmp(event->pmu, "cpu_core") == 0;
}

enum match catalog_parts_add(struct lookup *lookup, const struct catalog_choice *choice)
{
    struct evsel evsel = {.name = choice->label};
    const struct catalog_event *first = choice->events.items;
    EACH (event, choice->events) {
        const pmu_family pmus = chosen_pmus(lookup, event, choice->box);
        /* Kinds of core add up. Of two uncore PMUs that share a name, the first that is here
         * counts. */
        const bool is_settled =
            evsel.parts.count && !(catalog_event_is_core(first) && catalog_event_is_core(event));
        if (is_settled || !(pmus.count || needs_no_pmu(event)))
            continue;
        first = event;
        if (!add_parts(lookup, choice, event, pmus, &evsel))
            return MATCH_FAILED;
    }
    if (evsel.status.reason)
        evsel = (struct evsel){.name = evsel.name, .status = evsel.status};
    else if (!evsel.parts.count)
        evsel.status = lack_of_pmu(lookup, first, choice->box);
    else if (catalog_event_is_core(first))
        evsel_note_core_types(lookup, &evsel);
    evsel.scale = first->scale == 1 ? 0 : first->scale;
    evsel.unit = first->unit;
    if (!modifiers_add_parts(&evsel.modifiers, &(struct spec){.parts = choice->modifiers}, 0,
                             lookup->error))
        return MATCH_FAILED;
    return lookup_add(lookup, evsel, NULL, lookup->spec->parts.count);
}
