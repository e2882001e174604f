/* Making one report of those of a job's ranks, or of several hosts. */
#pragma once

#include "result/report.h"

/* What is kept of one report. */
struct rank_report {
    const char *path;
    struct rank_info rank_info;
    time_t started;
    const char *kernel, *cpu;
    const char *cpus; /* or NULL */
    bool lacks_children;
    size_t hidden;
    struct simulator simulator;
    string_list command, warnings;
    label_list labels;
    struct run run; /* its mean run, with its rows; their scopes don't name it yet */
};

typedef ARRAY(struct rank_report) rank_report_list;

/* Copies what it needs, so that the report can be freed before the next one is read. */
bool merge_add(struct arena *arena, rank_report_list *members, const char *path,
               const struct report *report, struct error *error);
/* There is at least one member. Their order makes no difference. */
void merge_make(struct arena *arena, rank_report_list members, struct report *report);

/* The steps of that. Each warns in the report of what it finds amiss. */

/* Sets the counts and metrics. */
void merge_add_up(struct arena *arena, const rank_report_list *members, const char *shortfall,
                  struct report *report);

/* One row of one member. */
struct rank_row {
    const struct rank_report *member;
    const struct row *row;
    uint32_t copy;   /* from 0, for an event that was typed twice */
    bool is_covered; /* by another member's count of the same CPUs or sockets */
};

/* The samples of one total. */
struct rank_rows {
    struct rank_row *items;
    size_t count;
    struct rank_row first;           /* by position */
    const struct rank_row *earliest; /* likewise, of its event in any scope */
    bool is_event_in_all;            /* every member has that event, in some scope */
};

int rank_rows_compare_places(const struct rank_row *a, const struct rank_row *b);
/* By member, and then as typed. */
int rank_rows_by_position(const void *first, const void *second);
/* Marks the samples that another from their host covers. False if that may leave counts out. */
bool rank_rows_mark_covered(const struct rank_rows *cell);
