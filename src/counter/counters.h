/* A plan, opened: the sole owner of the counters' descriptors, and of why any failed to open. */
#pragma once

#include "plan/plan.h"

/* A group's read starts with its size, time enabled and time running. */
enum { READ_HEADER = 3 };

struct slot {
    int fd;         /* negative when not open */
    size_t leader;  /* the slot that leads its group, which may be itself */
    size_t carrier; /* itself, or the watchpoint whose descriptor it borrows in its turns */
    struct count_status status; /* why it is not open */
    int cause;                  /* the errno behind that */
    bool lacks_guests;          /* the PMU would count only without virtual machines */
};

/* Asks more of each counter than the plan does. Zeroed, it asks nothing. */
struct adapter {
    void (*adapt)(void *context, const struct group_member *member, union perf_attr *attr);
    void *context;
};

struct counters {
    struct adapter adapter; /* may be set before opening */
    const struct plan *plan;
    int set;         /* the pass that is open, or the turn of a rotation that is on */
    uint64_t chance; /* chooses the periods of this opening's samples */
    struct slot *slots;
    uint64_t *buffer; /* for one group's read */
};

/*
 * Opens all of a pass, or a rotation at that turn, stopped. A counter that the kernel refuses gets
 * a verdict; only a lack of descriptors or memory, or a bad filter, is an error. tasks maps the
 * plan's task numbers to ids, with 0 for the caller; if it is NULL, the tasks' slots are left for
 * the caller to fill. Counters that were closed may be opened again, and keep their memory.
 */
bool counters_open(struct counters *counters, struct machine *machine, const struct plan *plan,
                   int pass, const pid_t *tasks, struct error *error);
void counters_close(struct counters *counters);

/* Whether the group counts in the current pass or turn. */
static inline bool counters_are_on(const struct counters *counters, const struct group *group)
{
    return plan_is_time_sliced(counters->plan)
               ? group->set == EVERY_SET || group->set == counters->set
               : plan_opens_in(counters->plan, group, counters->set);
}

enum switching {
    SWITCH_CPUS, /* those that do not start by themselves at the target's exec */
    SWITCH_ALL,
};

void counters_switch(const struct counters *counters, enum switching which, bool on);
/* Ends a rotation's turn, leaves the counts at its end in snapshot, and starts the next. */
void counters_next_slice(struct counters *counters, struct reading *snapshot);
/* Fills snapshot's slots of the groups that are on, and allocates nothing. */
void counters_read(const struct counters *counters, struct reading *snapshot);
