/* A comparison in words and columns, for people. */
#pragma once

#include "print/columns.h"
#include "result/comparison.h"

/* "+1.25%", or "" where there is none. */
const char *change_percent(struct arena *arena, const struct change *change);

/* A heading, and a line for each change of one report. Each new obstacle is added to notes. */
struct columns diff_columns(const struct writer *writer, const struct comparison *comparison,
                            size_t report, string_list *notes);
/* A sentence on how to read the intervals and the verdicts. */
const char *diff_legend(struct arena *arena, const struct comparison *comparison);
/* A sentence for one of a gate's rulings. */
const char *limit_result_text(struct arena *arena, const struct limit_result *limit_result);
