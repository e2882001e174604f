/* Writes a plan as text or JSON: for --dry-run before anything is opened, and for -v after. */
#pragma once

#include "counter/counters.h"
#include "job/job.h"
#include "print/writer.h"

void explain_plan_json(const struct writer *writer, const struct job *job);
/* If counters is not NULL, each event's line ends with the result of perf_event_open(). */
void explain_plan_text(const struct writer *writer, const struct job *job,
                       const struct counters *counters);
