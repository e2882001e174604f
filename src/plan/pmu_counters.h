/* A PMU's counters as the tables describe them: for planning without a kernel, and for choosing. */
#pragma once

#include "event/event.h"
#include "vendor/catalog.h"
#include "vendor/x86_constraints.h"

/* Whether its PMU has only so many counters. */
bool pmu_counters_are_limited(const struct encoding *encoding);
bool pmu_counters_are_shared(const struct encoding *a, const struct encoding *b);
/* The counters that can count an encoding's own config. Unless exact, "any" sets no limit. */
uint32_t pmu_counters_allowed(struct catalog *catalog, const struct encoding *encoding, bool exact);
/* All the general counters of the encoding's PMU. */
uint32_t pmu_counters_general(struct catalog *catalog, const struct encoding *encoding);
/* The counters of which the NMI watchdog holds one on that PMU, or 0 if it holds none. */
uint32_t pmu_counters_of_watchdog(struct catalog *catalog, const struct encoding *encoding);

/* What an event needs besides a counter of its own. */
struct demands {
    bool takes_pair;      /* of counters */
    bool halves_counters; /* of its thread, as SMT is on */
    size_t register_count;
    struct shared_register registers[MOST_SHARED_REGISTERS];
};

struct demands pmu_counters_demands(struct catalog *catalog, const struct encoding *encoding);
/* Whether it is a generic event that the PMU is known to lack, and so takes no counter. */
bool pmu_lacks_event(struct catalog *catalog, const struct encoding *encoding);
/* "PMC1 or PMC3", "counter 0", "one of counters 0-3", "any of 4 counters". */
const char *pmu_counters_describe(struct catalog *catalog, const struct encoding *encoding,
                                  uint32_t counters);
