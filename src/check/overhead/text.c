/* The costs for people: a table for each event, and then what was left out. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "check/overhead/overhead.h"
#include "print/number.h"

enum { TITLE_WIDTH = 21, PATH_WIDTH = 8, FIGURE_WIDTH = 8, COLUMNS = 8 };

static const char *figure_text(struct arena *arena, value_t value, bool may_be_whole)
{
    if (isnan(value))
        return "-";
    if (__builtin_fabsl(value) >= 99999.5L) {
        const char *prefix = number_prefix(&value);
        return arena_printf(arena, "%.1Lf%s", value, prefix);
    }
    const bool is_whole =
        (may_be_whole && value_is_whole(value)) || __builtin_fabsl(value) >= 999.995L;
    return number_grouped(arena, __builtin_fabsl(value) < 0.005L ? 0 : value, is_whole ? 0 : 2);
}

static void write_line(const struct writer *writer, enum color color,
                       const char *const cells[COLUMNS])
{
    writer_printf(writer, "  ");
    writer_cell(writer, color, -TITLE_WIDTH, cells[0]);
    writer_cell(writer, color, -PATH_WIDTH, cells[1]);
    for (int i = 2; i < COLUMNS; i++)
        writer_cell(writer, color, FIGURE_WIDTH, cells[i]);
    writer_printf(writer, "\n");
}

static void write_cost(const struct writer *writer, const struct overhead *overhead,
                       const struct cost *cost)
{
    struct arena *arena = writer->arena;
    const struct stats *stats = &cost->stats;
    const bool is_bare = cost->probe == overhead->probes.items;
    const char *cells[COLUMNS] = {
        cost->probe->title, path_name(cost->path), "-", "-", "-", "-", "-", "-"};
    if (stats->n) {
        cells[2] = figure_text(arena, stats->min, true);
        cells[3] = figure_text(arena, stats->median, true);
        cells[4] = figure_text(arena, stats->mean, false);
        cells[5] = figure_text(arena, stats->max, true);
        cells[6] = figure_text(arena, stats->n > 1 ? stats->stddev : NAN, false);
        cells[7] = figure_text(arena, is_bare ? NAN : cost->net, true);
    }
    write_line(writer, COLOR_PLAIN, cells);
    if (stats->n == overhead->request->trials)
        return;
    writer_printf(writer, "    ");
    writer_wrap(
        writer, 4, LINE_WIDTH,
        stats->n ? arena_printf(arena, "of the %zu trials in which it kept its counter", stats->n)
                 : LOST_COUNTER);
}

/* Returns how many of its lines the cutoff hid. */
static size_t write_event(const struct writer *writer, const struct overhead *overhead,
                          const struct event_costs *event)
{
    size_t hidden = 0;
    EACH (cost, event->costs)
        hidden += cost_is_hidden(overhead, cost);
    if (hidden == event->costs.count)
        return hidden;
    writer_printf(writer, "\n");
    writer_wrap(writer, 0, LINE_WIDTH,
                arena_printf(writer->arena, "%s (%s%s%s)", event->name, event->unit,
                             *event->unit ? "; " : "", domain_text(event->domain)));
    write_line(
        writer, COLOR_FAINT,
        (const char *const[]){"probe", "read by", "min", "median", "mean", "max", "stddev", "net"});
    EACH (cost, event->costs)
        if (!cost_is_hidden(overhead, cost))
            write_cost(writer, overhead, cost);
    return hidden;
}

static void write_paragraph(const struct writer *writer, const char *text)
{
    writer_printf(writer, "\n");
    writer_wrap(writer, 0, LINE_WIDTH, text);
}

static void write_batch_heading(const struct writer *writer, const struct overhead *overhead,
                                const struct batch *batch)
{
    struct arena *arena = writer->arena;
    string_list names = {0};
    EACH (event, batch->events)
        APPEND(arena, names, event->name);
    write_paragraph(writer,
                    arena_printf(arena, "Set %td of %zu: %s", batch - overhead->batches.items + 1,
                                 overhead->batches.count, list_join(arena, names, ", ")));
    const struct read_time *slow = &batch->reads[CTR_PATH_SYSCALL];
    const struct read_time *quick = &batch->reads[CTR_PATH_USER];
    writer_printf(writer, "A read takes %s ns by system call", number_grouped(arena, slow->ns, 0));
    if (!quick->obstacle && quick->ns > 0)
        writer_printf(writer, ", and %s ns in user space: %.1f to 1",
                      number_grouped(arena, quick->ns, 0), slow->ns / quick->ns);
    writer_printf(writer, ".\n");
}

/* Names that share a reason share a paragraph. */
static void write_omissions(const struct writer *writer, const char *heading,
                            const omission_list *omissions)
{
    enum { MOST_NAMED = 12 };
    struct arena *arena = writer->arena;
    string_list said = {0};
    EACH (omission, *omissions) {
        if (!list_add_once(arena, &said, omission->reason))
            continue;
        string_list names = {0};
        EACH (other, *omissions)
            if (strcmp(other->reason, omission->reason) == 0)
                APPEND(arena, names, other->name);
        const size_t more = names.count > MOST_NAMED ? names.count - MOST_NAMED : 0;
        write_paragraph(writer,
                        arena_printf(arena, "%s %s%s: %s.", heading,
                                     text_join(arena, names.items, names.count - more, ", "),
                                     more ? arena_printf(arena, " and %zu more", more) : "",
                                     omission->reason));
    }
}

static void write_skips(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    omission_list skips = {0};
    EACH (batch, overhead->batches)
        if (batch->reads[CTR_PATH_USER].obstacle)
            APPEND(
                arena, skips,
                (struct omission){arena_printf(arena, "%td", batch - overhead->batches.items + 1),
                                  batch->reads[CTR_PATH_USER].obstacle});
    write_omissions(writer, "No user-space read of set", &skips);
    skips.count = 0;
    EACH (probe, overhead->probes)
        if (probe->obstacle)
            APPEND(arena, skips, (struct omission){probe->name, probe->obstacle});
    write_omissions(writer, "Skipped", &skips);
}

static void write_costs(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    const uint64_t trials = overhead->request->trials;
    writer_wrap(
        writer, 0, LINE_WIDTH,
        arena_printf(arena,
                     "What each probe counts from the read before it to the read after it, in "
                     "%s trial%s%s. Net is the median less that of two bare reads.",
                     number_grouped(arena, trials, 0), trials == 1 ? "" : "s",
                     overhead->cpu < 0 ? "" : arena_printf(arena, " on CPU %d", overhead->cpu)));
    size_t hidden = 0;
    EACH (batch, overhead->batches) {
        write_batch_heading(writer, overhead, batch);
        EACH (event, batch->events)
            hidden += write_event(writer, overhead, event);
    }
    if (hidden)
        write_paragraph(
            writer, arena_printf(arena, "Hidden: %zu mean%s under %g, which '--cutoff 0' shows.",
                                 hidden, hidden == 1 ? "" : "s", overhead->request->cutoff));
    write_paragraph(writer,
                    overhead->regions_are_counted
                        ? "The region was counted by ctrstat, so its cost includes reading "
                          "ctrstat's events at both ends."
                        : "The region was idle, as in a program that runs alone. For one that "
                          "is counted, run 'ctrstat --regions -e LIST ctrcheck overhead'.");
    write_skips(writer, overhead);
}

void overhead_write_text(const struct writer *writer, const struct overhead *overhead)
{
    if (overhead->batches.count)
        write_costs(writer, overhead);
    else
        writer_printf(writer, "Nothing was measured, as none of the events can be counted here.\n");
    write_omissions(writer, "Not counted:", &overhead->skipped_events);
    EACH (warning, overhead->warnings)
        write_paragraph(writer, arena_printf(writer->arena, "Warning: %s", *warning));
}
