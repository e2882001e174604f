#include "result/cutoff.h"

void cutoff_apply(struct arena *arena, struct report *report, value_t cutoff)
{
    row_list kept = {0};
    size_t low = 0;
    size_t valueless = 0;
    EACH (row, report->counts) {
        const bool has_value = status_has_value(row->status.code);
        if (row->is_metric || (has_value && row->value > cutoff))
            APPEND(arena, kept, *row);
        else if (has_value)
            low++;
        else
            valueless++;
    }
    report->counts = kept;
    report->hidden = low + valueless;
    const char *also = arena_printf(arena, ", and %zu that could not be counted", valueless);
    if (low)
        report_warn(arena, report,
                    arena_printf(arena, "--cutoff hides %zu count%s of %.15Lg or less%s", low,
                                 low == 1 ? "" : "s", cutoff, valueless ? also : ""));
    else if (valueless)
        report_warn(
            arena, report,
            arena_printf(
                arena,
                "--cutoff hides %zu event%s that could not be counted; run without it to see why",
                valueless, valueless == 1 ? "" : "s"));
}
