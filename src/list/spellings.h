/* Finds what libpfm4 and perf call an encoding, and where libpfm4 has another code for the name. */
#pragma once

#include "list/list.h"

struct spellings {
    struct pmu_event_code libpfm;     /* its name is NULL if no table has this encoding */
    const struct catalog_event *perf; /* or NULL */
    /* libpfm4's event of the same name, if its uncorrected code differs; else its name is NULL. */
    struct pmu_event_code disagreement;
    uint32_t counters;  /* a bit for each counter that can count it, or 0 if no limit is known */
    const char *vendor; /* who numbers those counters */
};

/* Names can share a code, so the one that was typed is preferred. */
struct spellings spellings_find(struct list_context *context, const char *typed,
                                const struct encoding *encoding);
