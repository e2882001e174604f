/* The elapsed time as a row of a comparison, and the speed-up from one report to another. */
#pragma once

#include "result/comparison.h"

/* Whether the row is of the event duration_time, in any spelling or under a name of the user's. */
bool row_is_elapsed(const struct row *row);
/* Whether a user may mean the elapsed time by this word, such as "elapsed" or "wall". */
bool word_means_elapsed(const char *word);
/* Makes a row of duration_time from the report's runs. Gives NULL if they were not timed. */
const struct row *elapsed_row(struct arena *arena, const struct report *report);

/*
 * Marks the change of duration_time from the baseline to each other report. Where the two did not
 * both count that event, the change is made from their runs, and appended.
 */
void elapsed_add_changes(struct arena *arena, struct comparison *comparison);
/* Gives the marked change of that report, or NULL. */
const struct change *elapsed_change(const struct comparison *comparison, size_t report);

/* Compares two reports' times. It has no value if either is not that of a command's whole work. */
struct speedup speedup_between(const struct report *const reports[2],
                               const struct row *const times[2], double chance);
