/* How far a count may lie from that of another run of the same work. */
#pragma once

#include "result/report.h"

/* What a report tells of one count's noise. */
struct noise {
    struct stats stats;     /* n, mean and stddev. With one run, n is 1 and stddev is 0 */
    bool is_steady;         /* the event counts the program's own work, so one run is enough */
    value_t jitter;         /* how far one run of a steady event may be off */
    value_t roughness;      /* how far an estimate may be off, however often it is repeated */
    value_t sampling_error; /* at 95%, unless the spread of the repeats already holds it */
};

/* Whether the row is an estimate from samples, or the mean of such estimates. */
bool row_is_from_samples(const struct row *row);
/* The row is one of the report's counts or totals, and has a value. */
struct noise noise_of(const struct report *report, const struct row *row);
/* Leaves out is_steady and jitter, which are slow to tell from the event's name. */
struct noise noise_measured(const struct report *report, const struct row *row);
/* Whether the same work always gives the same count of the row's event. */
bool row_is_exact(const struct row *row);
