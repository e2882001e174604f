/* Explains why the library can't count an event, or can't read counters from user space. */
#pragma once

#include "ctrstat.h"
#include "machine/machine.h"

/* Returns ctr_error() less any "EVENT: ", so that events with one reason can share a note. */
const char *library_reason(struct arena *arena);

struct user_reads {
    ctr_set *set;            /* a stopped set, or NULL; x86 allows rdpmc only while one exists */
    const char *skip_reason; /* why counters can't be read from user space; NULL if they can */
    bool has_fix;            /* skip_reason says what to do about it */
};

/* Opens a counter to see how it is read. The caller destroys the returned set. */
struct user_reads user_reads_try(struct machine *machine);
