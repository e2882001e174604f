/* The events of --simulate: what Cachegrind counts, and the generic events that those add up to. */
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

#define SIMULATOR_NAME "cachegrind"

/* Cachegrind's name for each enum sim_count. */
extern const char sim_count_names[SIM_COUNTS][5];
extern const char not_simulated_reason[];

/* Maps the evsel to Cachegrind's counts, or marks it unsupported. Either way it loses its parts. */
void simulated_settle(struct evsel *evsel, unsigned preferred_domain);
