/* The shorter ways in which a user may write a demangled C++ name. */
#pragma once

#include "base/arena.h"

/* Returns the shortest: "ns::f" for "int ns::f[abi:cxx11]<int>(char)". */
const char *function_bare_name(struct arena *arena, const char *name);
/* Lists the name, and the same without its ABI tags, its signature and its template arguments. */
string_list function_spellings(struct arena *arena, const char *name);
