/* Asking the kernel whether events fit on the counters together, by trying them for a moment. */
#pragma once

#include "plan/plan.h"

/* For plan_request.try_group. An event that won't open at all takes no counter, so it fits. */
enum fit probe_group(const struct group_member *members, size_t count);
/* Opens the member alone and closes it again. Gives 0, or -errno. */
int probe_open(const struct group_member *member);
/* Leaves each event on the kinds of core that can count it, if there are any. The kernel is asked,
 * unless this is a dry run, which goes by the catalog. */
void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run);
