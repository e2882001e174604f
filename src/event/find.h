/* Finds the evsels that a spec names, by asking each source of event names in turn. */
#pragma once

#include "event/source.h"

/* On a hybrid CPU, core_type picks one kind of core, or is NULL. MATCH_NONE sets no error. */
enum match find_evsels(struct catalog *catalog, const struct pmu *core_type,
                       const struct spec *spec, evsel_list *evsels, struct error *error);
/* Sets the error for MATCH_NONE. The caller has offered its own names to the suggestion. */
void find_explain_unknown(struct catalog *catalog, const struct spec *spec,
                          struct suggestion suggestion, struct error *error);
