/* Finds where a series of values steps to a new level, and tells that from noise and drift. */
#pragma once

#include "base/arena.h"
#include "base/count.h"

/* What is known of an event before its values are seen. */
enum steadiness {
    STEADINESS_NOISY,  /* it depends on the state of the machine, as time does */
    STEADINESS_STEADY, /* it counts the program's own work */
    STEADINESS_EXACT,  /* the same work always gives the same count */
};

struct step_point {
    value_t value;
    float error;      /* the standard error of a mean over repeats, or 0 */
    float doubt;      /* how far an estimate may be off, however often it is repeated */
    uint32_t repeats; /* 0 or 1 for a single run */
    uint32_t report;  /* the index that a shift gives for this point */
    enum status status;
};

/* Like values of one event, in order. */
struct step_search {
    const struct step_point *points;
    size_t count;
    enum steadiness steadiness;
    value_t flicker; /* how far two whole counts of the same work may differ, or 0 */
};

enum shift_kind {
    SHIFT_STEP,
    SHIFT_DRIFT,   /* a slope that no single report accounts for */
    SHIFT_OUTLIER, /* one report that is far from both of its neighbours */
};

enum step_caveat {
    CAVEAT_NONE,
    CAVEAT_LAST,    /* only the last of noisy values shows the step, so it may prove an outlier */
    CAVEAT_GRADUAL, /* a slope fits the values about as well */
};

struct shift {
    enum shift_kind kind;
    uint32_t report; /* the first after a step, the last of a drift, or the outlier */
    uint32_t since;  /* the last before a step or an outlier, or the first of a drift */
    value_t before, after;
    enum step_caveat caveat;
};

typedef ARRAY(struct shift) shift_list;

/* Whether the values have noise, and so need a share of the chance of a false step. */
bool steps_need_test(const struct step_search *search);
/* Appends the shifts, in no order. tests is how many noisy series share that chance. */
void steps_find(struct arena *arena, const struct step_search *search, size_t tests,
                shift_list *shifts);
