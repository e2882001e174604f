/* Makes the event of a defined name: its formula, its operands, its unit and its threshold. */
#pragma once

#include "metric/expand.h"

/* One name to expand. */
struct wanted_name {
    struct spec spec;                      /* its whole text names the event */
    const struct catalog_metric *imported; /* NULL for a user's or a built-in name */
    const char *core_type;                 /* the kind of core that the event is for, or NULL */
    int instance;
    bool ignores_user;  /* the built-in name is meant, even if the user has defined it too */
    bool has_threshold; /* the definition's threshold is wanted as well */
};

typedef ARRAY(struct wanted_name) wanted_list;

bool derive_event(struct expansion *self, const struct wanted_name *wanted, struct event *event);
