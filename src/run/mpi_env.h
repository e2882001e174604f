/* What a parallel launcher says of this process, and file names that are made from it. */
#pragma once

#include "result/report.h"

struct launcher {
    struct launch launch;
    bool shares_host; /* another rank is known to be on this host */
    bool spans_hosts; /* another is known to be on a different one */
};

/* From the environment. Zeroed when no launcher started us. */
struct launcher launcher_find(void);

/* The name at place, with %h, %p, %r, %j and %% filled in. NULL on failure. */
const char *launcher_fill_name(struct arena *arena, struct place place, struct error *error);
/* Fails if other ranks, given the same name, would write the same file. */
bool launcher_check_name(struct place place, struct error *error);
