/* The table for people: a line for each count, and the notes gathered at the foot. */
#include <string.h>

#include "base/text.h"
#include "format/escape.h"
#include "format/format.h"
#include "format/grid.h"
#include "format/matrix.h"
#include "format/number.h"
#include "result/spread.h"

static void write_title(const struct page *page, const struct report *report)
{
    struct arena *arena = page->arena;
    const char *command = escape_command(arena, &report->command);
    const char *title = command;
    if (report->cpus)
        title = arena_printf(arena, "%s %s%s%s", strpbrk(report->cpus, ",-") ? "CPUs" : "CPU",
                             report->cpus, *command ? " during " : "", command);
    page_printf(page, "\n Counts for ");
    page_wrap(page, (int)strlen(" Counts for "), PAGE_WIDTH, title);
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
    if (report->command.count)
        page_printf(page, ", %s s user, %s s system", seconds(arena, run->user_ns),
                    seconds(arena, run->system_ns));
    page_printf(page, "%s\n", report->passes > 1 ? ", on average" : "");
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

static void write_notes(const struct page *page, const struct report *report,
                        const string_list *notes)
{
    const char *gap = "\n";
    for (size_t i = 0; i < notes->count; i++, gap = "") {
        const char *mark = arena_printf(page->arena, " [%zu] ", i + 1);
        page_printf(page, "%s%s", gap, mark);
        page_wrap(page, (int)strlen(mark), PAGE_WIDTH, notes->items[i]);
    }
    EACH (warning, report->warnings) {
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
    const struct run *run = &typical;
    string_list notes = {0};
    write_title(page, report);
    if (report->sweep)
        matrix_write(page, &report->counts, &notes);
    else
        grid_write(page, &report->counts, &report->metrics, run->elapsed_ns, &notes);
    write_run(page, report, run);
    write_notes(page, report, &notes);
    page_printf(page, "\n");
}

const struct format table_format = {.name = "table", .write = write_table};
