/* Splitting a command into words by spaces and quotes, as a shell does, with no expansion. */
#pragma once

#include "base/arena.h"

/* Returns a NULL-terminated argv of at least one word, or NULL. Shell operators are errors. */
char **shell_split(struct arena *arena, struct source_location location, struct error *error);
/* Returns the first unquoted wildcard or leading '~', which a shell would expand; or 0. */
char shell_unexpanded(const char *text);
