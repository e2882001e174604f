/* The kernel's tracepoints, found in a tracefs that someone else has mounted. */
#pragma once

#include "base/count.h"
#include "machine/machine.h"

struct tracepoint {
    const char *subsystem;
    const char *name;
    uint64_t id;
};

typedef ARRAY(struct tracepoint) tracepoint_list;

/* The "events" folder, or NULL with the reason in verdict. */
const char *tracefs_events(const struct machine *machine, struct count_status *status);
/* The tracepoints that match two globs, in any case. One that can't be read sets verdict. */
tracepoint_list tracefs_match(const struct machine *machine, const char *events,
                              const char *subsystem, const char *name, struct count_status *status);
/* The entries of a folder under events that match a glob. */
string_list tracefs_names(const struct machine *machine, const char *directory, const char *glob);
