/* Decides an evsel's domain: the privilege levels that are asked for, possible and permitted. */
#pragma once

#include "event/event.h"

/* Sets the evsel's domain. Adds a note, or refuses, if that is not the domain its name implies. */
void domain_settle(struct machine *machine, struct evsel *evsel, unsigned preferred,
                   bool system_wide);

/* The levels to exclude when opening; some counters take no exclusion, or ignore it. */
unsigned domain_excluded(const struct evsel *evsel);
/* Names the exclude_ attributes that the evsel sets: "kernel", "hv", "idle" and so on. */
string_list domain_exclusions(struct arena *arena, const struct evsel *evsel);
