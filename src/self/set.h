/* An event set, as the files of the library see it. */
#pragma once

#include "self/kit.h"
#include "self/rotor.h"

struct ctr_set {
    struct kit *kit; /* NULL while it is empty */
    struct ctr_options options;
    bool is_running;
    bool has_run; /* since it was last added to */
    struct rotor rotor;
    ctr_set *next;
};

/* In a forked child: leaves the set stopped, with its events and no counts. */
void set_disown(ctr_set *set);
