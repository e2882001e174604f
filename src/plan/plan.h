/*
 * A plan says which events to open, in which groups, on which tasks or CPUs, and when. Making one
 * keeps no counter open, so a plan can be printed, or made for another machine.
 *
 * Events that don't fit on the counters together are divided into sets. A set is either a pass,
 * which is one run of the workload, or a time slice of user-space multiplexing.
 */
#pragma once

#include "event/event.h"
#include "sys/perf.h"
#include "vendor/catalog.h"

enum { ANY_CPU = -1, NO_TASK = -1, EVERY_SET = -1, SLOT_LIMIT = 1 << 22 };

#define NOWHERE SIZE_MAX

/* What to do when the events don't fit on the counters. */
enum multiplex_mode { MULTIPLEX_KERNEL, MULTIPLEX_USER, MULTIPLEX_PASSES, MULTIPLEX_NONE };

/* Where a counter counts: a task wherever it runs, or a CPU whatever runs on it. */
struct counter_target {
    int task; /* index into the tasks given when opening, or NO_TASK */
    int cpu;
    const struct cgroup *cgroup; /* on a CPU, counts only this cgroup's tasks; or NULL */
};

struct group_member {
    const struct evsel *evsel;
    struct encoding encoding;
    const struct encoding *asked; /* as resolved; encoding may be an alternative code */
    const char *owner;            /* the name of the user's event that needs this member */
    bool is_topdown; /* a top-down event, or its leader or witness. None can be sampled */
};

typedef ARRAY(struct counter_target) target_list;

/*
 * Counters that the kernel schedules as one. The group is opened once on each target. Each
 * descriptor has a slot, which is its index in a snapshot; see plan_slot().
 */
struct group {
    ARRAY(struct group_member) members;
    target_list targets;
    size_t first_slot;
    bool may_split; /* if the kernel refuses the whole group */
    int set;        /* the group's pass or slice, or EVERY_SET */
    size_t clock;   /* with slices, a group on the same targets that counts in all of them */
    size_t witness; /* the member that checks the leader's slots (result/stale_slots.h), or 0 */
    /* The group that supplies the time enabled (see counter/enabled_time.h), or NOWHERE. */
    size_t timekeeper;
    bool keeps_time;   /* it is another group's timekeeper */
    bool times_pinned; /* it is the timekeeper of pinned groups, and of no others */
    bool is_stopwatch; /* it is a dummy event, opened only for its times */
    bool is_tracker;   /* it is a stopwatch that is always on, and records mappings of code */
};

typedef ARRAY(struct group) group_list;

/* Says which group member counts one encoding of one of an event's evsels. */
struct placement {
    size_t evsel; /* an index into event_evsels() */
    size_t group, member;
};

struct event_plan {
    ARRAY(struct placement) placements;
    struct count_status status; /* with no value when the event was left out */
};

enum fit { FIT_REFUSED, FIT_OPENS, FIT_RUNS };

struct plan_request {
    const event_list *events;
    struct catalog *catalog;   /* and through it the machine */
    const struct cpuset *cpus; /* the CPUs to count, or NULL to count tasks */
    cgroup_list cgroups;       /* each of these is counted separately on the CPUs */
    bool attaches;             /* to tasks that already run */
    bool attaches_children;    /* also to the descendants that the processes have already */
    bool attaches_to_all;      /* to every process, of which some may be gone by then */
    bool inherit;
    size_t collector_slots; /* how many counts a collector supplies, at the end of a snapshot */
    /*
     * The online CPUs, if each task of the workload is to leave a record of its counts; else NULL.
     * The kernel gives an inherited counter a ring buffer only if the counter is bound to a CPU.
     */
    const struct cpuset *by_task;
    bool by_samples;   /* the kernel leaves no such records, so samples stand in for them */
    bool by_function;  /* with by_samples: the samples also say where in the code they were taken */
    bool starts_later; /* counters start by ioctl, and not at the workload's exec */
    bool reads_often;  /* software events then share a group, to save read() calls */
    bool is_one_set;   /* for the library: with MULTIPLEX_NONE, prefer a single group */
    uint64_t max_sample_rate; /* with by_function: the kernel's limit, in samples a second */
    enum multiplex_mode multiplex;
    const struct evsel *reference; /* counted in every pass or slice, to compare the sets */
    /* Asks the kernel whether members of one PMU fit together. Without it, tables decide. */
    enum fit (*try_group)(const struct group_member *members, size_t count);
};

struct plan {
    struct plan_request request;
    group_list groups;
    struct event_plan *events;
    size_t tasks;         /* how many tasks the groups are opened on: 1, unless it attaches */
    int sets;             /* 1 when all is counted at once */
    size_t reference;     /* the group that the reference leads, or NOWHERE */
    int crowded_passes;   /* how many of the last passes have no room for the reference */
    size_t counter_slots; /* the tool clocks' slots follow these */
    string_list decisions;
};

/* Gives NULL on failure. A plan is not changed once it is made. */
const struct plan *plan_make(struct arena *arena, const struct plan_request *request,
                             struct error *error);

/* Whether two watchpoints can share a debug register, which can be moved only in its address. */
bool watchpoints_are_alike(const struct evsel *a, const struct evsel *b);
bool plan_has_watchpoints(const struct plan *plan);
/* Makes a copy of the plan that counts on that many tasks. Gives NULL without memory. */
const struct plan *plan_for_tasks(struct arena *arena, const struct plan *plan, size_t tasks);

static inline bool plan_follows_tasks(const struct group *group)
{
    return group->targets.count && group->targets.items[0].task != NO_TASK;
}

/* Leaves out levels, which follow a task but can't be divided among its children or regions. */
static inline bool plan_counts_tasks(const struct group *group)
{
    return plan_follows_tasks(group) && !group->members.items[0].evsel->is_level;
}

static inline int plan_passes(const struct plan *plan)
{
    return plan->request.multiplex == MULTIPLEX_PASSES ? plan->sets : 1;
}

static inline bool plan_is_time_sliced(const struct plan *plan)
{
    return plan->sets > plan_passes(plan);
}

/* Whether the group was added only as a timekeeper, and is not also the clock of slices. */
static inline bool plan_is_timekeeper(const struct plan *plan, const struct group *group)
{
    if (!group->is_stopwatch || !group->keeps_time)
        return false;
    EACH (other, plan->groups)
        if (other->clock == (size_t)(group - plan->groups.items))
            return false;
    return true;
}

static inline bool plan_time_slices_watchpoint(const struct plan *plan, const struct group *group)
{
    return plan_is_time_sliced(plan) && group->set != EVERY_SET &&
           group->members.items[0].encoding.type == PERF_TYPE_BREAKPOINT;
}

/* The pass whose count of the group is reported. */
static inline int plan_pass_of(const struct plan *plan, const struct group *group)
{
    return plan_passes(plan) > 1 && group->set > 0 ? group->set : 0;
}

static inline bool plan_opens_in(const struct plan *plan, const struct group *group, int pass)
{
    return plan_pass_of(plan, group) == pass || group->is_tracker ||
           ((size_t)(group - plan->groups.items) == plan->reference &&
            pass < plan->sets - plan->crowded_passes);
}

/* Whether the group counts while that set is on, which is a pass or a slice. */
static inline bool plan_counts_in(const struct plan *plan, const struct group *group, int set)
{
    if (plan_is_time_sliced(plan))
        return group->set == EVERY_SET || group->set == set;
    return plan_opens_in(plan, group, set);
}

static inline size_t plan_slot(const struct group *group, size_t target, size_t member)
{
    return group->first_slot + target * group->members.count + member;
}

static inline struct counter_target plan_target_of(const struct group *group, size_t slot)
{
    return group->targets.items[(slot - group->first_slot) / group->members.count];
}

static inline size_t plan_group_end(const struct group *group)
{
    return plan_slot(group, group->targets.count, 0);
}

static inline const struct group *plan_group_of(const struct plan *plan, size_t slot)
{
    const struct group *group = plan->groups.items;
    while (slot >= plan_group_end(group))
        group++;
    return group;
}

static inline bool plan_group_has_hardware(const struct group *group)
{
    EACH (member, group->members)
        if (encoding_is_core(&member->encoding))
            return true;
    return false;
}

static inline bool plan_group_is_pinned(const struct group *group)
{
    return FIND(member, group->members, member->evsel->modifiers.pinned) != NULL;
}

static inline size_t plan_clock_slot(const struct plan *plan, int pass, enum tool_clock clock)
{
    return plan->counter_slots + (size_t)pass * TOOL_CLOCKS + clock;
}

static inline size_t plan_collector_slot(const struct plan *plan, size_t index)
{
    return plan_clock_slot(plan, plan_passes(plan), 0) + index;
}

static inline size_t plan_snapshot_size(const struct plan *plan)
{
    return plan_collector_slot(plan, plan->request.collector_slots);
}

/* The attributes that select a member's event and what it counts, and no others. */
union perf_attr member_attributes(const struct group_member *member);
/* The attributes for one open. A group's first member to open is its leader. */
union perf_attr plan_attributes(const struct plan *plan, const struct group *group,
                                const struct group_member *member, struct counter_target target,
                                bool leads);
