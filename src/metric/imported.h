/* The vendor's metrics that ctrlist --import has put into the CPU's catalog. */
#pragma once

#include "metric/resolver.h"

/* Written before a name, as imported::ipc, this passes over a built-in metric of that name. */
#define IMPORTED_TABLE "imported"

typedef ARRAY(const struct catalog_metric *) imported_list;

/* Lists the imported metrics that are for this machine's PMUs and the chosen kind of core. */
imported_list imported_metrics(const struct resolver *resolver);
/* Finds a metric, given its name in any case: for that kind of core, or if NULL for any. */
const struct catalog_metric *imported_named(const struct resolver *resolver, const char *name,
                                            const char *core_type);
/* Finds the metric that a spec names, with or without IMPORTED_TABLE; or returns NULL. */
const struct catalog_metric *imported_named_by(const struct resolver *resolver,
                                               const struct spec *spec, const char *core_type);
/* Whether the metric is in a group whose name matches the glob, in any case. */
bool imported_is_in_group(const struct catalog_metric *metric, const char *glob);

/* Returns how many chips or cores the metric has a copy for, or 0 if its formula has no '?'. */
int imported_instances(const struct resolver *resolver, const struct catalog_metric *metric);
/* Returns the vendor's mean retirement latency of an event in cycles, or 0 if there is none. */
double imported_retirement_latency(struct catalog *catalog, const char *event,
                                   const char *core_type);
/* Reads "sockets", "chipspersocket" or "coresperchip" of the machine under a POWER partition. */
int hypervisor_count(const struct machine *machine, const char *name);
