/* What the kernel records of the tasks of a launched tree: births, names, ends and last counts. */
#pragma once

#include <sys/param.h>

#include "counter/counters.h"
#include "counter/witness.h"

enum entry_kind {
    ENTRY_BIRTH,
    ENTRY_EXEC,
    ENTRY_RENAME,
    ENTRY_LOAD,   /* of code, which follows each exec that leaves the counters attached */
    ENTRY_SAMPLE, /* a part of a count */
    ENTRY_END,
    ENTRY_COUNT,
};

/* What one task came to on one counter. */
struct share {
    uint64_t value, enabled_ns, running_ns;
};

static inline void share_add(struct share *sum, struct share part)
{
    *sum = (struct share){sum->value + part.value, sum->enabled_ns + part.enabled_ns,
                          sum->running_ns + part.running_ns};
}

static inline void share_take(struct share *sum, struct share part)
{
    /* A total's time may come from its timekeeper, which is started a little later. */
    *sum = (struct share){sum->value - part.value,
                          sum->enabled_ns - MIN(sum->enabled_ns, part.enabled_ns),
                          sum->running_ns - part.running_ns};
}

struct entry {
    uint64_t time_ns;
    enum entry_kind kind;
    uint32_t pid, tid;
    union {
        struct {
            uint32_t pid, tid;
        } parent;
        char name[COMM_SIZE];
        struct {
            size_t slot; /* of the first site; each site gives an entry */
            struct share share;
        } count;
    };
};

/* Zeroed, it is closed. */
struct journal {
    struct arena *arena;
    ARRAY(struct ring) rings;
    size_t ring_bytes;
    ARRAY(int) descriptors; /* its own */
    ARRAY(struct entry) entries;
    size_t taken;       /* of those, by the last journal_take() */
    int ready;          /* with any ring: readable when it is time to take entries */
    bool lost_counts;   /* a ring was full, so counts or samples may be missing */
    bool lost_lives;    /* likewise those of the other kinds */
    bool was_throttled; /* the kernel stopped a counter for a while, as its samples came too fast */
};

/*
 * For counters that were opened on task, with 0 for the caller. It follows those that the pass is
 * to report. The task itself leaves no counts: only its descendants do.
 */
bool journal_open(struct journal *journal, struct arena *arena, const struct counters *counters,
                  pid_t task, struct error *error);
/* Whether it follows that member of the group. */
bool journal_follows(const struct counters *counters, const struct group *group, size_t member);
/* The entries since the last call, each after those that led to it. They last until the next. */
size_t journal_take(struct journal *journal, const struct entry **entries);
/* Whether the kernel records a task's counts at its exit, as Linux 6.1 fails to. */
bool journal_gets_counts(void);
/* Whether the kernel can be kept from trading counters between a task and the one it forked. */
bool journal_keeps_tasks_apart(void);
void journal_close(struct journal *journal);
