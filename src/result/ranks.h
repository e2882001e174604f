/* The ranks of a merged report: each is one of its runs, whose scope names it. */
#pragma once

#include "result/report.h"

/* Whether a run is a rank or, of reports without ranks, a host's. */
const char *ranks_noun(const struct report *report);
/* "rank 3 on node7", or the host alone. */
const char *ranks_name(struct arena *arena, const struct scope *scope);
size_t ranks_count_hosts(struct arena *arena, const struct report *report);
/* The first of those with the longest elapsed time. */
const struct run *ranks_slowest(const struct report *report);
/* Their elapsed times. */
struct over_ranks ranks_elapsed(const struct report *report);

/* Takes in one more figure. Of equal ones, the first stays the least or the greatest. */
void ranks_add_figure(struct over_ranks *figures, const struct scope *who, value_t value);

/* A list for a message, such as "ranks 1, 4-6", cut short when long. Zeroed, it is empty. */
struct rank_list {
    size_t count; /* of ranks or names */
    string_list items;
    size_t shown;        /* how many of them the items hold */
    int64_t first, last; /* of the last item */
    bool has_ranks;
};

/* In rising order. */
void rank_list_add_ranks(struct arena *arena, struct rank_list *list, int64_t first, int64_t last);
void rank_list_add_name(struct arena *arena, struct rank_list *list, const char *name);
/* By its rank or, without one, its host. */
void rank_list_add_run(struct arena *arena, struct rank_list *list, const struct run *run);
const char *rank_list_text(struct arena *arena, const struct rank_list *list);
