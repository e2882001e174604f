/* Filters on a tracepoint's fields. The kernel evaluates them, and is the judge of their syntax. */
#pragma once

#include "event/event.h"

/* Gives the filter to each of the event's evsels, which must be tracepoints. */
bool filter_attach(struct arena *arena, struct event *event, const char *filter,
                   struct error *error);
/* Explains why the kernel refused the evsel's filter; cause is the errno. Returns false. */
bool filter_explain(const struct machine *machine, const struct evsel *evsel, int cause,
                    struct error *error);
