/* Generic events that only some of a hybrid CPU's kinds of core have. */
#pragma once

#include "job/job.h"

/* Leaves each of the job's events on the kinds of core that can count it, if there are any. */
void core_types_drop_lacking(struct job *job);
