/* A limit of the gate as it is typed, EVENT=+N% or EVENT[KEY:GLOB]=+N%, and the rows it is on. */
#pragma once

#include "result/report.h"

struct limit {
    const char *text; /* as typed */
    const char *event;
    value_t percent;
    bool is_floor;      /* the limit is on a fall, and any rise passes */
    const char *glob;   /* for the names of the parts that it is on; NULL if it is on the total */
    enum scope_key key; /* with a glob: the kind of those parts */
};

typedef ARRAY(struct limit) limit_list;

bool limit_parse(struct arena *arena, const char *text, struct limit *limit, struct error *error);
/* Parses limits with commas between them, and appends them. */
bool limits_parse(struct arena *arena, const char *text, limit_list *limits, struct error *error);

/* Whether the row is of the limit's event, and of the kind of part that the limit's glob is for. */
bool limit_suits_part(const struct limit *limit, const struct row *row);
/* Whether the glob also matches that part's name. */
bool limit_names_part(const struct limit *limit, const struct row *row);
/* Returns the option of ctrstat that splits counts into the limit's kind of part. */
const char *limit_split_option(const struct limit *limit);
