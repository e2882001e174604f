/* Asks the kernel what it can count, by opening events for a moment. */
#pragma once

#include "plan/plan.h"

/* For plan_request.try_group. An event that won't open at all takes no counter, so it fits. */
enum fit probe_group(const struct group_member *members, size_t count);
/* Opens the member alone and closes it again. Gives 0, or -errno. */
int probe_open(const struct group_member *member);
/*
 * Drops from each generic event the core types of a hybrid CPU that can't count it, unless none
 * can. A dry run goes by the catalog instead of asking the kernel.
 */
void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run);
