/* The table for people: a line for each count, and the notes gathered at the foot. */
#include <string.h>

#include "base/text.h"
#include "format/changes.h"
#include "format/escape.h"
#include "format/format.h"
#include "format/grid.h"
#include "format/matrix.h"
#include "format/number.h"
#include "format/scatter.h"
#include "format/sparkline.h"
#include "format/tree.h"
#include "result/spread.h"

struct table_stream {
    struct grid_widths widths;
    string_list notes;
    struct sparklines sparklines;
};

static const char *attached_text(struct arena *arena, const struct report *report)
{
    string_list names = {0};
    EACH (scope, report->attached) {
        const bool is_thread = scope_has(scope, SCOPE_TID);
        APPEND(arena, names,
               arena_printf(arena, "%s %lld (%s)", is_thread ? "thread" : "process",
                            (long long)scope->values[is_thread ? SCOPE_TID : SCOPE_PID].number,
                            escape(arena, scope->values[SCOPE_COMM].text, ESCAPE_CONTROLS)));
    }
    return text_join(arena, names.items, names.count, ", ");
}

static const char *title_of(struct arena *arena, const struct report *report)
{
    const char *command = escape_command(arena, &report->command);
    const char *title = command;
    if (report->cpus)
        title = arena_printf(arena, "%s %s%s%s", strpbrk(report->cpus, ",-") ? "CPUs" : "CPU",
                             report->cpus, *command ? " during " : "", command);
    if (report->attached.count)
        title = arena_printf(arena, "%s%s%s", attached_text(arena, report),
                             *command ? " during " : "", command);
    if (report->interval_ns)
        title = arena_printf(arena, "%s, every %s ms", title,
                             number_grouped(arena, (amount)report->interval_ns / NS_PER_MS, 0));
    if (report->repeats)
        title = arena_printf(arena, report->repeats > 1 ? "%s, mean of %zu runs" : "%s, %zu run",
                             title, report->repeats);
    EACH (label, report->labels)
        title = arena_printf(arena, "%s, %s=%s", title, label->key, label->value);
    return title;
}

static void write_title(const struct page *page, const struct report *report)
{
    page_printf(page, "\n Counts for ");
    page_wrap(page, (int)strlen(" Counts for "), PAGE_WIDTH, title_of(page->arena, report));
    page_printf(page, "\n");
}

static const char *seconds(struct arena *arena, uint64_t nanoseconds)
{
    return number_grouped(arena, (amount)nanoseconds / NS_PER_SECOND, 6);
}

static void write_passes(const struct page *page, const struct report *report)
{
    struct spread spread;
    if (report->runs.count < (size_t)report->passes)
        page_printf(page, " %zu of", report->runs.count);
    page_printf(page, " %d passes", report->passes);
    if (spread_of_reference(report, &spread))
        page_printf(page, ", between which %s varied by %s%%", report->reference,
                    number_grouped(page->arena, spread.percent, 2));
    page_printf(page, "\n");
}

static void write_run(const struct page *page, const struct report *report, const struct run *run)
{
    struct arena *arena = page->arena;
    page_printf(page, "\n %s s elapsed", seconds(arena, run->elapsed_ns));
    if (run->paused_ns)
        page_printf(page, ", %s s not counting", seconds(arena, run->paused_ns));
    if (report_has_cpu_times(report))
        page_printf(page, ", %s s user, %s s system", seconds(arena, run->user_ns),
                    seconds(arena, run->system_ns));
    page_printf(page, "%s\n", report->runs.count > 1 || report->passes > 1 ? ", on average" : "");
    if (report->repeats > 1)
        page_printf(page, " +- gives the 95%% confidence interval of a mean\n");
    if (report->passes > 1)
        write_passes(page, report);

    const struct ending ending = run->ending;
    if (!ending.timed_out && !ending.signal && !ending.code)
        return;
    const char *how = ending.signal ? arena_printf(arena, "was ended by signal %d (%s)",
                                                   ending.signal, strsignal(ending.signal))
                                    : arena_printf(arena, "exited with status %d", ending.code);
    page_cell(
        page, INK_CAUTION, 0,
        arena_printf(arena, " The command %s%s.", ending.timed_out ? "timed out and " : "", how));
    page_printf(page, "\n");
}

static void write_notes(const struct page *page, const string_list *notes, size_t first)
{
    for (size_t i = first; i < notes->count; i++) {
        const char *mark = arena_printf(page->arena, " [%zu] ", i + 1);
        page_printf(page, "%s%s", i == first ? "\n" : "", mark);
        page_wrap(page, (int)strlen(mark), PAGE_WIDTH, notes->items[i]);
    }
}

static void write_foot(const struct page *page, const string_list *warnings,
                       const string_list *notes)
{
    const char *gap = notes->count ? "" : "\n";
    write_notes(page, notes, 0);
    EACH (warning, *warnings) {
        if (list_has(notes, *warning))
            continue;
        page_printf(page, "%s", gap);
        page_cell(page, INK_CAUTION, 0, " Warning: ");
        page_wrap(page, (int)strlen(" Warning: "), PAGE_WIDTH, *warning);
        gap = "";
    }
}

static void write_table(const struct page *page, const struct report *report)
{
    const struct run typical = spread_mean_run(report);
    const struct table_stream *stream = page->stream->state;
    const bool has_total = !stream || page->style.summary || page->terminal;
    string_list notes = stream ? stream->notes : (string_list){0};
    if (!stream)
        write_title(page, report);
    else if (has_total)
        page_printf(page, "\n In total\n\n");
    if (has_total && report->sweep)
        matrix_write(page, &report->counts, &notes);
    else if (report->totals.count)
        grid_write(page, &report->totals, &report->total_metrics, typical.elapsed_ns, &notes);
    else if (has_total)
        grid_write(page, &report->counts, &report->metrics, typical.elapsed_ns, &notes);
    if (report->totals.count)
        tree_write(page, &report->counts, &notes);
    if (stream)
        sparklines_write(page, &stream->sparklines, report->interval_ns);
    if (report->repeats > 1)
        scatter_write(page, report);
    if (page->style.lists_runs)
        scatter_write_runs(page, report);
    write_run(page, report, &typical);
    write_foot(page, &report->warnings, &notes);
    page_printf(page, "\n");
}

/* A note is shown when it first applies, as the foot may be hours away. */
static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    struct table_stream *stream = page_state(page, sizeof *stream);
    struct arena *lasting = &page->stream->arena;
    if (!stream)
        return;
    if (!page->stream->intervals)
        write_title(page, report);
    string_list notes = stream->notes;
    grid_write_interval(page, interval, &stream->widths, &notes);
    if (notes.count > stream->notes.count) {
        write_notes(page, &notes, stream->notes.count);
        page_printf(page, "\n");
    }
    for (size_t i = stream->notes.count; i < notes.count; i++)
        APPEND(lasting, stream->notes, arena_copy(lasting, notes.items[i]));
    if (page->terminal)
        sparklines_add(&stream->sparklines, lasting, report->interval_ns, interval);
}

static void write_comparison(const struct page *page, const struct comparison *comparison)
{
    struct arena *arena = page->arena;
    string_list notes = {0};
    page_printf(page, "\n");
    EACH (report, comparison->reports) {
        const char *number = arena_printf(arena, " #%td  ", report - comparison->reports.items + 1);
        page_printf(page, "%s", number);
        page_wrap(page, (int)strlen(number), PAGE_WIDTH, title_of(arena, report));
    }
    for (size_t report = 1; report < comparison->reports.count; report++) {
        const struct columns columns = changes_columns(page, comparison, report, &notes);
        page_printf(page, "\n");
        columns_write(page, &columns);
    }
    page_printf(page, "\n ");
    page_wrap(page, 1, PAGE_WIDTH, changes_legend(arena, comparison));
    write_foot(page, &comparison->warnings, &notes);
    page_printf(page, "\n");
}

const struct format table_format = {.name = "table",
                                    .write = write_table,
                                    .write_interval = write_interval,
                                    .write_comparison = write_comparison};
