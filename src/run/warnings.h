/* What a report warns of, once its command has run. */
#pragma once

#include "run/execution.h"

void warnings_of_counts(const struct job *job, struct report *report);
void warnings_of_runs(const struct execution *execution, struct report *report);
