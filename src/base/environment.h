/* The variables of the environment that more than one layer goes by. */
#pragma once

#include "base/arena.h"

/* ctrstat --regions sets it for its target; job/region_shm.h gives its form. */
#define REGIONS_VARIABLE "CTRSTAT_REGIONS"

const char *environment_temporary_directory(void);
/* The paths that execvp() would try for a name without a slash, in order. */
string_list environment_search_path(struct arena *arena, const char *name);
