/* Chooses the scope that a counter's count is shown under: its socket, core, cache and so on. */
#pragma once

#include "job/job.h"

/* Adds the splits that a sweep needs, and refuses splits that the events or the machine rule out.
 */
bool scopes_choose(struct job *job, struct error *error);

/*
 * Sets the keys that the job splits by, for a count from that CPU. An uncore count gets only the
 * keys that all its CPUs share, so that a socket's count is not shown as one core's or one node's.
 */
void scope_set_cpu(struct job *job, const struct event *event, const struct group_member *member,
                   int cpu, struct scope *scope);
