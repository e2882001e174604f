/* Follows each event through a history of reports, of which it keeps only the values. */
#pragma once

#include "base/id_map.h"
#include "result/report.h"
#include "result/steps.h"

struct trend_report {
    const char *path;
    const char *name; /* the labels that tell it from the others, or else its path */
    label_list labels;
    time_t started;
    const char *flaw;       /* why it has no values at all, or NULL */
    const char *unlike;     /* why no count can be compared with those before it, or NULL */
    const char *moved;      /* how its host or kernel differs from the one before it, or NULL */
    bool has_new_arguments; /* or variables. That breaks no line, as a path may name the commit */
};

/* Consecutive points of a series that counted the same thing. */
struct trend_stretch {
    uint32_t first;  /* the index of its first point */
    uint32_t report; /* and that of the point's report */
    const char *unit;
    const char *unlike; /* why it began, if the event alone changed; otherwise NULL */
    enum steadiness steadiness;
    value_t flicker;
};

/* An event, a metric or the elapsed time, of the whole run or of one region or cgroup. */
struct trend_series {
    struct row subject; /* the name, scope and kind of its latest row that had a value */
    ARRAY(struct step_point) points; /* a report without a sound value has none */
    ARRAY(struct trend_stretch) stretches;
    shift_list shifts;      /* in order of report */
    const char *gap_reason; /* why the first of its rows that had no sound value had none */

    /* The rest is private to the trend. */
    struct calls calls;
    size_t seen;     /* how many reports there were when it last had a row */
    size_t position; /* in the order that the series first appeared */
    struct trend_series *collision;
};

/* Set the arena, add the reports, and finish. */
struct trend {
    struct arena *arena;
    ARRAY(struct trend_report) reports;
    ARRAY(struct trend_series *) series; /* those of the whole run first */
    string_list command;                 /* of the last report without a flaw */
    string_list warnings;

    /* The rest is private to the trend. */
    struct id_map by_name;
    struct report previous; /* the last one without a flaw; it has no runs until there is one */
    struct arena previous_arena;
    size_t last_break; /* the index of the latest report that is unlike those before it, or 0 */
};

/* Keeps the path. It may exchange the arena that holds the report for one that is done with. */
void trend_add(struct trend *trend, const char *path, const struct report *report,
               struct arena *holder);
/* Names the reports, and finds the shifts. */
void trend_finish(struct trend *trend);
void trend_release(struct trend *trend);
#define SCOPED_TREND __attribute__((cleanup(trend_release))) struct trend

/* The stretch that has a report's point. The series must have points. */
const struct trend_stretch *trend_stretch_at(const struct trend_series *series, uint32_t report);
size_t trend_count_steps(const struct trend_series *series);
/* The size of a shift as a percentage of where it began. False if that is 0. */
bool shift_percent(const struct shift *shift, value_t *percent);

/* The rest of this header is shared only by the trend*.c files. */

/* Says why no count of the later report continues those of the earlier one, or gives NULL. */
const char *trend_reports_unlike(struct arena *arena, const struct report *earlier,
                                 const struct report *later);
bool trend_arguments_differ(const struct report *earlier, const struct report *later);
/* Says how the hosts or kernels of two reports of real counts differ, or gives NULL. */
const char *trend_machine_moved(struct arena *arena, const struct report *earlier,
                                const struct report *later);
/* Makes breaks of the moves to another host or kernel or, if those are routine, a warning. */
void trend_break_at_moves(struct trend *trend);
