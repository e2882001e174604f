/* Asking the kernel whether this user can really open an event, the way that ctrstat would. */
#pragma once

#include "list/listing.h"
#include "list/view.h"

/* Makes each present entry openable or refused. What holds for all of them goes into notes. */
bool probe_listing(struct view *view, struct listing *listing, string_list *notes,
                   struct error *error);
