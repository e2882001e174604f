/* A plan as text or JSON: for --dry-run before anything opens, and for -v after. */
#pragma once

#include "counter/counters.h"
#include "job/job.h"
#include "print/writer.h"

void explain_plan_json(const struct writer *writer, const struct job *job);
/* counters may be NULL; with them, each line ends with the kernel's answer. */
void explain_plan_text(const struct writer *writer, const struct job *job,
                       const struct counters *counters);
