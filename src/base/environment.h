/* The environment variables that more than one layer uses. */
#pragma once

#include "base/arena.h"

/* ctrstat --regions sets this for the workload; job/region_shm.h describes the value. */
#define REGIONS_VARIABLE "CTRSTAT_REGIONS"

const char *environment_temporary_directory(void);
/* The paths that execvp() would try for a name without a slash, in order. */
string_list environment_search_path(struct arena *arena, const char *name);
/* Returns the file that execvp() would run, or NULL. */
const char *environment_find_command(struct arena *arena, const char *command);
