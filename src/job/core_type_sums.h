/*
 * Rows for one kind of core of a hybrid CPU, when a task is counted. A counter of that kind is
 * enabled all the time, and is off both while the task runs on another kind and while the counter
 * is multiplexed. The time running of a counter on each other kind tells the two apart.
 */
#pragma once

#include "job/job.h"
#include "result/aggregate.h"

/* Sets how the sums of a row are scaled, for an event that has a core_type. */
void core_type_sums_describe(struct job *job, const struct event *event, struct row_spec *row_spec);
/* Pools the sum of an operand that is_core_type_share with the times of the other kinds' shares. */
void core_type_share_describe(struct job *job, const struct event *event, struct slot_sum *sum);
