/* Decides the report's rows: which slots of a snapshot add up to each, and under which scope. */
#pragma once

#include "job/job.h"
#include "result/aggregate.h"

/* Returns what all the rows of an event have in common. */
struct row rows_describe_event(const struct event *event);

/*
 * Specifies the rows of the job's current plan. task_scopes has a scope for each attached task, or
 * is NULL to add up the tasks. Shadow metrics are left out unless with_shadows is set.
 */
bool rows_specify(struct job *job, const struct scope *task_scopes, bool with_shadows,
                  struct aggregation *aggregation, struct error *error);
