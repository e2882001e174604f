/*
 * Sees jansson through a load when memory runs out. Left to itself, its lexer drops the characters
 * that it has no room for, and then reads on or aborts.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Call it before a load. One thread at a time may. */
void json_memory_watch(void);
/* Once this is true, jansson must be fed no more: a reserve lasts it through what it has. */
bool json_memory_is_out(void);
/* Ends the watch. If memory ran out, it frees what was loaded and gives false. */
bool json_memory_settle(json_t *loaded);
