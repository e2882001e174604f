/*
 * The processes to attach to under --children, parents before children. A child that was born
 * before its parent had counters needs its own. One that is born later inherits them, and must
 * never be added here, or it would count twice.
 */
#pragma once

#include "base/id_map.h"
#include "counter/attach.h"
#include "counter/fork_log.h"

struct descendant {
    pid_t pid;
    bool is_counted, has_children;
    struct fork_log forks;           /* opened once it is seen to have children */
    const struct descendant *parent; /* NULL for a process that was named */
};

struct descendants {
    struct arena *arena;
    ARRAY(struct descendant *) queue;
    struct id_map by_pid;
};

/* Lists the named processes and all below them, except for the caller and what it has started. */
bool descendants_find(struct descendants *tree, struct arena *arena, const thread_list *named,
                      struct error *error);
void descendants_close(struct descendants *tree);
/* Queues the children of a listed process. None of them may have inherited counters. */
void descendants_add_children(struct descendants *tree, pid_t pid);
bool descendants_lack_child_of(const struct descendants *tree, pid_t pid);
/*
 * Tells whether a process may have adopted a child since its log was opened. Such an orphan may
 * have been born to a descendant that had no counters yet.
 */
bool descendant_may_have_adopted(const struct descendants *tree, const struct descendant *process);
/* Returns the nearest ancestor that is counted. A named process always is. */
pid_t descendant_counted_ancestor(const struct descendant *process);
