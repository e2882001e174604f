/* From a symbol's name to the function's, which stays the same from one build to the next. */
#pragma once

#include "base/arena.h"

/* Demangles a C++ name, or a Rust name of the older scheme. Any other is returned as it is. */
const char *demangle(struct arena *arena, const char *symbol);
/*
 * Removes what a compiler adds to the name of a copy or a piece of a function, such as
 * ".constprop.0" or " [clone .cold]", and Rust's hash. The name may be mangled or not.
 */
const char *strip_clone_suffixes(struct arena *arena, const char *name);
