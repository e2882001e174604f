/* Tells whether two encodings count the same thing, however each was named. */
#pragma once

#include "event/event.h"
#include "vendor/catalog.h"

/* Does not compare the box or the kind of core, only the family of PMUs. */
bool encodings_count_same(struct catalog *catalog, const struct encoding *a,
                          const struct encoding *b);
