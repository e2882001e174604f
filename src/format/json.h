/* A report as a JSON value, for documents that hold one. */
#pragma once

#include "format/jsonkit.h"

/* All but its intervals. It takes kilobytes for each row, which json_format avoids. */
json_t *json_report(struct arena *arena, const struct report *report);
