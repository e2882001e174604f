/* One encoding, spelt as perf stat -e takes it and as the fields of perf_event_attr. */
#pragma once

#include "event/event.h"

extern const char *const config_names[CONFIG_WORDS];

/* It uses the PMU's own field names where sysfs has them. */
const char *syntax_for_perf(struct machine *machine, const struct term *term,
                            const struct encoding *encoding);
/* The exclude_ bits that are set, without that prefix. */
string_list syntax_exclusions(struct arena *arena, const struct term *term);
const char *syntax_attributes(struct arena *arena, const struct term *term,
                              const struct encoding *encoding);
