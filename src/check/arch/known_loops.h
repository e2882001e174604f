/* Loops in assembly whose counts are known exactly. */
#pragma once

#include <stdint.h>

/* Each iteration adds the counts below to those of a call with no iterations. */
typedef void known_loop(uint64_t iterations);

enum {
    PAIR_INSTRUCTIONS = 2,
    BLOCK_INSTRUCTIONS = 32, /* one is a branch */

    FLDCW_INSTRUCTIONS = 9,
    FLDCW_LOADS = 2,
    REP_INSTRUCTIONS = 6, /* one copies REP_BYTES */
    REP_BYTES = 16384,

    /* In the last iteration, one of the taken branches falls through instead. */
    BRANCHES_TAKEN = 2,
    BRANCHES_NOT_TAKEN = 3,
    BRANCHES_UNCONDITIONAL = 4,

    /* Half are additions and half multiplications. A vector is two doubles. */
    SCALAR_DOUBLES = 4,
    SCALAR_SINGLES = 2,
    VECTOR_DOUBLES = 4,
};

/* A loop is NULL if this architecture does not have it. */
extern const struct known_loops {
    known_loop *pair, *block, *fldcw, *rep, *branches, *scalar, *vector;
} known_loops;
