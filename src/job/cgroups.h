/* Which events count in which cgroups, by -G and --for-each-cgroup. */
#pragma once

#include "event/event.h"
#include "event/spec.h"
#include "machine/cgroup.h"

/* The argument of a -G, and how many -e came before it. */
struct cgroup_option {
    const char *names;
    size_t after;
};

typedef ARRAY(struct cgroup_option) cgroup_options;

/*
 * Gives each spec its cgroup. The specs of the -e lists come first. The other specs and the metrics
 * get a cgroup only when -G names one for all.
 */
bool cgroups_assign(const struct machine *machine, const cgroup_options *options,
                    const string_list *event_lists, struct spec_list *events,
                    struct spec_list *metrics, struct error *error);
/* Finds the cgroups that lists of names and regular expressions match. */
bool cgroups_expand(const struct machine *machine, const string_list *lists, regex_matcher *match,
                    cgroup_list *cgroups, struct error *error);
