/* From specs to events: finds each name's source, and settles the domain that it will count in. */
#pragma once

#include "event/event.h"
#include "metric/definition.h"
#include "vendor/catalog.h"

struct resolver {
    struct machine *machine; /* its arena holds the results */
    struct catalog *catalog;
    definition_list definitions; /* the user's own; of two with one name, the first holds */
    unsigned domain;             /* for events with no modifier, or 0 for all that is allowed */
    bool system_wide;
    const struct pmu *core_type; /* for events that several kinds of core have; NULL for all */
    bool skip_unknown;
    string_list *warnings;
};

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error);
/* Adds each metric, and before them the events that they need and events lacks. */
bool resolve_metrics(const struct resolver *resolver, const struct spec_list *specs,
                     event_list *events, struct error *error);
/* Parses a list and resolves it, without stand-ins. */
bool resolve_text(const struct resolver *resolver, const char *text, event_list *events,
                  struct error *error);
