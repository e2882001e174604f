/* What the JSON documents have in common. */
#pragma once

#include "print/json_util.h"
#include "result/report.h"

json_t *scope_json(struct arena *arena, const struct scope *scope);
json_t *labels_json(struct arena *arena, const label_list *labels);
