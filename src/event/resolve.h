/* From specs to events: finds each name's source, and settles the domain that it will count in. */
#pragma once

#include "event/catalog.h"
#include "event/event.h"

struct resolver {
    struct machine *machine; /* its arena holds the results */
    struct catalog *catalog;
    unsigned domain; /* for events with no modifier, or 0 for all that is allowed */
    bool system_wide;
    bool skip_unknown;
    string_list *warnings;
};

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error);
