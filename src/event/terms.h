/* Turns the "key=value" terms between slashes into bits of an encoding, by the PMU's formats. */
#pragma once

#include "event/source.h"

/* Applies perf's common terms (name, config...) and the formats and events of encoding->pmu. */
bool terms_apply(struct lookup *lookup, const term_list *terms, struct evsel *evsel,
                 struct encoding *encoding);
