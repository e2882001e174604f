/* Formats numbers, in the same way in every locale. */
#pragma once

#include <time.h>

#include "base/arena.h"
#include "base/count.h"

/* For programs: all the digits of a whole number, and 15 of any other. */
const char *number_exact(struct arena *arena, value_t value);
/* For people: 1,234,567.89 */
const char *number_grouped(struct arena *arena, value_t value, int decimals);
/* The same, but a value that rounds to 0 has no minus sign. */
const char *number_rounded(struct arena *arena, value_t value, int decimals);
/* Nanoseconds as seconds, cut to 1 to 9 decimals. */
const char *number_seconds(struct arena *arena, uint64_t nanoseconds, int decimals);
/* A moment in UTC, as 2026-01-31T12:00:00Z. */
const char *number_date(struct arena *arena, time_t moment);
/* Divides value by a power of 1000, and returns that power's prefix: "", "K", "M"... */
const char *number_prefix(value_t *value);
/* How many decimals show two to four significant digits. */
int number_decimals(value_t value);
/* Formats like number_grouped(), with the decimals that number_decimals() chooses. */
const char *number_brief(struct arena *arena, value_t value);
/* The character of a sparkline for a height from 0 to 1. */
const char *number_block(value_t share);
