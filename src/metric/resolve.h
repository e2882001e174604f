/* From specs to events: finds each name's source, and settles the domain that it will count in. */
#pragma once

#include "metric/expand.h"

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error);
/* Adds each metric, and before them the events that they need and events lacks. */
bool resolve_metrics(const struct resolver *resolver, const struct spec_list *specs,
                     event_list *events, struct error *error);
/* Parses a list and resolves it, without stand-ins. */
bool resolve_text(const struct resolver *resolver, const char *text, event_list *events,
                  struct error *error);
