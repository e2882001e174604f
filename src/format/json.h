/* What the JSON documents have in common. */
#pragma once

#include "print/json_util.h"
#include "result/scope.h"

json_t *scope_json(struct arena *arena, const struct scope *scope);
