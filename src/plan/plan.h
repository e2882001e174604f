/*
 * What to open, in which groups and where. Making a plan opens nothing, so it can be printed, and
 * made for another machine.
 */
#pragma once

#include "event/event.h"
#include "sys/perf.h"

enum { ANY_CPU = -1, NO_TASK = -1, SLOT_LIMIT = 1 << 22 };

/* Where a counter counts: a task wherever it runs, or a CPU whatever runs on it. */
struct site {
    int task; /* index into the tasks given when opening, or NO_TASK */
    int cpu;
};

struct member {
    const struct term *term;
    struct encoding encoding;
    const char *owner; /* the name of an event that it is counted for */
    bool claimed;      /* by an event of its own, and not only by formulas */
};

typedef ARRAY(struct site) site_list;

/*
 * Counters that the kernel schedules as one, opened once at each site. Each open has a slot, its
 * index in a snapshot: first_slot + site * members.count + member.
 */
struct group {
    ARRAY(struct member) members;
    site_list sites;
    size_t first_slot;
    int typed_group; /* the user's {group} that it comes from, or NO_GROUP */
    bool is_ours;    /* it keeps formulas' terms together, and may be split */
};

/* Where one part of one of an event's terms is counted. */
struct placement {
    size_t term; /* an index into event_terms() */
    size_t group, member;
};

typedef ARRAY(struct placement) placement_list;

struct plan_request {
    const event_list *events;
    const struct cpuset *cpus; /* to count those CPUs, or NULL to count the target */
    bool inherit;
};

struct plan {
    struct plan_request request;
    ARRAY(struct group) groups;
    placement_list *placements; /* for each event, where its parts went */
    size_t counter_slots;       /* the tool clocks' slots follow these */
};

bool plan_make(struct arena *arena, const struct plan_request *request, struct plan *plan,
               struct error *error);

static inline size_t plan_slot(const struct group *group, size_t site, size_t member)
{
    return group->first_slot + site * group->members.count + member;
}

static inline size_t plan_clock_slot(const struct plan *plan, enum tool_clock clock)
{
    return plan->counter_slots + clock;
}

static inline size_t plan_snapshot_size(const struct plan *plan)
{
    return plan_clock_slot(plan, TOOL_CLOCKS);
}

/* The attributes for one open. A group's first member to open is its leader. */
union perf_attr plan_attributes(const struct plan *plan, const struct group *group,
                                const struct member *member, struct site site, bool leads);
