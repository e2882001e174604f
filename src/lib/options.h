/* A caller's struct ctr_options, which may be from an older or a newer header than ours. */
#pragma once

#include "ctrstat.h"

/* Copies and checks them. given may be NULL. Returns 0 or -errno. */
int options_take(struct ctr_options *options, const struct ctr_options *given);
