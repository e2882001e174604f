/* Generic events that only some of a hybrid CPU's kinds of core have. */
#pragma once

#include "vendor/catalog.h"
#include "event/event.h"

/* Leaves each event on the kinds of core that can count it, if there are any. The kernel is asked,
 * unless this is a dry run, which goes by the catalog. */
void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run);
