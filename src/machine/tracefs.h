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

/* Returns the "events" directory of tracefs, or NULL with the reason in status. */
const char *tracefs_events(const struct machine *machine, struct count_status *status);
/* Lists the tracepoints that match two globs, ignoring case. An unreadable one sets status. */
tracepoint_list tracefs_match(const struct machine *machine, const char *events,
                              const char *subsystem, const char *name, struct count_status *status);
/* Lists the entries of a directory that match a glob, ignoring case. */
string_list tracefs_names(const struct machine *machine, const char *directory, const char *glob);
