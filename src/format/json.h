/* What the JSON documents have in common. */
#pragma once

#include "print/json_util.h"
#include "result/comparison.h"

json_t *scope_json(struct arena *arena, const struct scope *scope);
json_t *labels_json(struct arena *arena, const label_list *labels);
/* Gives an array of the two ends, or null. */
json_t *range_json(bool is_known, value_t low, value_t high);
/* Writes the members that name a document's format. */
void json_write_format(struct json_stream *out, const char *format, int version);
/* Writes a report without its intervals, as the next item of an array. */
void json_write_report(struct json_stream *out, const struct report *report);

void comparison_write_json(const struct writer *writer, const struct comparison *comparison);
