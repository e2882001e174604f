/* Holds the samples of one column against its counted total. */
#pragma once

#include "run/functions/estimate.h"
#include "run/functions/profile.h"

/* What is known of one column once the run is over. */
struct column_outcome {
    struct sampling_frame frame;
    uint64_t attributed;        /* the sum of the functions' counts */
    struct count_status status; /* of those counts */
};

/* Also scales the functions' counts down, if they add up to more than the total. */
struct column_outcome column_settle(const struct profile *profile, size_t index,
                                    const struct plan *plan, const struct reading *total);
