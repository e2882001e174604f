/*
 * The whole command's counters and its regions' each take hardware counters and debug registers.
 * Where there are too few for both, the regions get them.
 */
#pragma once

#include "counter/counters.h"

/*
 * For counters that are open on task and not started. Those that must give way are opened again as
 * dummies, which keeps their groups whole, and get in verdicts what their slots are to say.
 */
bool yield_to_regions(struct counters *counters, struct machine *machine, pid_t task,
                      struct count_status *statuses, struct error *error);
