/* One encoding, spelt as perf stat -e takes it and as the fields of perf_event_attr. */
#pragma once

#include "event/event.h"

/* It uses the PMU's own field names where sysfs has them. */
const char *syntax_for_perf(struct machine *machine, const struct evsel *evsel,
                            const struct encoding *encoding);
const char *syntax_attributes(struct arena *arena, const struct evsel *evsel,
                              const struct encoding *encoding);
