/* Holding the changes between two reports to limits. What was not measured never passes. */
#pragma once

#include "result/comparison.h"

struct limit {
    const char *text; /* as typed */
    const char *event;
    value_t percent;
    bool is_floor; /* the count may fall that far, and rise freely */
};

typedef ARRAY(struct limit) limit_list;

/* EVENT=+N% or EVENT=-N%. */
bool limit_parse(struct arena *arena, const char *text, struct limit *limit, struct error *error);
/* Adds the comparison's rulings, and gives the worst outcome. */
enum outcome gate_apply(struct arena *arena, struct comparison *comparison,
                        const limit_list *limits);
