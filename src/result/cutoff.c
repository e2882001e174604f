#include "result/cutoff.h"

struct sieve {
    value_t cutoff;
    size_t low, valueless; /* how many it has held back */
};

static bool passes(const struct row *row, void *context)
{
    struct sieve *sieve = context;
    const bool has_value = status_has_value(row->status.code);
    if (row->is_metric || (has_value && row->value > sieve->cutoff))
        return true;
    ++*(has_value ? &sieve->low : &sieve->valueless);
    return false;
}

void cutoff_apply(struct arena *arena, struct report *report, value_t cutoff)
{
    struct sieve sieve = {.cutoff = cutoff};
    report_keep(arena, report, passes, &sieve);
    const size_t low = sieve.low;
    const size_t valueless = sieve.valueless;
    report->hidden = low + valueless;
    if (!low && valueless)
        APPEND(
            arena, report->warnings,
            arena_printf(
                arena,
                "--cutoff hides %zu event%s that could not be counted; run without it to see why",
                valueless, valueless == 1 ? "" : "s"));
    if (low)
        APPEND(arena, report->warnings,
               arena_printf(
                   arena, "--cutoff hides %zu count%s of %.15Lg or less%s", low,
                   low == 1 ? "" : "s", cutoff,
                   valueless ? arena_printf(arena, ", and %zu that could not be counted", valueless)
                             : ""));
}
