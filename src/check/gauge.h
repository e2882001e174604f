/* What the checks share: a set that reports its own troubles, and counting a workload with it. */
#pragma once

#include "check/arch/known_loops.h"
#include "check/finding.h"
#include "ctrstat.h"

/* Set inquiry and label. A function that returns false has added a line that says why. */
struct gauge {
    struct inquiry *inquiry;
    const char *label;
    ctr_set *set;
    int64_t count; /* at the last stop */
};

void gauge_close(struct gauge *gauge);
#define SCOPED_GAUGE __attribute__((cleanup(gauge_close))) struct gauge

/* Takes the result of a call to the library. A refusal to count skips the line. */
bool gauge_accepts(const struct gauge *gauge, int result);
/* A workload that this architecture lacks skips the line. */
bool gauge_has(const struct gauge *gauge, known_loop *work);
/* options needs no size. events may be NULL, for a set to add to. */
bool gauge_open(struct gauge *gauge, const char *events, struct ctr_options options);
/* From zero. */
bool gauge_start(struct gauge *gauge);
/* For a set of one value. An estimate is no count: it skips the line. */
bool gauge_stop(struct gauge *gauge);

/* The smallest count of that many runs. */
bool gauge_least(struct gauge *gauge, known_loop *work, uint64_t turns, unsigned runs,
                 int64_t *least);
/* The smallest count of 100 runs of no turns, which is what measuring itself adds. */
bool gauge_floor(struct gauge *gauge, known_loop *work, int64_t *floor);

/* A workload, and the count that it must give. */
struct trial {
    const char *label;
    const char *event; /* counted in user mode */
    known_loop *work;
    uint64_t turns;
    int64_t per_turn;
    unsigned runs;
    unsigned retries; /* each run is made this many more times, and the least count is kept */
    double tolerance_percent;
};

/* Adds the trial's line, for runs of an open gauge less its floor. */
void gauge_judge(struct gauge *gauge, const struct trial *trial, int64_t floor);
/* All of the above. Returns the line, which lasts until the next is added; NULL without memory. */
const struct finding *trial_judge(struct inquiry *inquiry, const struct trial *trial);
