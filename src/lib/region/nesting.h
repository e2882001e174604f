/*
 * The rules by which regions begin, nest and end, for all calls that the fast paths leave. Each
 * takes a valid name, and returns as its function of ctrstat.h does.
 */
#pragma once

#include "lib/region/thread.h"

int nesting_begin(struct region_thread *thread, const char *name);
int nesting_end(struct region_thread *thread, const char *name);
int nesting_end_unnested(struct region_thread *thread, const char *name);
int nesting_reset(struct region_thread *thread, const char *name);

/* Fails a call for lack of memory, and has ctrstat mark the counts. */
int nesting_lack_room(const struct shm_client *client, const char *name);
