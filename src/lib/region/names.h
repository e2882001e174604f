/*
 * Region names whose text can't change, so that the fast paths need only compare their addresses:
 * the main program's literals, and handles. Any thread may call these, and none takes a lock.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Call it once, before any but names_find_handle(). False for lack of memory. */
bool names_init(void);
bool name_is_constant(const char *name);

/* Gives NULL if the name has no handle yet. */
const char *names_find_handle(const char *name, size_t length);
/* Gives the name's one handle, which lasts for good, or NULL when there is no room. */
const char *names_add_handle(const char *name, size_t length);
