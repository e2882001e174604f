/* Expands a name that stands for a formula, through any other such names, down to evsels. */
#pragma once

#include "base/text.h"
#include "event/event.h"
#include "metric/builtin.h"

/* What gives names their meaning: the machine, its catalog and the user's choices. */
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

/* Finds a name that has no definition. If suggests is set, an unknown one gets a suggestion. */
bool resolver_find(const struct resolver *resolver, const struct spec *spec, bool suggests,
                   evsel_list *evsels, struct error *error);
/* Finds the nearest name among the user's definitions and the built-in kinds from first_kind on. */
struct suggestion resolver_suggest(const struct resolver *resolver, const char *typed,
                                   enum builtin_kind first_kind);

/* Whether spec names a definition of the user's, a preset or a metric. */
bool resolver_defines(const struct resolver *resolver, const struct spec *spec);
bool expand_event(const struct resolver *resolver, const struct spec *spec, struct event *event,
                  struct error *error);

/* Fails if the user's definitions for this CPU refer to each other in a cycle. */
bool definitions_check(const struct resolver *resolver, struct error *error);
/* Whether a definition's own formula has that name in it. */
bool definition_mentions(const struct definition *definition, const char *name);
