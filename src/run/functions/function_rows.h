/* Makes the rows of functions from their samples, and a row of what no sample stands for. */
#pragma once

#include "result/aggregate.h"
#include "run/functions/profile.h"

/* The report's counts were made from total, and become its totals. */
void function_rows_split(const struct profile *profile, const struct plan *plan,
                         const struct aggregation *aggregation, const struct reading *total,
                         struct report *report);
