/*
 * Matches a user's regular expression within a bound of time and memory.
 *
 * The C library has no such bound. It copies what a pattern repeats, so that 27 bytes can take
 * gigabytes, and anchors or back references can take exponential time. As no simple rule foresees
 * all of that, the work is done in a child process with resource limits.
 */
#pragma once

#include "base/arena.h"

/* Appends to matches the index of each text that matches. The flags are those of regcomp(). */
bool bounded_regex_match(struct arena *arena, const char *pattern, int flags, string_list texts,
                         index_list *matches, struct error *error);

/* Shared code takes the function above as an argument, so that libctrstat links nothing that forks.
 */
typedef __typeof__(bounded_regex_match) regex_matcher;
