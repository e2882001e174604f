/*
 * What to open, in which groups, where and when. Making a plan opens nothing by itself, so it can
 * be printed, and made for another machine.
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
    const struct cgroup *cgroup; /* on a CPU: only while its tasks run there; or NULL */
};

struct group_member {
    const struct evsel *evsel;
    struct encoding encoding;
    const struct encoding *asked; /* the term's own, where the encoding may be an alternative */
    const char *owner;            /* the name of an event that it is counted for */
    bool refuses_sampling;        /* as a top-down event does, and the slots event that leads one */
};

typedef ARRAY(struct counter_target) target_list;

/*
 * Counters that the kernel schedules as one, opened once at each site. Each open has a slot, its
 * index in a snapshot: first_slot + site * members.count + member.
 */
struct group {
    ARRAY(struct group_member) members;
    target_list targets;
    size_t first_slot;
    bool may_split; /* if the kernel won't have it whole */
    int set;        /* its pass, or its turn in a rotation, or EVERY_SET */
    size_t clock;   /* in a rotation: the group, on the same sites, that counts through all turns */
    /* The group that tells this one's time; see counter/enabled_time.h. Or NOWHERE. */
    size_t timekeeper;
    bool keeps_time;   /* for another group */
    bool is_stopwatch; /* it is there for its time alone */
};

typedef ARRAY(struct group) group_list;

/* Where one part of one of an event's terms is counted. */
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
    const struct cpuset *cpus; /* to count those CPUs, or NULL to count the target */
    cgroup_list cgroups;       /* to count in each of those, on those CPUs */
    bool attaches;             /* to tasks that already run */
    bool inherit;
    size_t collector_slots; /* how many counts a collector supplies, at the end of a snapshot */
    /*
     * The online CPUs, if each of the target's tasks is to leave a record of its counts; else NULL.
     * The kernel gives an inherited counter a ring for them only if it is bound to a CPU.
     */
    const struct cpuset *by_task;
    bool by_samples;   /* the kernel leaves no such records, so samples stand in for them */
    bool starts_later; /* at a word from us, and not at the target's exec */
    bool reads_often;  /* so events that need no counter share a group, and one read */
    bool is_one_set;   /* a library's, which with MULTIPLEX_NONE is all one group if it can be */
    enum multiplex_mode multiplex;
    const struct evsel *reference; /* to ride in every set of a user rotation or of passes */
    /* Asks the kernel whether members of one PMU fit together. Without it, tables decide. */
    enum fit (*try_group)(const struct group_member *members, size_t count);
};

struct plan {
    struct plan_request request;
    group_list groups;
    struct event_plan *events;
    int sets;             /* 1 when all is counted at once */
    size_t reference;     /* the group that the reference leads, or NOWHERE */
    int crowded_passes;   /* the last ones, which have no room for the reference */
    size_t counter_slots; /* the tool clocks' slots follow these */
    string_list decisions;
};

/* Gives NULL on failure. A plan is not changed once it is made. */
const struct plan *plan_make(struct arena *arena, const struct plan_request *request,
                             struct error *error);

/* Whether two watchpoints can take turns on a register: moving one changes its address alone. */
bool watchpoints_are_alike(const struct evsel *a, const struct evsel *b);
bool plan_has_watchpoints(const struct plan *plan);
/* Makes a copy of the plan that counts on that many tasks. Gives NULL without memory. */
const struct plan *plan_for_tasks(struct arena *arena, const struct plan *plan, size_t tasks);

static inline bool plan_follows_tasks(const struct group *group)
{
    return group->targets.count && group->targets.items[0].task != NO_TASK;
}

/* A level follows a task too, but is no count of its work, and has no share for a child or region.
 */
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

/* Whether the group is opened only to tell the time of others, and not as a rotation's clock. */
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
    return plan_pass_of(plan, group) == pass ||
           ((size_t)(group - plan->groups.items) == plan->reference &&
            pass < plan->sets - plan->crowded_passes);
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
/*
 * How much of a member's count a sample stands for: 1 where that is exact, 0 for no samples. Any
 * other is the middle of the range from which each run draws its period.
 */
uint64_t member_period(const struct group_member *member);
/* Up to a quarter less or more than that middle, as chance has it. */
uint64_t period_drawn(uint64_t middle, uint64_t chance);
uint64_t period_at_most(uint64_t middle);
/* The attributes for one open. A group's first member to open is its leader. */
union perf_attr plan_attributes(const struct plan *plan, const struct group *group,
                                const struct group_member *member, struct counter_target target,
                                bool leads);
/* Has each record of the event end with its time, on the clock of sys_now_ns(). */
void attributes_stamp(union perf_attr *attr);
