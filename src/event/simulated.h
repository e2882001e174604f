/* The events of --simulate: what Callgrind counts, and the generic events that those add up to. */
#pragma once

#include "event/event.h"

enum sim_count {
    SIM_FETCHES,
    SIM_FETCH_L1_MISSES,
    SIM_FETCH_LL_MISSES,
    SIM_LOADS,
    SIM_LOAD_L1_MISSES,
    SIM_LOAD_LL_MISSES,
    SIM_STORES,
    SIM_STORE_L1_MISSES,
    SIM_STORE_LL_MISSES,
    SIM_CONDITIONALS,
    SIM_CONDITIONAL_MISSES,
    SIM_INDIRECTS,
    SIM_INDIRECT_MISSES,
    SIM_COUNTS
};

/* A bit for each enum sim_count. */
typedef unsigned sim_count_set;

/* The counts that each of Callgrind's models adds. Instructions need neither. */
enum {
    SIM_CACHE_COUNTS = (1U << SIM_CONDITIONALS) - (1U << SIM_FETCH_L1_MISSES),
    SIM_BRANCH_COUNTS = (1U << SIM_COUNTS) - (1U << SIM_CONDITIONALS),
};

/* The table of events and presets. Callgrind has its models and their names from Cachegrind. */
#define SIMULATOR_NAME "cachegrind"

/* Callgrind's name for each enum sim_count. */
extern const char sim_count_names[SIM_COUNTS][5];
extern const char not_simulated_reason[];

/* Maps the evsel to Callgrind's counts, or marks it unsupported. Either way it loses its parts. */
void simulated_settle(struct evsel *evsel, unsigned preferred_domain);
/* The counts that the events are made from. */
sim_count_set simulated_counts(const event_list *events);
