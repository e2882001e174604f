/* The rows of a saved report, as json.c writes them. */
#pragma once

#include "format/saved/fields.h"

struct scope saved_scope(struct fields *fields, json_t *object);
/* The scope under that key, which names a rank or a host of a merged report. */
struct scope saved_rank(struct fields *fields, const json_t *object, const char *key);
/* Reads the "counts" of an object and, if it has metrics, its "metrics". */
void saved_rows(struct fields *fields, const json_t *object, row_list *rows, bool has_metrics);
