/* Holds one change to one limit. Only what is shown to be within passes. */
#pragma once

#include "result/comparison.h"

enum outcome ruling_of(const struct limit *limit, const struct change *change);
/* Gives the size of the change and, if it is unjudged, why, and what would decide. */
const char *ruling_explain(struct arena *arena, const struct limit *limit,
                           const struct change *change);
/* Gives four digits, or a large percentage in full. plus goes before one that is not negative. */
const char *ruling_percent(struct arena *arena, const char *plus, value_t percent);
