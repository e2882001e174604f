/* From one spec to terms, by asking each source of names in turn. Definitions are not one. */
#pragma once

#include "metric/resolve.h"

/* An unknown name is an ERROR_UNKNOWN, with a suggestion unless quiet. */
bool find_evsels(const struct resolver *resolver, const struct spec *spec, bool quiet,
                 evsel_list *evsels, struct error *error);
