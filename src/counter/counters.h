/* A plan, opened: the sole owner of the counters' descriptors, and of why any failed to open. */
#pragma once

#include "plan/plan.h"

struct slot {
    int fd;                 /* negative when not open */
    size_t leader;          /* the slot that leads its group, which may be itself */
    struct verdict verdict; /* why it is not open */
    int cause;              /* the errno behind that */
};

struct counters {
    const struct plan *plan;
    struct slot *slots;
    uint64_t *buffer; /* for one group's read */
};

/*
 * Opens all, stopped. A counter that the kernel refuses gets a verdict; only a lack of descriptors
 * or memory is an error. tasks maps the plan's task numbers to ids, with 0 for the caller.
 */
bool counters_open(struct counters *counters, struct machine *machine, const struct plan *plan,
                   const pid_t *tasks, struct error *error);
void counters_close(struct counters *counters);

/* Starts the counters that do not start by themselves at the target's exec. */
void counters_start(const struct counters *counters);
void counters_stop(const struct counters *counters);
/* Fills the plan's counter slots of snapshot, and allocates nothing. */
void counters_read(const struct counters *counters, struct reading *snapshot);
