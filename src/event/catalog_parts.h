/* Makes the evsel of a name in the CPU's catalog: a part for each box, or each kind of core. */
#pragma once

#include "event/source.h"

struct catalog_choice {
    catalog_event_list events; /* those of one name, one for each PMU that has it */
    const char *label;         /* the evsel's name, or NULL for the text as typed */
    int box;                   /* or NO_BOX for all */
    term_list terms;
    word_list modifiers;
};

enum match catalog_parts_add(struct lookup *lookup, const struct catalog_choice *choice);
/* Returns the config1 that a named event gets if neither its name nor a term chooses one; or 0. */
uint64_t encoding_default_filter(struct catalog *catalog, const struct encoding *encoding);
/* Whether the PMU is the given box of its family. A family's only box has no number in sysfs. */
bool pmu_is_box(struct arena *arena, const struct pmu *pmu, int box);
/* Notes on the evsel that it has a part for only some of the machine's kinds of core. */
void evsel_note_core_types(const struct lookup *lookup, struct evsel *evsel);
