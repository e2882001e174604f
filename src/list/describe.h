/* What the generic events mean. It is kept apart from their table, which every count reads. */
#pragma once

#include "base/arena.h"
#include "event/generic.h"

const char *describe_generic(struct arena *arena, const struct generic *event);
