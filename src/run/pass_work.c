#include "run/pass_work.h"

#include <inttypes.h>
#include <sys/param.h>

/* Whether two known values differ by more than that share of the smaller, and by more than noise.
 */
static bool differ(uint64_t a, uint64_t b, uint64_t percent, uint64_t noise)
{
    const uint64_t difference = MAX(a, b) - MIN(a, b);
    return a && b && difference > noise && difference > MIN(a, b) * (value_t)percent / 100;
}

static struct count_status unlike(struct arena *arena, int pass, const char *measure,
                                  uint64_t first, uint64_t later)
{
    return status_new(
        STATUS_PARTIAL,
        arena_printf(arena,
                     "pass %d did different work from pass 1, with %" PRIu64 " %s against %" PRIu64
                     ". If the command keeps state between runs, reset that with --pre",
                     pass + 1, later, measure, first));
}

/*
 * Page faults need no counter, and tell even a command of a millisecond from one that starts one
 * more process. Address randomisation changes their number by a few. CPU time is far noisier, so it
 * decides only where instructions are not counted.
 */
struct count_status pass_work_compare(struct arena *arena, const struct pass_work *first,
                                      const struct pass_work *later, int later_pass)
{
    if (differ(first->instructions, later->instructions, 10, 10000000))
        return unlike(arena, later_pass, "instructions", first->instructions, later->instructions);
    if (differ(first->page_faults, later->page_faults, 25, 15))
        return unlike(arena, later_pass, "page faults", first->page_faults, later->page_faults);
    const bool has_instructions = first->instructions && later->instructions;
    if (!has_instructions && differ(first->cpu_ns, later->cpu_ns, 200, 100 * (uint64_t)NS_PER_MS))
        return unlike(arena, later_pass, "ms of CPU time", first->cpu_ns / NS_PER_MS,
                      later->cpu_ns / NS_PER_MS);
    return (struct count_status){0};
}
