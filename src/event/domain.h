/* Which privilege levels a term will really count: the ones asked for, possible and permitted. */
#pragma once

#include "event/event.h"

/* Whether this user may count every level of their own tasks. */
bool domain_is_open(struct machine *machine);

/* Sets term's domain, with a note or a refusal where its name would lead one to expect another. */
void domain_settle(struct machine *machine, struct evsel *evsel, unsigned preferred,
                   bool system_wide);

/* The levels to exclude when opening; some counters take no exclusion, or ignore it. */
unsigned domain_excluded(const struct evsel *evsel);
/* All that it leaves out, by the names of the exclude_ attributes: "kernel", "hv", "idle"... */
string_list domain_exclusions(struct arena *arena, const struct evsel *evsel);
