/* The ranks of a merged report: each is one of its runs, whose scope names it. */
#pragma once

#include "result/report.h"

/* Gives "rank", or "report" if the merged reports had no ranks. */
const char *ranks_noun(const struct report *report);
/* Gives "rank 3 on node7", or the host alone. */
const char *ranks_name(struct arena *arena, const struct scope *scope);
size_t ranks_count_hosts(struct arena *arena, const struct report *report);
/* The minimum, mean and maximum of the ranks' elapsed times. */
struct over_ranks ranks_elapsed(const struct report *report);

/* Adds one rank's value. In a tie, the earlier rank stays the minimum or the maximum. */
void over_ranks_add(struct over_ranks *figures, const struct scope *who, value_t value);
/* How far the maximum is above the mean, in percent. */
value_t over_ranks_imbalance(const struct over_ranks *figures);

/* A list for a message, such as "ranks 1, 4-6", cut short when long. Zeroed, it is empty. */
struct rank_list {
    size_t count; /* of ranks or names */
    string_list items;
    size_t shown;        /* how many of the ranks or names are in items */
    int64_t first, last; /* the range of ranks in the last item */
    bool has_ranks;
};

/* Adds a range of ranks. Ranges must be added in rising order. */
void rank_list_add_ranks(struct arena *arena, struct rank_list *list, int64_t first, int64_t last);
void rank_list_add_name(struct arena *arena, struct rank_list *list, const char *name);
/* Adds the run's rank or, if it has none, its host. */
void rank_list_add_run(struct arena *arena, struct rank_list *list, const struct run *run);
const char *rank_list_text(struct arena *arena, const struct rank_list *list);
