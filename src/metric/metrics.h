/* The events of -M and of --topdown: the metrics, after the counts that they are made of. */
#pragma once

#include "metric/resolve.h"

/* Adds the metrics, after any of their operands that are not among the events yet. */
bool resolve_metrics(const struct resolver *resolver, const struct spec_list *specs,
                     event_list *events, struct error *error);
/* Likewise adds this CPU's top-down tree to that level: depth first, for each kind of core. */
bool resolve_topdown(const struct resolver *resolver, int level, event_list *events,
                     struct error *error);
