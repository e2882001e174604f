/* Prepares the quick ways of reading an evlist: from the registers, or by one read() of a group. */
#pragma once

#include "lib/evlist.h"

/* Whether the set's options allow reads from user space. */
bool fast_paths_may_read_registers(const struct evlist *evlist);
/* Turns on each path that is exact for the counters, which have just been opened. */
void fast_paths_choose(struct evlist *evlist);
/* Gives the entries their own copy of the evlist's zero readings, after those have changed. */
void fast_paths_copy_zero(const struct evlist *evlist);
