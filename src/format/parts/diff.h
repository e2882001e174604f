/* Shows how saved reports differ from the first, for the table, Markdown and HTML formats. */
#pragma once

#include "format/parts/topdown.h"
#include "print/columns.h"
#include "result/comparison.h"

/* Returns a text such as "+1.25%", or "" if the change has no percentage. */
const char *change_percent(struct arena *arena, const struct change *change);

/* Returns the value of one of the change's two rows, its status if it has none, or "absent". */
const char *change_value(struct arena *arena, const struct change *change, const struct row *row);

/* Returns the direction of a change, in a word that agrees with the ruling on any limit on it. */
const char *change_verdict(struct arena *arena, const struct comparison *comparison,
                           const struct change *change);

/* Whether a change has a line in diff_columns(), as functions and a tree's rows have not. */
bool change_is_listed(const struct writer *writer, const struct comparison *comparison,
                      const struct change *change);
/*
 * Tabulates the changes of all the reports, and adds footnotes to notes. Two reports get a line for
 * each count, and more get a line for each count and report.
 */
struct columns diff_columns(const struct writer *writer, const struct comparison *comparison,
                            string_list *notes);
/* Adds a line that has only a name, for the lines below it. */
void diff_add_subheading(const struct writer *writer, struct columns *columns, const char *name);
/* Gives the report's command with the variables that were set for it. */
const char *diff_command(struct arena *arena, const struct report *report);
/* Gives a report's number and, briefly, what sets it apart: "#2 threads=4". */
const char *diff_report_name(struct arena *arena, const struct comparison *comparison,
                             size_t report);
/* Tabulates one report's changes in each top-down tree, which are in percentage points. */
topdown_table_list diff_trees(const struct writer *writer, const struct comparison *comparison,
                              size_t report, enum tree_look look, string_list *notes);
/* Explains how to read the confidence intervals and the verdicts. */
const char *diff_legend(struct arena *arena, const struct comparison *comparison);
/* Returns a sentence on whether a change stayed within the user's regression limit, and why. */
const char *limit_result_text(struct arena *arena, const struct limit_result *limit_result);
