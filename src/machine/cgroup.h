/* Finds cgroups to count in: in cgroup v1's perf_event hierarchy if mounted, or else in v2. */
#pragma once

#include "base/bounded_regex.h"
#include "machine/machine.h"

struct cgroup {
    const char *name; /* as typed, or relative to the mount if a pattern matched it */
    const char *path; /* the cgroup's directory */
};

typedef ARRAY(struct cgroup) cgroup_list;

/* Returns the directory where the hierarchy is mounted, or NULL. */
const char *cgroup_mount(const struct machine *machine, struct error *error);
/* Finds a cgroup by its path relative to mount, or by the full path of its directory. */
bool cgroup_find(const struct machine *machine, const char *mount, const char *name,
                 struct cgroup *cgroup, struct error *error);
/* Adds the cgroup of that name or, if there is none, all that match it as a regular expression. */
bool cgroup_match(const struct machine *machine, const char *mount, const char *pattern,
                  regex_matcher *match, cgroup_list *found, struct error *error);
/* Either argument may be NULL, which means no cgroup. */
bool cgroups_are_same(const struct cgroup *a, const struct cgroup *b);
