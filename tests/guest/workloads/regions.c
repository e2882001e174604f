/*
 * Regions of known lengths, for ctrstat --regions. "timed" holds ROUNDS empty regions, and "loop"
 * the same loop without them.
 *
 * Usage: regions [TURNS [EMPTIES]]
 */
#include <stdlib.h>

#include "ctrstat.h"

enum { ROUNDS = 1000 };

static __attribute__((noinline)) void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        __asm__ volatile("");
}

int main(int argc, char **argv)
{
    const long turns = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
    const long empties = argc > 2 ? strtol(argv[2], NULL, 10) : ROUNDS;
    int failed = 0;
    for (int round = 0; round < 3; round++) {
        failed |= ctr_region_begin("timed");
        for (long i = 0; i < empties; i++) {
            ctr_region_begin("empty");
            ctr_region_end("empty");
        }
        failed |= ctr_region_end("timed");
        failed |= ctr_region_begin("loop");
        spin(ROUNDS);
        failed |= ctr_region_end("loop");
        failed |= ctr_region_begin("long");
        spin(ROUNDS + turns);
        failed |= ctr_region_end("long");
    }
    return failed != 0;
}
