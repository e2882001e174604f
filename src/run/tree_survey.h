/*
 * Looks through procfs at the command's processes while they run, for signs that the kernel will
 * discard some of their CPU time; see reap_check.h. It needs no counter and no privilege.
 */
#pragma once

#include "base/id_map.h"
#include "machine/tasks.h"

struct seen_usage {
    uint64_t cpu_ns, page_faults;
};

/* A zeroed struct is a survey that has not begun. */
struct tree_survey {
    struct arena arena;
    uint64_t start_ns;
    uint64_t cost_ns;         /* our own CPU time in all the walks */
    uint64_t deadline;        /* of the next walk, or 0 */
    struct id_map sightings;  /* by pid */
    struct seen_usage total;  /* a lower bound on what the resource usage must have in the end */
    bool saw_careless_parent; /* one ignored SIGCHLD, or a child of its went without a wait */
};

/* Without walks, it looks only at zombies, and only once that is a small part of the run. */
void tree_survey_begin(struct tree_survey *survey, uint64_t now, bool has_walks);
/* Looks at those children of ours and at all their descendants, and sets the next deadline. */
void tree_survey_walk(struct tree_survey *survey, const id_list *children, uint64_t now);
/* Takes a last look at a child of ours that has ended and is not yet reaped. */
void tree_survey_note_zombie(struct tree_survey *survey, pid_t child);
void tree_survey_close(struct tree_survey *survey);
