/* The running tasks that -p and -t name: finding them, attaching, and learning of their end. */
#pragma once

#include "counter/attach.h"
#include "counter/exec_detach.h"
#include "result/report.h"

/* Zeroed, it is attached to nothing. */
struct attachment {
    thread_list wanted;
    thread_list found;               /* a thread for each task of the plan, once open */
    struct exec_watch *exec_watches; /* for each of the wanted */
    ARRAY(struct scope) scopes;      /* for each of the found, if rows are split by task */

    bool is_open;
    int endings; /* an epoll descriptor, readable when one of the wanted has ended */
    ARRAY(struct exit_watch) watches; /* what it waits on */
    size_t living;
    bool misses_ends; /* there is no pidfd, so a process counts as living for good */
};

/* Checks the ids, and leaves out those that another covers. */
bool attachment_find(struct attachment *attachment, struct arena *arena, const index_list *pids,
                     const index_list *tids, struct error *error);
/* splits says which keys the scopes have. */
bool attachment_open(struct attachment *attachment, struct counters *counters,
                     struct machine *machine, struct plan *plan, uint32_t splits,
                     struct error *error);
void attachment_describe(const struct attachment *attachment, struct arena *arena,
                         struct report *report);
/* How many processes the row of that scope stands for. */
uint32_t attachment_count_processes(const struct attachment *attachment, const struct scope *scope);
/* For when endings is readable: whether the last has ended. */
bool attachment_has_ended(struct attachment *attachment);
void attachment_close(struct attachment *attachment);
