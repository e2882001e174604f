/* The socket, core, cache and so on that a count from one CPU is shown under. */
#pragma once

#include "job/job.h"

/* Refuses a split by something that the machine does not show. */
bool cpu_scope_check(struct job *job, struct error *error);
/*
 * Sets the keys that the job splits by. An uncore count gets only those that are the same for all
 * the CPUs that it is of: a socket's count is not shown as that of one of its cores or nodes.
 */
void cpu_scope_set(struct job *job, const struct event *event, const struct group_member *member,
                   int cpu, struct scope *scope);
