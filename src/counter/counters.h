/* Opens, starts, stops and reads the counters of a plan. It owns their descriptors. */
#pragma once

#include <errno.h>

#include "plan/plan.h"

/* A read starts with the number of members (or a lone value), time enabled and time running. */
enum { READ_HEADER = 3 };

/* The result of one read() of a leader. */
struct group_counts {
    ssize_t count; /* of values; 0 if a pinned group got no counter; or -errno */
    const uint64_t *values;
    uint64_t enabled_ns, running_ns;
};

/*
 * Reads a group of up to that many members into words, which has room for READ_HEADER + members.
 * The descriptor must have PERF_FORMAT_GROUP unless members is 1.
 */
static inline struct group_counts group_read(int fd, uint64_t *words, size_t members)
{
    const ssize_t length = sys_perf_read(fd, words, READ_HEADER + members);
    if (members == 1 && length == READ_HEADER)
        return (struct group_counts){1, words, words[1], words[2]};
    if (length > READ_HEADER && words[0] == (uint64_t)length - READ_HEADER)
        return (struct group_counts){length - READ_HEADER, words + READ_HEADER, words[1], words[2]};
    return (struct group_counts){.count = length > 0 ? -EBADF : length};
}

struct slot {
    int fd;         /* negative when not open */
    size_t leader;  /* the slot that leads its group, which may be itself */
    size_t carrier; /* itself, or the watchpoint whose descriptor it borrows in its slices */
    struct count_status status; /* why the counter is not open */
    int cause;                  /* the errno of the failed open */
    uint64_t period;            /* how many events a sample stands for; 0 if it takes none */
    bool lacks_guests;          /* the PMU would count only without virtual machines */
};

/* Hooks around the opening of each counter. Zeroed, they do nothing. */
struct attr_hook {
    void (*adapt)(void *context, const struct group_member *member, union perf_attr *attr);
    void *context;
    int (*relocate)(int fd); /* takes the descriptor or -errno, and gives the one to keep */
};

struct counters {
    struct attr_hook adapter; /* may be set before opening */
    const struct plan *plan;
    int set;         /* the pass that is open, or the slice that is on */
    uint64_t chance; /* a random number that chooses the sample periods */
    bool is_hybrid;  /* some group counts on one kind of core only */
    struct slot *slots;
    uint64_t *buffer; /* for one group's read */
};

/*
 * Opens the counters of a pass, or of all slices beginning with that one, disabled. A counter that
 * the kernel refuses gets a status; only a lack of descriptors or memory, or a bad filter, is an
 * error. tasks maps the plan's task numbers to ids, with 0 for the caller; if it is NULL, the
 * tasks' slots are left for the caller to fill. Closed counters may be opened again, and then reuse
 * their memory.
 */
bool counters_open(struct counters *counters, struct machine *machine, const struct plan *plan,
                   int pass, const pid_t *tasks, struct error *error);
void counters_close(struct counters *counters);
/* Gives an ERROR_DESCRIPTORS its hint. Returns false. */
bool hint_descriptor_limit(struct error *error, uint64_t needed);

/* Whether the group counts in the current pass or slice. */
static inline bool counters_are_on(const struct counters *counters, const struct group *group)
{
    return plan_counts_in(counters->plan, group, counters->set);
}

enum switching {
    SWITCH_NOT_ON_EXEC, /* the counters that do not start by themselves at the workload's exec */
    SWITCH_ALL,
};

void counters_switch(const struct counters *counters, enum switching which, bool on);
/* Ends the current slice, leaves the counts at its end in snapshot, and starts the next slice. */
void counters_next_slice(struct counters *counters, struct reading *snapshot);
/* Fills snapshot's slots of the groups that are on, and allocates nothing. */
void counters_read(const struct counters *counters, struct reading *snapshot);
