#include "format/parts/rank_stats.h"

#include "format/parts/counts.h"
#include "print/number.h"
#include "result/ranks.h"

static void add_row(const struct writer *writer, struct columns *columns, const struct row *row)
{
    const struct over_ranks *over = row->over_ranks;
    if (!over)
        return;
    struct scope highest = over->max_at;
    if (scope_has(&highest, SCOPE_RANK))
        highest.keys = 1U << SCOPE_RANK;
    /* With stats, a mean is shown without needless decimals. */
    struct row shown = *row;
    shown.stats = &(struct stats){0};
    columns_add(writer, columns, COLOR_PLAIN, counts_name(writer->arena, row));
    const value_t figures[] = {over->min, over->mean, over->max};
    for (size_t i = 0; i < LENGTH(figures); i++)
        columns_add(writer, columns, COLOR_PLAIN, counts_figure(writer->arena, &shown, figures[i]));
    columns_add(writer, columns, COLOR_PLAIN,
                over->max > over->min ? counts_scope(writer->arena, &highest) : NULL);
}

struct columns rank_stats_columns(const struct writer *writer, const struct report *report)
{
    const char *const headings[] = {arena_printf(writer->arena, "per %s", ranks_noun(report)),
                                    "min", "mean", "max", "max in"};
    const struct over_ranks elapsed = ranks_elapsed(report);
    struct columns columns = {.alignment = "lrrrl"};
    for (size_t i = 0; i < LENGTH(headings); i++)
        columns_add(writer, &columns, COLOR_FAINT, headings[i]);
    EACH (row, report->counts)
        add_row(writer, &columns, row);
    if (report_is_timed(report))
        add_row(writer, &columns,
                &(struct row){.event = "elapsed", .unit = "ns", .over_ranks = &elapsed});
    return columns;
}

const char *rank_stats_slowest(struct arena *arena, const struct report *report)
{
    if (!report_is_timed(report))
        return "None is named the slowest, as the times are the simulator's.";
    const struct over_ranks elapsed = ranks_elapsed(report);
    return arena_printf(
        arena, "The slowest is %s: %s s, %s%% above the mean.", ranks_name(arena, &elapsed.max_at),
        number_grouped(arena, elapsed.max / NS_PER_SECOND, 6),
        number_grouped(arena, elapsed.mean > 0 ? 100 * (elapsed.max / elapsed.mean - 1) : 0, 1));
}
