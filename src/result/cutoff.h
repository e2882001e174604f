/* Thinning a survey of many events down to those that happened often. */
#pragma once

#include "result/report.h"

/* Keeps the summary's counts that are above cutoff, and says in a warning how many were not. */
void cutoff_apply(struct arena *arena, struct report *report, value_t cutoff);
