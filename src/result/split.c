#include "result/split.h"

bool split_init(struct split *split, struct arena *arena, const struct aggregation *aggregation,
                struct report *report, size_t part_count)
{
    const size_t count = aggregation->row_specs.count;
    *split = (struct split){.aggregation = aggregation,
                            .report = report,
                            .part_count = part_count,
                            .rows = NEW(arena, struct row, count * (1 + part_count)),
                            .made = NEW(arena, struct row, count),
                            .stays_whole = NEW(arena, bool, count)};
    return !arena->failed;
}

struct row *split_row(const struct split *split, size_t row, size_t part)
{
    return &split->rows[row * (1 + split->part_count) + 1 + part];
}

void split_set_part(const struct split *split, size_t index, const struct part *part)
{
    aggregate_rows(split->aggregation, NULL, part->snapshot, split->made);
    aggregate_shadows(split->aggregation, part->elapsed_ns, split->made);
    for (size_t i = 0; i < split->aggregation->row_specs.count; i++) {
        struct row *row = split_row(split, i, index);
        *row = split->made[i];
        scope_add(&row->scope, &part->scope);
        row->ancestry = part->ancestry;
        if (row_is_of_function(row))
            row->ancestry.serial = (uint32_t)index + 1;
    }
}

/* The rows are moved up in place, which never overwrites one that is yet to be moved. */
void split_finish(const struct split *split, enum whole_placement placement)
{
    struct report *report = split->report;
    const row_list whole = report->counts;
    size_t count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        if (placement == WHOLE_BEFORE_PARTS || split->stays_whole[i])
            split->rows[count++] = whole.items[i];
        for (size_t part = 0; !split->stays_whole[i] && part < split->part_count; part++)
            if (split_row(split, i, part)->event)
                split->rows[count++] = *split_row(split, i, part);
    }
    report->counts = (row_list){split->rows, count, count};
    if (placement == WHOLE_IN_TOTALS)
        report->totals = whole;
}
