/* Cutting a command into words as a shell would, by its spaces and quotes, and doing no more. */
#pragma once

#include "base/arena.h"

/* Gives a list that ends in NULL and has a word; or NULL. What needs a shell is an error. */
char **shell_split(struct arena *arena, struct source_location location, struct error *error);
