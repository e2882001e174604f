/* Thinning a survey of many events down to those that happened often. */
#pragma once

#include "result/report.h"

/* Keeps the summary's counts that are above cutoff, and says in a warning how many were not. */
void cutoff_apply(struct arena *arena, struct report *report, amount cutoff);
/* Whether a report with those warnings, which may have been saved, lacks rows for that reason. */
bool cutoff_hid_counts(const string_list *warnings);
