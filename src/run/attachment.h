/*
 * The running tasks that -p and -t name, or all of them for -a with a split by task: finding them,
 * attaching, and learning of their exit.
 */
#pragma once

#include "job/counting.h"
#include "machine/tasks.h"
#include "result/report.h"

/* A zeroed attachment is attached to nothing. */
struct attachment {
    thread_list wanted;
    ARRAY(struct scope) scopes; /* for each of the counting's threads, if rows are split by task */
    bool is_open;
    int exits; /* an epoll descriptor, readable when one of the wanted tasks has exited */
    ARRAY(struct exit_watch) watches;
    ARRAY(struct lifeline) lifelines;
    size_t living;
    id_list outlived;  /* the processes of which a counted descendant ran on after the end */
    bool misses_exits; /* there is no pidfd, so a process counts as living for good */

    /* With every process attached. */
    id_list forked_early; /* the processes that started a child during the attach */
    pid_t command;        /* the held command, or 0 */
    const char *command_name;
};

/* Checks the ids, and leaves out each thread whose whole process is named too. */
bool attachment_find(struct attachment *attachment, struct arena *arena, const index_list *pids,
                     const index_list *tids, struct error *error);

/* Returns the warning for a process of -p that has children which are not named too, or NULL. */
const char *attachment_children_hint(struct arena *arena, const index_list *pids);

/* Names the rows of a held command, which is among the processes that -a attaches to. */
void attachment_name_command(struct attachment *attachment, struct arena *arena, pid_t pid,
                             const char *program);

bool attachment_open(struct attachment *attachment, struct counting *counting, struct error *error);

/* Names the attached tasks in the report. */
void attachment_describe(const struct attachment *attachment, struct arena *arena,
                         struct report *report);

/* For a report whose counts are split by attached task: numbers the tasks, and adds the totals. */
bool attachment_add_totals(const struct attachment *attachment, const struct counting *counting,
                           struct report *report, struct error *error);

/* Call it when exits is readable. It tells whether the last of the tasks has exited. */
bool attachment_has_ended(struct attachment *attachment);

/* Call it once the last of the tasks has exited. */
void attachment_find_survivors(struct attachment *attachment, struct arena *arena);
/* Marks as partial the counts of each process with such a survivor, or with a missed child. */
void attachment_mark_survivors(const struct attachment *attachment,
                               const struct counting *counting);

void attachment_close(struct attachment *attachment);
