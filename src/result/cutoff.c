#include "result/cutoff.h"

void cutoff_apply(struct arena *arena, struct report *report, amount cutoff)
{
    const row_list all = report->counts;
    size_t *moved_to = NEW(arena, size_t, all.count);
    size_t low = 0;
    size_t valueless = 0;
    if (!moved_to)
        return;
    report->counts = (row_list){0};
    EACH (row, all) {
        const bool has_value = status_has_value(row->verdict.status);
        const bool kept = row->is_metric || (has_value && row->value > cutoff);
        moved_to[row - all.items] = kept ? report->counts.count : SIZE_MAX;
        if (kept)
            APPEND(arena, report->counts, *row);
        else
            ++*(has_value ? &low : &valueless);
    }
    size_t count = 0;
    EACH (metric, report->metrics) {
        metric->row = metric->row < all.count ? moved_to[metric->row] : SIZE_MAX;
        if (metric->row != SIZE_MAX)
            report->metrics.items[count++] = *metric;
    }
    report->metrics.count = count;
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
