/* Running every probe on one set of events. */
#pragma once

#include "check/overhead/overhead.h"

/*
 * Adds the costs that a running set of count values sees, for the way that it is read now. With
 * all_probes false, only those of the probes that compare the ways.
 */
void trials_run(struct arena *arena, const struct overhead *overhead, ctr_set *set, size_t count,
                bool all_probes, struct batch *batch);
