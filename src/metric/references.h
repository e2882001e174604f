/* Checks how the user's definitions refer to each other. */
#pragma once

#include "metric/resolver.h"

/* Fails if the user's definitions for this CPU refer to each other in a cycle. */
bool definitions_check(const struct resolver *resolver, struct error *error);
/* Whether a definition's own formula has that name in it. */
bool definition_mentions(const struct definition *definition, const char *name);
