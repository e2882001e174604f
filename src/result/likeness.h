/* Tells whether two reports counted the same thing, so that a change means a change of the work. */
#pragma once

#include "result/report.h"

/* Says why the runs of two reports are unlike, whatever the event; or gives NULL. */
const char *runs_unlike(struct arena *arena, const struct report *a, const struct report *b);
/* Says why their elapsed times are unlike, although their runs may be alike; or gives NULL. */
const char *elapsed_unlike(const struct report *a, const struct report *b);
/* By what share one window of time outlasted the other. It is 0 if both count a command's work. */
value_t durations_gap(const struct report *a, const struct report *b);
/* Says why two counts of one event name measure different things, or gives NULL. */
const char *counts_unlike(struct arena *arena, const struct report *const reports[2],
                          const struct row *const rows[2]);
/* Whether two rows were counted under the same tracepoint filter, or both under none. */
bool rows_share_filter(const struct row *a, const struct row *b);
bool commands_match(const string_list *a, const string_list *b);
/* Whether the report counts other tasks for some time, and not a command's work to its end. */
bool report_is_window(const struct report *report);
