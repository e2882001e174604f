/* From specs to events: finds each name's source, and settles the domain that it will count in. */
#pragma once

#include "metric/resolver.h"

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error);
/* Parses an event list and resolves it. Adds no substitute for cycles. */
bool resolve_text(const struct resolver *resolver, const char *text, event_list *events,
                  struct error *error);

struct event event_of(const struct evsel *evsel, int group);
bool resolve_add_event(const struct resolver *resolver, struct event event, event_list *events,
                       struct error *error);
/* With --skip-unknown, turns the error about an unknown name into a warning and a row. */
bool resolve_skip_unknown(const struct resolver *resolver, const struct spec *spec,
                          event_list *events, struct error *error);
/* Gives the spec's cgroup to the events that came from it, which start at index first. */
void events_tie_to_cgroup(const struct spec *spec, const event_list *events, size_t first);
