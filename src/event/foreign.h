/* Says why a name that is real somewhere cannot be counted on this CPU. */
#pragma once

#include "event/source.h"

/*
 * Returns why ctrstat may not know the spec's name even if this CPU has the event, and the way out;
 * or NULL if its names for the CPU are complete.
 */
const char *foreign_gap(struct catalog *catalog, const struct spec *spec);
/* Refuses a name that the owners have. is_libpfm_name tells whether their tables are libpfm4's. */
enum match foreign_refuse(struct lookup *lookup, string_list owners, bool is_libpfm_name);
/* Refuses a name that the catalogs of other CPUs have, or returns MATCH_NONE. */
enum match foreign_find_in_catalogs(struct lookup *lookup);

/* A message names this many owners, and calls any further one "others". */
enum { MOST_NAMED_OWNERS = 3 };
