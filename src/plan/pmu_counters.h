/* Describes a PMU's counters from tables, to plan without a kernel and to choose among codes. */
#pragma once

#include "event/event.h"
#include "vendor/catalog.h"
#include "vendor/x86_constraints.h"

bool pmu_counters_are_limited(const struct encoding *encoding);
bool pmu_counters_are_shared(const struct encoding *a, const struct encoding *b);
/* The counters for the encoding's own code. Unless exact, an event with no limit gets all bits. */
uint32_t pmu_counters_allowed(struct catalog *catalog, const struct encoding *encoding, bool exact);
uint32_t pmu_counters_general(struct catalog *catalog, const struct encoding *encoding);
/* The counters of which the NMI watchdog holds one on that PMU, or 0 if it holds none. */
uint32_t pmu_counters_of_watchdog(struct catalog *catalog, const struct encoding *encoding);

/* What an event needs besides a counter of its own. */
struct demands {
    bool takes_pair;      /* it takes two counters */
    bool halves_counters; /* with SMT on, it leaves its thread half of the counters */
    size_t register_count;
    struct shared_register registers[MOST_SHARED_REGISTERS];
};

struct demands pmu_counters_demands(struct catalog *catalog, const struct encoding *encoding);
/* Whether the encoding is a generic event that the PMU is known to lack, which takes no counter. */
bool pmu_lacks_event(struct catalog *catalog, const struct encoding *encoding);
/* "PMC1 or PMC3", "counter 0", "one of counters 0-3", "any of 4 counters". */
const char *pmu_counters_describe(struct catalog *catalog, const struct encoding *encoding,
                                  uint32_t counters);
