/* Tells whether the passes of a command did the same work, so that their counts belong together. */
#pragma once

#include "base/arena.h"
#include "base/count.h"

/* Measures of how much a pass did. Each is 0 where it is not known. */
struct pass_work {
    uint64_t instructions;
    uint64_t page_faults;
    uint64_t cpu_ns;
};

/* The status of the counts of a later pass: partial if its work was unlike that of the first. */
struct count_status pass_work_compare(struct arena *arena, const struct pass_work *first,
                                      const struct pass_work *later, int later_pass);
