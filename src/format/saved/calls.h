/* Reading the keys that only a region's row has. */
#pragma once

#include "base/json_reader.h"
#include "result/report.h"

/* Gives NULL if the row is not a region's. */
const struct calls *saved_calls(struct fields *fields, const json_t *row);
