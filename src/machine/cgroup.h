/* The cgroups that counters can be tied to: those of v1's perf_event hierarchy, or else of v2. */
#pragma once

#include "machine/machine.h"

struct cgroup {
    const char *name; /* as the user knows it */
    const char *path; /* the cgroup's directory */
};

typedef ARRAY(struct cgroup) cgroup_list;

/* Returns the directory where the hierarchy is mounted, or NULL. */
const char *cgroup_mount(const struct machine *machine, struct error *error);
/* The name is relative to the hierarchy's root, or is the full path of the directory. */
bool cgroup_find(const struct machine *machine, const char *mount, const char *name,
                 struct cgroup *cgroup, struct error *error);
/* Adds the cgroup of that name or, if there is none, all that match it as a regular expression. */
bool cgroup_match(const struct machine *machine, const char *mount, const char *pattern,
                  cgroup_list *found, struct error *error);
/* Either argument may be NULL, which means no cgroup. */
bool cgroups_are_same(const struct cgroup *a, const struct cgroup *b);
