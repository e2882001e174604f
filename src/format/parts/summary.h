/* The sentences that a report has in every format for people. */
#pragma once

#include "result/report.h"

/* What was counted. */
const char *summary_title(struct arena *arena, const struct report *report);
/* How long it took, on average. */
const char *summary_times(struct arena *arena, const struct report *report);
/* How the last run failed, or NULL. */
const char *summary_failure(struct arena *arena, const struct report *report);
