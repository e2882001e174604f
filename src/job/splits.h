/* What a job's rows are split by, and the splits that make no sense for it. */
#pragma once

#include "job/job.h"

/* Sets job->splits, once the events are known. */
bool splits_choose(struct job *job, struct error *error);
/* Refuses a plan whose counts can't be given to tasks, if they are to be. */
bool splits_check_plan(const struct job *job, struct error *error);
