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
 * Gives each spec its cgroup. The first specs are from the -e lists; the others, and the metrics,
 * are covered only by one name for all.
 */
bool cgroups_assign(const struct machine *machine, const cgroup_options *options,
                    const string_list *event_lists, struct spec_list *events,
                    struct spec_list *metrics, struct error *error);
/* The cgroups of lists of names and regular expressions. */
bool cgroups_expand(const struct machine *machine, const string_list *lists, cgroup_list *cgroups,
                    struct error *error);
