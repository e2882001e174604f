/* What to say of a vendor's event name that can't be counted here. */
#pragma once

#include "event/source.h"

/* Why the first table that has the event could not encode it. */
struct miss {
    struct event_table *table;
    const struct pmu_event *event;
    const char *cause;
    const char *stranger; /* the first word that the event does not have, or "" */
};

/* Fails, with the unit masks or modifiers that there are. */
enum match vendor_explain_miss(struct lookup *lookup, const struct miss *miss);
/* Adds an unsupported term, for an event of the CPUs that owners names. */
enum match vendor_refuse_foreign(struct lookup *lookup, const char *owners);
/* The same for a table that we know of and don't have; MATCH_NONE for any other prefix. */
enum match vendor_refuse_missing_table(struct lookup *lookup, const char *prefix);
