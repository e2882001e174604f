/*
 * Gathers the records of a plan with by_function in two ring buffers for each CPU: one for the
 * samples of all counters, and one for the trackers' forks, execs, mappings and exits. A flood of
 * samples then loses only samples, and never the mappings that their names depend on.
 */
#pragma once

#include "base/id_map.h"
#include "counter/sideband.h"

/* Zeroed, it is closed. */
struct sample_rings {
    struct sideband sideband;
    struct id_map slots;         /* from a sample's id to its counter's struct slot */
    struct id_map guard_of_task; /* from a thread's id to its struct swap_guard */
    ARRAY(struct swap_guard *) guards;
};

/* Whether that member of the group takes samples in this pass, on all its targets. */
bool member_is_sampled(const struct counters *counters, const struct group *group, size_t member);

/* The counters must be open. If none of them takes samples, there are no rings. */
bool sample_rings_open(struct sample_rings *rings, struct arena *arena,
                       const struct counters *counters, struct object_finder finder,
                       struct error *error);
/* Gives the task a swap guard, if this kernel needs one for fair samples. */
void sample_rings_guard(struct sample_rings *rings, pid_t task);
/* Closes the swap guard of a task that has exited, if it has one. */
void sample_rings_unguard(const struct sample_rings *rings, pid_t task);
void sample_rings_close(struct sample_rings *rings);
