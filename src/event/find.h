/* Finds the evsels that a spec names, by asking each source of event names in turn. */
#pragma once

#include "base/text.h"
#include "event/event.h"
#include "vendor/catalog.h"

/* Offers the names that a layer above defines, such as presets, for a mistyped event. */
struct name_suggester {
    void (*offer)(const void *context, struct suggestion *suggestion);
    const void *context;
};

/*
 * On a hybrid CPU, core_type keeps the events to one kind of core; NULL counts on all. An unknown
 * name fails with ERROR_UNKNOWN. If other_names is given, the error has a suggestion from among
 * them and the events.
 */
bool find_evsels(struct catalog *catalog, const struct pmu *core_type, const struct spec *spec,
                 const struct name_suggester *other_names, evsel_list *evsels, struct error *error);
