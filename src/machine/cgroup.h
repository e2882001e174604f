/* The cgroups that counters can be tied to: those of v1's perf_event hierarchy, or else of v2. */
#pragma once

#include "machine/machine.h"

struct cgroup {
    const char *name; /* as the user knows it */
    const char *path; /* of its folder */
};

typedef ARRAY(struct cgroup) cgroup_list;

/* Where the hierarchy is mounted, or NULL. */
const char *cgroup_mount(const struct machine *machine, struct error *error);
/* The name is from the hierarchy's root, or the folder's whole path. */
bool cgroup_find(const struct machine *machine, const char *mount, const char *name,
                 struct cgroup *cgroup, struct error *error);
/* Adds the cgroup of that name or, failing that, each that it matches as a regular expression. */
bool cgroup_match(const struct machine *machine, const char *mount, const char *pattern,
                  cgroup_list *found, struct error *error);
/* Either may be NULL, for none. */
bool cgroups_are_same(const struct cgroup *a, const struct cgroup *b);
