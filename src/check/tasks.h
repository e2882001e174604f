/* The pair workload, run in another task. */
#pragma once

#include "check/gauge.h"

enum runner { RUNNER_SELF, RUNNER_THREAD, RUNNER_CHILD, RUNNER_GRANDCHILD };

/*
 * A few runs of that many instructions, less what it takes to start the runner and to wait for it
 * when with_floor is set. False, with a line added, if they can't be had.
 */
bool tasks_sample(struct gauge *gauge, enum runner runner, int64_t instructions, bool with_floor,
                  struct sample *sample);
