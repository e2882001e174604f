/* Reading the small members of a saved document, once the walk has gathered them. */
#pragma once

#include "base/json_reader.h"
#include "result/comparison.h"

/* Whether the document has each member that ctrstat always writes before the intervals. */
bool saved_has_heading(const json_t *document);
/* Reads what is known before anything is counted, except for the attached tasks. */
void saved_heading(struct fields *fields, const json_t *document, struct report *report);
/* Reads what is known only at the end, except for the rows and the runs. */
void saved_ending(struct fields *fields, const json_t *document, struct report *report);
/* Reads a run, without its rows. */
struct run saved_run(struct fields *fields, const json_t *object, bool is_rank);
struct limit_result saved_limit_result(struct fields *fields, const json_t *object);
