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

/*
 * Leaves one member for each rank of one job, in order of rank or host, and sets report->launch.
 * Gives the reason why totals are incomplete, or NULL.
 */
const char *merge_choose(struct arena *arena, rank_report_list *members, struct report *report);
/* Sets the counts and metrics. */
void merge_add_up(struct arena *arena, const rank_report_list *members, const char *shortfall,
                  struct report *report);
