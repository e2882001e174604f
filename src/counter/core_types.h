/* Generic events that only some of a hybrid CPU's kinds of core have. */
#pragma once

#include "event/event.h"
#include "vendor/catalog.h"

/* Leaves each event on the kinds of core that can count it, if there are any. The kernel is asked,
 * unless this is a dry run, which goes by the catalog. */
void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run);
