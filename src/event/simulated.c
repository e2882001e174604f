#include "event/simulated.h"

#include "event/source.h"

const char sim_count_names[SIM_COUNTS][5] = {"Ir",   "I1mr", "ILmr", "Dr",  "D1mr", "DLmr", "Dw",
                                             "D1mw", "DLmw", "Bc",   "Bcm", "Bi",   "Bim"};

const char not_simulated_reason[] =
    "the simulator counts only instructions, branches, loads, stores, and misses in level 1 and "
    "in the last level, which PAPI's names call L3";

#define OF(count) (1U << SIM_##count)

static const struct {
    char generic[24];
    uint16_t counts;
} sums[] = {
    {"instructions", OF(FETCHES)},
    {"branches", OF(CONDITIONALS) | OF(INDIRECTS)},
    {"branch-misses", OF(CONDITIONAL_MISSES) | OF(INDIRECT_MISSES)},
    {"branch-loads", OF(CONDITIONALS) | OF(INDIRECTS)},
    {"branch-load-misses", OF(CONDITIONAL_MISSES) | OF(INDIRECT_MISSES)},
    {"cache-references", OF(FETCH_L1_MISSES) | OF(LOAD_L1_MISSES) | OF(STORE_L1_MISSES)},
    {"cache-misses", OF(FETCH_LL_MISSES) | OF(LOAD_LL_MISSES) | OF(STORE_LL_MISSES)},
    {"L1-dcache-loads", OF(LOADS)},
    {"L1-dcache-load-misses", OF(LOAD_L1_MISSES)},
    {"L1-dcache-stores", OF(STORES)},
    {"L1-dcache-store-misses", OF(STORE_L1_MISSES)},
    {"L1-icache-loads", OF(FETCHES)},
    {"L1-icache-load-misses", OF(FETCH_L1_MISSES)},
    {"LLC-loads", OF(LOAD_L1_MISSES)},
    {"LLC-load-misses", OF(LOAD_LL_MISSES)},
    {"LLC-stores", OF(STORE_L1_MISSES)},
    {"LLC-store-misses", OF(STORE_LL_MISSES)},
};

enum match simulated_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (!spec->table.text || !text_equal_nocase(spec->table.text, SIMULATOR_NAME))
        return MATCH_NONE;
    for (enum sim_count count = 0; count < SIM_COUNTS; count++) {
        if (!text_equal_nocase(spec->head.text, sim_count_names[count]))
            continue;
        if (!lookup->machine->is_simulated)
            return lookup_refuse(lookup,
                                 status_new(STATUS_UNSUPPORTED, "this event needs --simulate"));
        return lookup_add(lookup, (struct evsel){.collector_slots = 1U << count}, NULL, 0);
    }
    return MATCH_NONE;
}

static const char *why_not_simulated(const struct evsel *evsel)
{
    const struct modifiers *modifiers = &evsel->modifiers;
    if (evsel_means(evsel, "cycles") || evsel_means(evsel, "ref-cycles"))
        return "the simulator has no model of time, so it gives no cycles";
    if (evsel->is_tool_clock || (evsel->parts.count && !encoding_is_core(evsel->parts.items)))
        return "under --simulate this would measure Valgrind, and not the command; count it in a "
               "run of its own";
    if (!evsel->collector_slots)
        return not_simulated_reason;
    if (modifiers->domain != DOMAIN_USER || modifiers->guest)
        return "the simulator sees user mode alone; use :u or no modifier";
    return NULL;
}

void simulated_settle(struct evsel *evsel, unsigned preferred_domain)
{
    if (!evsel->modifiers.domain)
        evsel->modifiers.domain = preferred_domain ? preferred_domain : DOMAIN_USER;
    for (size_t i = 0; i < LENGTH(sums); i++)
        if (evsel_means(evsel, sums[i].generic))
            evsel->collector_slots = sums[i].counts;
    const char *reason = why_not_simulated(evsel);
    evsel->status = status_new(reason ? STATUS_UNSUPPORTED : STATUS_COUNTED, reason);
    evsel->note = !reason && evsel->collector_slots == (OF(CONDITIONALS) | OF(INDIRECTS))
                      ? "conditional and indirect branches: no direct jumps or calls, nor returns"
                      : NULL;
    evsel->parts.count = 0;
    evsel->is_tool_clock = false;
}

sim_count_set simulated_counts(const event_list *events)
{
    sim_count_set counts = OF(FETCHES);
    EACH (event, *events) {
        const evsel_list evsels = event_counted_evsels(event);
        EACH (evsel, evsels)
            counts |= evsel->collector_slots;
    }
    return counts;
}
