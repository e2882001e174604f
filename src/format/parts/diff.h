/* The text and the table of a comparison, which the table, Markdown and HTML formats share. */
#pragma once

#include "print/columns.h"
#include "result/comparison.h"

/* Returns a text such as "+1.25%", or "" if the change has no percentage. */
const char *change_percent(struct arena *arena, const struct change *change);

/* Tabulates the changes of one report against the first. New footnotes are added to notes. */
struct columns diff_columns(const struct writer *writer, const struct comparison *comparison,
                            size_t report, string_list *notes);
/* Explains how to read the confidence intervals and the verdicts. */
const char *diff_legend(struct arena *arena, const struct comparison *comparison);
/* Says whether a change stayed within its limit, and why. */
const char *limit_result_text(struct arena *arena, const struct limit_result *limit_result);
