/* A PMU's counters as the tables describe them: for planning without a kernel, and for choosing. */
#pragma once

#include "event/catalog.h"
#include "event/event.h"

enum { INTEL_SLOTS = 0x400 }; /* the code of the event that leads the top-down ones */

/* Whether its PMU has only so many counters. */
bool bank_is_limited(const struct encoding *encoding);
bool bank_is_shared(const struct encoding *a, const struct encoding *b);
/* The counters that can count an encoding's own config. Unless exact, "any" sets no limit. */
uint32_t bank_allows(struct catalog *catalog, const struct encoding *encoding, bool exact);
/* "PMC1 or PMC3", "counter 0", "any of 4 counters". */
const char *bank_describe(struct catalog *catalog, const struct encoding *encoding,
                          uint32_t counters);
