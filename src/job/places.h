/* Where in the machine a counter is, as the scope of its row. */
#pragma once

#include "job/job.h"

/* Fails if sysfs does not show a level that the rows are to be split by. */
bool places_check(struct job *job, struct error *error);
/* Sets the keys, from node to CPU, that the job and the event's own terms ask for. */
void places_locate(struct job *job, const struct event *event, const struct encoding *encoding,
                   int cpu, struct scope *scope);
