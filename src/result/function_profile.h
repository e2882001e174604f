/* Arranges the rows of a breakdown by function as lines: the largest, and a fold of the others. */
#pragma once

#include "result/report.h"

/* An event or a metric that is split by function. */
struct profile_event {
    row_list rows;
    struct row total; /* its row in the report's totals */
};

enum profile_line_kind { LINE_NAMED, LINE_FOLD, LINE_UNATTRIBUTED };

struct profile_line {
    enum profile_line_kind kind;
    struct scope scope; /* the function and its object, or only an object; empty in a fold */
    size_t folded;      /* how many functions or objects a fold stands for */
    struct row *cells;  /* one for each event; a cell whose event is NULL is empty */
};

struct function_profile {
    enum scope_key key; /* what a line is: SCOPE_FUNCTION or SCOPE_OBJECT */
    ARRAY(struct profile_event) events;
    size_t leading;                   /* the event that the lines are ordered by */
    ARRAY(struct profile_line) lines; /* the largest first, and then the other kinds */
};

/*
 * Keeps at most `most` named lines. They are the largest in the leading event, except that a
 * quarter of them may go to those that hold much of another event. Unless most is SIZE_MAX, those
 * with none of the leading event and little of any other are folded. It has no lines if the report
 * has no functions.
 */
struct function_profile function_profile_build(struct arena *arena, const struct report *report,
                                               enum scope_key key, size_t most);

/* Drops every event but the leading one from a profile that has lines. */
void function_profile_keep_leading(struct function_profile *profile);

/* Whether the event's rows are shares of a total that is above 0. */
bool profile_event_has_shares(const struct profile_event *event);

/* Puts each event's functions in the order of a profile, and gives them serials to match. */
void functions_renumber(struct arena *scratch, const struct report *report);
