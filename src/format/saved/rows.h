/* Reading the rows and scopes of a saved report, as format/json.c writes them. */
#pragma once

#include "base/json_reader.h"
#include "result/report.h"

struct scope saved_scope(struct fields *fields, json_t *object);
/* Reads the scope under the key, which must name a host or a rank of a merged report. */
struct scope saved_rank(struct fields *fields, const json_t *object, const char *key);
/* Reads the "counts" of an object and, with has_metrics, its "metrics". */
void saved_rows(struct fields *fields, const json_t *object, row_list *rows, bool has_metrics);
