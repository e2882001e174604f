/* -r: combines the reports of repeated runs into one report of means. */
#pragma once

#include "result/report.h"

typedef ARRAY(struct report) report_list;

/*
 * The counts become the means of the first `whole` repeats, of which there is at least one. The
 * runs of all are kept, and a repeat that lies far from the others gets a warning.
 */
void repeats_combine(struct arena *arena, const report_list *repeats, size_t whole,
                     struct report *report);
