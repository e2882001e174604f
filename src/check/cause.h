/* Why the library refused an event, in the same words for each event that it applies to. */
#pragma once

#include <string.h>

#include "base/arena.h"
#include "ctrstat.h"

/* ctr_error(), without the event's name that it may begin with. */
static inline const char *library_cause(struct arena *arena)
{
    const char *message = ctr_error();
    const char *space = strchr(message, ' ');
    return arena_copy(arena, space && space > message && space[-1] == ':' ? space + 1 : message);
}
