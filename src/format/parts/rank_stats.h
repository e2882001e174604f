/* How a merged report's counts are spread over its ranks. */
#pragma once

#include "print/columns.h"
#include "result/report.h"

/* With a line of headings. */
struct columns rank_stats_columns(const struct writer *writer, const struct report *report);
/* The sentence that names the slowest. */
const char *rank_stats_slowest(struct arena *arena, const struct report *report);
