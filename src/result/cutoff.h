/* --cutoff: hides the events that happened rarely, in a survey of many events. */
#pragma once

#include "result/report.h"

/* Keeps the metrics and the counts above cutoff, and adds a warning of how many are hidden. */
void cutoff_apply(struct arena *arena, struct report *report, value_t cutoff);
