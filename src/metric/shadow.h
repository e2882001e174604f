/*
 * Shadow metrics, as perf calls them: the ratio that stands beside a count, such as IPC beside
 * instructions. Each is the -M metric of that name, worked out from events that are counted anyway.
 */
#pragma once

#include "event/event.h"
#include "vendor/catalog.h"

struct shadow {
    const char *name, *unit;
    formula formula;             /* each step's operand is an enum shadow_operand */
    const struct event *partner; /* the event of SHADOW_PARTNER, or NULL if the formula has none */
};

/*
 * Finds the shadow metric of one of the events. False if it has none, or if the metric needs an
 * event that is not counted under the same conditions.
 */
bool shadow_find(struct catalog *catalog, const event_list *events, const struct event *event,
                 bool is_of_cgroup, struct shadow *shadow);
