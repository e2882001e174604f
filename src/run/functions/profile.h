/* What the samples of a report's passes stand for, by function. */
#pragma once

#include "plan/plan.h"
#include "run/functions/code_object.h"

/* One member of a group of the plan, over all its targets. */
struct profile_column {
    const struct group *group;
    size_t member;
    uint64_t period;   /* on its first target; 0 if it was not sampled */
    uint64_t tasks;    /* how many ran in its pass */
    bool lost_records; /* the kernel dropped some in its pass */
};

struct function_counts {
    const char *object, *name;
    const char *note; /* why the code has no name, or NULL */
    uint64_t *counts; /* for each column */
    pid_t task;       /* as in struct hit. Over several passes, it is one of their threads */
};

struct profile {
    struct arena *arena;
    ARRAY(struct profile_column) columns;
    size_t *column_of;                       /* for each counter slot of the plan */
    ARRAY(struct function_counts) functions; /* in order of object and name */
};

/* False without memory. */
bool profile_init(struct profile *profile, struct arena *arena, const struct plan *plan);
/* Whether the kernel has enough of a pass's samples to be worth reading its symbols. */
bool profile_has_busy_kernel(const struct profile *profile, const struct code_objects *objects);
/* Reads the symbols of the objects that have samples, and adds those samples to the functions. */
void profile_add_objects(struct profile *profile, const struct code_objects *objects,
                         bool names_kernel);

static inline const struct group_member *column_member(const struct profile_column *column)
{
    return &column->group->members.items[column->member];
}

/* Whether each event of the column has its own sample. A PMU's samples skid, and miss some. */
static inline bool column_is_exact(const struct profile_column *column)
{
    return column->period == 1 && !encoding_is_core(&column_member(column)->encoding);
}
