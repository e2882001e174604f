/* What a report records of its machine, for people and for working out metrics later. */
#pragma once

#include "job/job.h"
#include "result/report.h"

/* Sets the names of the host, the kernel and the CPU. */
void job_identify_machine(const struct machine *machine, struct report *report);
/* Also records the CPU's id, and the constants that formulas over the job's events may ask for. */
void job_identify(struct job *job, struct report *report);
/* Returns the name of the constant that says how many boxes of that family there are. */
const char *job_source_count_name(struct arena *arena, const char *family);
