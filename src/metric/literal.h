/* The constants that a formula writes as #name, under perf's names. */
#pragma once

#include "metric/resolver.h"

bool literal_is_name(const char *name);
/* An unknown name is an error. One that this machine gives no value gets a status that says why. */
bool literal_read(const struct resolver *resolver, const struct word *name,
                  struct count_value *literal, struct error *error);
