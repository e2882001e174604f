/* The family of uncore boxes that --sweep names, and the events to count on it. */
#pragma once

#include "metric/resolver.h"

struct sweep {
    const char *family; /* the kernel's name for a box, without its number */
    pmu_family boxes;
};

/* cbox and cha both stand for whichever of the two the machine has. */
bool sweep_find(struct machine *machine, const char *unit, struct sweep *sweep,
                struct error *error);
/* Adds the event lists to count when the user names none. */
bool sweep_defaults(const struct resolver *resolver, const struct sweep *sweep, string_list *lists,
                    struct error *error);
/* Fails if an event is counted anywhere but on the sweep's boxes. */
bool sweep_check(struct arena *arena, const struct sweep *sweep, const event_list *events,
                 struct error *error);
