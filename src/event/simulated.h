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

/* Cachegrind's own names for them. */
extern const char sim_count_names[SIM_COUNTS][5];
extern const char not_simulated_reason[];

/* Makes a term one that the simulator counts, or an unsupported one. It is left with no parts. */
void simulated_settle(struct evsel *evsel, unsigned preferred_domain);
