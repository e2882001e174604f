/* From specs to events: finds each name's source, and settles the domain that it will count in. */
#pragma once

#include "metric/expand.h"

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error);
/* Adds the metrics, after any of their operands that are not among the events yet. */
bool resolve_metrics(const struct resolver *resolver, const struct spec_list *specs,
                     event_list *events, struct error *error);
/* Parses an event list and resolves it. Adds no substitute for cycles. */
bool resolve_text(const struct resolver *resolver, const char *text, event_list *events,
                  struct error *error);
