/* The rows of --simulate --per-function. */
#pragma once

#include "run/collector.h"
#include "run/valgrind/totals.h"

/* Splits the report's counts among the functions, with the largest in the first event first. */
void sim_functions_split(const struct collector *collector, const struct sim_totals *totals,
                         struct report *report);
