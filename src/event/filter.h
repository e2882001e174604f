/* Filters on a tracepoint's fields. The kernel evaluates them, and is the judge of their syntax. */
#pragma once

#include "event/event.h"

/* Gives the filter to each of the event's terms, which must be tracepoints. */
bool filter_attach(struct arena *arena, struct event *event, const char *filter,
                   struct error *error);
/* Fills error for a filter that the kernel refused with that errno, and yields false. */
bool filter_explain(const struct machine *machine, const struct evsel *evsel, int cause,
                    struct error *error);
