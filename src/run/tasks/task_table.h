/* The tasks of a launched tree, each with its name, its parent and what it counted. */
#pragma once

#include <poll.h>

#include "counter/sideband.h"

/* Why a task has no count, or only a part of it. */
enum gap { GAP_NONE, GAP_RUNNING, GAP_LOST, GAP_SILENT, GAP_ESCAPED, GAPS };

struct life {
    uint32_t serial; /* from 1 in order of birth: unlike a pid, never used twice */
    uint32_t pid, tid, ppid;
    struct life *leader; /* its process's first thread, which may be itself */
    struct life *parent; /* of a leader: that of the process that forked it, or NULL */
    struct life *heir;   /* of a leader: the thread that took its place by an exec, or NULL */
    char name[COMM_SIZE];
    int pass;
    bool has_ended;
    bool is_loading; /* it has begun an exec */
    enum gap gap;
    struct anchor anchor;
    struct {
        uint32_t records; /* of which each site of the counter gives one */
        struct share share;
    } counts[]; /* for each column */
};

/* A member of one of the plan's groups, over all its sites. */
struct census_column {
    const struct group *group;
    size_t member;
};

/* Zeroed at first. It keeps the tasks of every pass. */
struct census {
    struct arena *arena;
    const struct counters *counters;
    struct journal journal;
    ARRAY(struct life *) lives;
    size_t first; /* of this pass */
    uint32_t own_pid;
    bool root_is_owner;    /* the counters were opened on the first task, which leaves no counts */
    struct life ***by_tid; /* pages of the latest to have each id */
    ARRAY(struct census_column) columns;
    size_t *column_of;   /* for each counter slot */
    bool *is_followed;   /* for each column, in its own pass */
    bool has_lost_lives; /* so names and parents may be wrong, and tasks missing */
    bool has_lost_counts;
};

static inline bool census_knows(const struct census *census, const struct life *life, size_t column)
{
    return census->counters->plan->request.by_samples ||
           life->counts[column].records == census->columns.items[column].group->sites.count;
}

static inline const struct member *census_member(const struct census *census, size_t column)
{
    const struct census_column *own = &census->columns.items[column];
    return &own->group->members.items[own->member];
}

/* Whether two columns count one event, as on a hybrid CPU those for its kinds of core do. */
bool census_shares_event(const struct census *census, size_t column, size_t other);
/* The sum over all the columns of that column's event, and the number of their sites. */
struct share census_event_total(const struct census *census, size_t column,
                                const struct reading *snapshot, size_t *sites);
/* The sum of the column's slots in a snapshot. */
struct share census_total(const struct census *census, size_t column,
                          const struct reading *snapshot);
/* For counters that were just opened on root or, if that is 0, on ourselves. */
bool census_open(struct census *census, struct arena *arena, const struct counters *counters,
                 pid_t root, struct error *error);
/* When this is ready, call census_update(). */
struct pollfd census_awaits(const struct census *census);
/* The last call must precede the last read of the counters, for the total to hold every share. */
void census_update(struct census *census);
/* Decides each task's gap, and marks the readings in snapshot that the tasks cast doubt on. */
void census_settle(struct census *census, struct reading *snapshot);
/* Forgets the tasks of a pass that was not settled. */
void census_close(struct census *census);
