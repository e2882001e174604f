/* Answers what a formula asks about events and the machine, from the file in place of the machine.
 */
#pragma once

#include "replay/recorder.h"
#include "replay/recording.h"

/* How the counts may have been made, where the file does not say. */
struct guess {
    bool has_smt;
    bool is_core_wide;
};

struct answers {
    struct recorder *recorder;
    const struct recording *recording;
    bool is_timed;
    struct guess guess;

    /* What the formulas have relied on so far. */
    bool has_guessed_smt, has_guessed_core_wide, has_read_own_machine;
};

/* The result points to answers. */
struct recorded_counts answers_for_resolver(struct answers *answers);
/* Whether --constant may set that name, which is in lower case. */
bool answers_take_constant(const char *name);
