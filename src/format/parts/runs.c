/* Tables of how a report's runs differed: the repeats of -r, or the ranks of a merged report. */
#include "format/parts/counts.h"
#include "format/parts/parts.h"
#include "format/parts/regions.h"
#include "print/number.h"
#include "result/ranks.h"
#include "result/statistics.h"
#include <string.h>
#include <sys/param.h>

enum { LONGEST_FIGURE = sizeof "18,446,744,073,709,551,615.00" - 1 };

static void add_figures(const struct writer *writer, struct columns *columns, const struct row *row,
                        const value_t figures[], size_t count)
{
    struct row named = *row;
    if (row_is_of_region(row)) {
        named.scope = (struct scope){0};
        scope_set_text(&named.scope, SCOPE_REGION, region_scope_text(writer->arena, &row->scope));
    }
    columns_add(writer, columns, COLOR_PLAIN, counts_name(writer->arena, &named));
    for (size_t i = 0; i < count; i++) {
        const char *text = counts_figure(writer->arena, row, figures[i]);
        if (strlen(text) > LONGEST_FIGURE)
            text = arena_printf(writer->arena, "%.6Le",
                                figures[i] / (row_is_time(row) ? NS_PER_MS : 1));
        columns_add(writer, columns, COLOR_PLAIN, text);
    }
}

void runs_columns_write(const struct writer *writer, const struct report *report,
                        const struct columns *columns)
{
    if (!FIND(row, *report_whole_counts(report), row_is_of_region(row))) {
        columns_write(writer, columns);
        return;
    }
    const struct region_table table = region_table_from(writer, columns);
    region_table_write(writer, &table);
}

static void add_repeats_row(const struct writer *writer, struct columns *columns,
                            const struct row *row)
{
    const struct stats *stats = row->stats;
    if (!stats)
        return;
    const value_t figures[] = {stats->min, stats->median, stats->max, stats->stddev};
    add_figures(writer, columns, row, figures, LENGTH(figures));
}

void repeats_write(const struct writer *writer, const struct report *report)
{
    static const char *const headings[] = {"", "min", "median", "max", "std. dev."};
    const struct stats elapsed = run_stats_elapsed(writer->arena, report);
    struct columns columns = headed_columns(writer, "lrrrr", COLOR_FAINT, headings);
    EACH (row, *report_whole_counts(report))
        add_repeats_row(writer, &columns, row);
    if (report_is_timed(report))
        add_repeats_row(writer, &columns, &(struct row){ELAPSED_ROW, .stats = &elapsed});
    writer_printf(writer, "\n");
    runs_columns_write(writer, report, &columns);
}

const char *repeats_bar(value_t value, value_t largest)
{
    static const char longest[] = "##############################";
    const size_t length = largest > 0 ? (size_t)(value / largest * strlen(longest) + 0.5L) : 0;
    return longest + strlen(longest) - MIN(length, strlen(longest));
}

void repeats_write_runs(const struct writer *writer, const struct report *report)
{
    struct arena *arena = writer->arena;
    const struct stats elapsed = run_stats_elapsed(arena, report);
    struct columns columns = {.alignment = "lrrl"};
    EACH (run, report->runs) {
        const char *name = arena_printf(arena, "run %zu", run->repeat + 1);
        if (run->scope.keys)
            name = ranks_name(arena, &run->scope);
        else if (report->passes > 1)
            name = arena_printf(arena, "%s, pass %d", name, run->pass + 1);
        columns_add(writer, &columns, COLOR_PLAIN, name);
        columns_add(writer, &columns, COLOR_PLAIN,
                    arena_printf(arena, "%s s", number_seconds(arena, run->elapsed_ns, 6)));
        columns_add(
            writer, &columns, COLOR_PLAIN,
            arena_printf(arena, "%+.6Lf", (run->elapsed_ns - elapsed.mean) / NS_PER_SECOND));
        columns_add(writer, &columns, COLOR_FAINT,
                    run->is_left_out ? "failed" : repeats_bar(run->elapsed_ns, elapsed.max));
    }
    writer_printf(writer, "\n");
    columns_write(writer, &columns);
}

static void add_rank_row(const struct writer *writer, struct columns *columns,
                         const struct row *row)
{
    const struct over_ranks *over = row->over_ranks;
    if (!over)
        return;
    struct scope highest = over->max_at;
    if (scope_has(&highest, SCOPE_RANK))
        highest.keys = 1U << SCOPE_RANK;
    /* counts_figure() drops needless decimals from the mean of a row that has stats. */
    struct row shown = *row;
    shown.stats = &(struct stats){0};
    const value_t figures[] = {over->min, over->mean, over->max};
    add_figures(writer, columns, &shown, figures, LENGTH(figures));
    columns_add(writer, columns, COLOR_PLAIN,
                over->max > over->min ? counts_scope(writer->arena, &highest) : NULL);
}

struct columns rank_stats_columns(const struct writer *writer, const struct report *report)
{
    const char *const headings[] = {arena_printf(writer->arena, "per %s", ranks_noun(report)),
                                    "min", "mean", "max", "max in"};
    const struct over_ranks elapsed = ranks_elapsed(report);
    struct columns columns = headed_columns(writer, "lrrrl", COLOR_FAINT, headings);
    EACH (row, *report_whole_counts(report))
        add_rank_row(writer, &columns, row);
    if (report_is_timed(report))
        add_rank_row(writer, &columns, &(struct row){ELAPSED_ROW, .over_ranks = &elapsed});
    return columns;
}

/* Names the region whose slowest rank is the furthest above the mean in time, or gives NULL. */
static const char *slowest_in_regions(struct arena *arena, const struct report *report)
{
    const struct row *worst = NULL;
    value_t excess_ns = 0;
    EACH (row, *report_whole_counts(report)) {
        const struct over_ranks *over =
            row_is_of_region(row) ? row->calls->elapsed_over_ranks : NULL;
        if (over && over->max > over->min && over->max - over->mean > excess_ns) {
            worst = row;
            excess_ns = over->max - over->mean;
        }
    }
    if (!worst)
        return NULL;
    return arena_printf(
        arena, "Imbalance costs the most in the region %s, where %s takes %s more than the mean.",
        region_scope_text(arena, &worst->scope),
        ranks_name(arena, &worst->calls->elapsed_over_ranks->max_at),
        region_time_text(arena, excess_ns));
}

const char *rank_stats_slowest(struct arena *arena, const struct report *report)
{
    if (!report_is_timed(report))
        return report->lacks_elapsed
                   ? "None is named the slowest, as the times were not recorded."
                   : "None is named the slowest, as the times are the simulator's.";
    const struct over_ranks elapsed = ranks_elapsed(report);
    const char *longest =
        arena_printf(arena, "%s: %s s, %s%% above the mean", ranks_name(arena, &elapsed.max_at),
                     number_grouped(arena, elapsed.max / NS_PER_SECOND, 6),
                     number_grouped(arena, over_ranks_imbalance(&elapsed), 1));
    /* MPI's ranks wait for each other at the end, so their whole runs may not show the slow one. */
    const char *in_regions = slowest_in_regions(arena, report);
    if (in_regions)
        return arena_printf(arena, "%s The longest run is that of %s.", in_regions, longest);
    return arena_printf(arena, "The slowest is %s.", longest);
}
