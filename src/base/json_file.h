/* Loading a JSON file of the user's, which may be a pipe. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* NULL on failure, with a message that begins with kind, such as "catalog", and the path. */
json_t *json_file_load(const char *kind, const char *path, size_t limit, struct error *error);
