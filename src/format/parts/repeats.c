#include "format/parts/repeats.h"

#include <string.h>
#include <sys/param.h>

#include "format/parts/counts.h"
#include "print/columns.h"
#include "print/number.h"
#include "result/ranks.h"
#include "result/run_stats.h"

static void add_row(const struct page *page, struct columns *columns, const struct row *row)
{
    const struct stats *stats = row->stats;
    if (!stats)
        return;
    columns_add(page, columns, INK_PLAIN, grid_name(page->arena, row));
    const amount figures[] = {stats->min, stats->median, stats->max, stats->stddev};
    for (size_t i = 0; i < LENGTH(figures); i++)
        columns_add(page, columns, INK_PLAIN, grid_figure(page->arena, row, figures[i]));
}

void scatter_write(const struct page *page, const struct report *report)
{
    static const char *const headings[] = {"", "min", "median", "max", "std. dev."};
    const struct stats elapsed = spread_of_elapsed(page->arena, report);
    struct columns columns = {.alignment = "lrrrr"};
    for (size_t i = 0; i < LENGTH(headings); i++)
        columns_add(page, &columns, INK_FAINT, headings[i]);
    EACH (row, *report_whole_counts(report))
        add_row(page, &columns, row);
    if (!report->simulator.name)
        add_row(page, &columns, &(struct row){.event = "elapsed", .unit = "ns", .stats = &elapsed});
    page_printf(page, "\n");
    columns_write(page, &columns);
}

const char *scatter_bar(amount value, amount largest)
{
    static const char longest[] = "##############################";
    const size_t length = largest > 0 ? (size_t)(value / largest * strlen(longest) + 0.5L) : 0;
    return longest + strlen(longest) - MIN(length, strlen(longest));
}

void scatter_write_runs(const struct page *page, const struct report *report)
{
    struct arena *arena = page->arena;
    const struct stats elapsed = spread_of_elapsed(arena, report);
    struct columns columns = {.alignment = "lrrl"};
    EACH (run, report->runs) {
        columns_add(page, &columns, INK_PLAIN,
                    run->scope.keys ? ranks_name(arena, &run->scope)
                    : report->passes > 1
                        ? arena_printf(arena, "run %zu, pass %d", run->repeat + 1, run->pass + 1)
                        : arena_printf(arena, "run %zu", run->repeat + 1));
        columns_add(page, &columns, INK_PLAIN,
                    arena_printf(arena, "%s s", number_seconds(arena, run->elapsed_ns, 6)));
        columns_add(
            page, &columns, INK_PLAIN,
            arena_printf(arena, "%+.6Lf", (run->elapsed_ns - elapsed.mean) / NS_PER_SECOND));
        columns_add(page, &columns, INK_FAINT,
                    run->is_left_out ? "failed" : scatter_bar(run->elapsed_ns, elapsed.max));
    }
    page_printf(page, "\n");
    columns_write(page, &columns);
}
