/* Checks the changes between two reports against --limit. A count without a value never passes. */
#pragma once

#include "result/comparison.h"

struct limit {
    const char *text; /* as typed */
    const char *event;
    value_t percent;
    bool is_floor; /* the limit is on a fall, and any rise passes */
};

typedef ARRAY(struct limit) limit_list;

/* Parses EVENT=+N% or EVENT=-N%. */
bool limit_parse(struct arena *arena, const char *text, struct limit *limit, struct error *error);
/* Fills in comparison->limit_results, and returns the worst outcome. */
enum outcome gate_apply(struct arena *arena, struct comparison *comparison,
                        const limit_list *limits);
