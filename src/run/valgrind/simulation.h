/* --simulate: a run under Cachegrind, whose counts take the place of the counters'. */
#pragma once

#include <poll.h>

#include "job/job.h"
#include "result/aggregate.h"
#include "run/valgrind/totals.h"
#include "run/workload.h"

/* Zeroed, there is none. */
struct simulation {
    struct arena scratch; /* of one run */
    struct tmpdir tmpdir;
    struct sim_totals outcome;
    bool has_survivor;
};

/* Makes the target Valgrind, running the target's command. */
bool simulation_open(struct simulation *simulation, struct workload *workload, struct error *error);
struct pollfd simulation_pollfd(const struct simulation *simulation);
/* Once the target has ended: fills the simulator's slots. */
bool simulation_read(struct simulation *simulation, const struct job *job,
                     const struct workload *workload, struct reading *snapshot,
                     struct error *error);
void simulation_close(struct simulation *simulation);
/* Names the simulator in a report that has its counts, and splits them for --per-command. */
void simulation_describe(const struct simulation *simulation, const struct job *job,
                         const struct aggregation *aggregation, struct report *report);
