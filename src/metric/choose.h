/* Which metrics a name after -M stands for: one, the members of a group, or a glob's matches. */
#pragma once

#include "metric/derived.h"

/* Adds them, once for each kind of core that they are for. Returns false if the name is unknown. */
bool metrics_choose(const struct resolver *resolver, const struct spec *spec, wanted_list *wanted);
/* Sets the error for a name that metrics_choose() does not know. */
void metrics_explain_unknown(const struct resolver *resolver, const struct spec *spec,
                             struct error *error);

/* Lists the kinds of core that a built-in name has its own definitions for, or else one NULL. */
string_list builtin_core_types(const struct resolver *resolver, const char *name);
