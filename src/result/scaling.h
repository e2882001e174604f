/* Arranges the reports of a sweep along its numeric parameter. */
#pragma once

#include "result/comparison.h"

struct scaling_point {
    size_t report;
    const char *text; /* the parameter's value as it was typed */
    value_t value;
    const struct row *time; /* NULL if the report was not timed */
    struct speedup speedup; /* over the first point of its series */
};

/* The reports of one command that differ only in the numeric parameter, in the order typed. */
struct scaling_series {
    const char *others; /* the other parameters, as "a=1, b=2"; or "" */
    ARRAY(struct scaling_point) points;
};

struct scaling {
    const char *parameter; /* the first that has several values, all numbers; or NULL */
    ARRAY(struct scaling_series) series;
    bool has_many_commands;
};

/* It has no series unless the reports are of one sweep with a numeric parameter. */
struct scaling scaling_of(struct arena *arena, const struct comparison *comparison);
/* Gives the report's parameters as "a=1, b=2", without the one named, which may be NULL. */
const char *parameters_text(struct arena *arena, const struct report *report, const char *without);
