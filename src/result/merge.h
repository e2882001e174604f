/* Merges the reports of a job's ranks, or of several hosts, into one report with a run for each. */
#pragma once

#include "result/ranks.h"
#include "result/report.h"

/* What a merge keeps of the report of one rank or host. Most fields are those of struct report. */
struct rank_report {
    const char *path;
    struct rank_info rank_info;
    time_t started;
    const char *source;
    bool lacks_elapsed;
    uint64_t lasted_ns; /* all of its runs together */
    uint64_t delay_ns, time_limit_ns;
    bool is_controlled;
    const char *kernel, *cpu, *cpu_id, *cpus;
    constant_list constants;
    ARRAY(struct scope) attached;
    bool has_descendants, has_all_cpus, lacks_children, counts_regions;
    size_t hidden;
    struct simulator simulator;
    string_list command, environment, warnings;
    label_list labels;
    struct run run; /* the mean of its runs, with its rows, whose scopes lack the host and rank */
    row_list functions;         /* its rows by function, of which those of run are the totals */
    string_list unsplit_events; /* beside those: the events that have a value and no such rows */
};

typedef ARRAY(struct rank_report) rank_report_list;

/* Appends a copy of what the merge needs, so the report can be freed before the next is read. */
bool merge_add(struct arena *arena, rank_report_list *ranks, const char *path,
               const struct report *report, struct error *error);
/* Merges one or more reports, in any order. It keeps one report for each rank of the latest job. */
void merge_make(struct arena *arena, rank_report_list ranks, struct report *report);

/* The rest of this header is shared only by the merge*.c files. */

bool constants_match(const constant_list *a, const constant_list *b);
/* Warns with the list after the text, unless the list is empty. */
void merge_warn_of(struct arena *arena, struct report *report, const char *what,
                   const struct rank_list *list);
/*
 * Sorts the reports, drops those that do not belong with a warning, and sets report->rank_info.
 * Returns a sentence on the ranks that are then missing, or NULL.
 */
const char *merge_choose(struct arena *arena, rank_report_list *ranks, struct report *report);

/* A rank with no ID that has run twice. Its job was begun again between the two runs. */
struct rerun {
    long double earlier_end, later_start; /* in seconds since the epoch; both are 0 for none */
};

/*
 * Finds the latest rerun, whose earlier report has been replaced or is a duplicate. The list is in
 * order of rank, with each rank's latest report first.
 */
struct rerun merge_find_rerun(const rank_report_list *ranks);
/* Drops the reports of earlier runs with a warning. The list has one for each rank, in order. */
void merge_drop_stale(struct arena *arena, rank_report_list *ranks, struct rerun rerun,
                      struct report *report);

/* One row of one rank. */
struct rank_row {
    const struct rank_report *rank;
    const struct row *row;
    uint32_t copy;   /* 0, or more for the later copies of an event that was typed twice */
    bool is_covered; /* another rank on the host counted the same CPUs or sockets */
};

/* The rows that are added into one total, in order of rank. */
struct rank_rows {
    struct rank_row *items;
    size_t count;
    struct rank_row first;           /* items[0] before rank_rows_mark_covered() sorts them again */
    const struct rank_row *earliest; /* the first row of the event, in any region or cgroup */
    bool is_event_in_all;            /* every rank has the event, in some region or cgroup */
};

/* Orders rank_rows by rank, and then as the events were typed. */
int rank_rows_by_position(const void *first, const void *second);
/* Marks the rows that would count a host's CPUs or sockets twice. False if counts may be lost. */
bool rank_rows_mark_covered(const struct rank_rows *inputs);
/* Sets report->counts to the totals. flaw says why all of them are partial, or is NULL. */
void merge_add_up(struct arena *arena, const rank_report_list *ranks, const char *flaw,
                  struct report *report);
/* Moves report->counts to its totals and adds up the ranks' functions, if all of them have some. */
void merge_add_up_functions(struct arena *arena, const rank_report_list *ranks,
                            struct report *report);
