/* Builds a table of regions, words its figures, and fits it to the width of a line. */
#include <string.h>
#include <sys/param.h>

#include "format/parts/counts.h"
#include "format/parts/regions.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/shorten.h"

enum { GAP = 2, USUAL_LABEL_WIDTH = 36, SHORTEST_NAME = 12 };

static const char *number_text(struct arena *arena, value_t value, int decimals)
{
    if (__builtin_fabsl(value) >= 1e14L)
        return arena_printf(arena, "%.6Le", value);
    return number_grouped(arena, value, decimals);
}

const char *region_count_text(struct arena *arena, value_t count)
{
    return number_text(arena, count, value_is_whole(count) || count >= 1000 ? 0 : 1);
}

const char *region_time_text(struct arena *arena, value_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    value_t value = nanoseconds;
    size_t unit = 0;
    for (; unit + 1 < LENGTH(units) && __builtin_fabsl(value) >= 1000; unit++)
        value /= 1000;
    return arena_printf(arena, "%s %s",
                        number_text(arena, value, unit ? number_decimals(value) : 0), units[unit]);
}

const char *region_figure_text(struct arena *arena, const struct row *row, value_t value)
{
    if (row_is_time(row))
        return region_time_text(arena, value);
    return number_text(arena, value,
                       value_is_whole(value) && !row->is_metric ? 0 : number_decimals(value));
}

const char *region_percent_text(struct arena *arena, value_t percent)
{
    return arena_printf(arena, "%s%%", number_text(arena, percent, percent < 1000));
}

const char *region_event_text(struct arena *arena, const struct row *row)
{
    struct scope place = row->scope;
    place.keys &= ~(uint32_t)SCOPE_PART_KEYS;
    const char *text = row->event;
    if (place.keys)
        text = arena_printf(arena, "%s %s", counts_scope(arena, &place), text);
    if (*row->unit && !row_is_time(row))
        text = arena_printf(arena, "%s (%s)", text, row->unit);
    return row->is_socket_wide ? arena_printf(arena, "socket's %s", text) : text;
}

const char *region_note(const struct row *row)
{
    return status_has_value(row->status.code) && !row->stands_in_for ? row->note : NULL;
}

const char *region_shared_note(const struct region_view *view, const struct region *region)
{
    const char *note = NULL;
    for (size_t i = 0; i < view->tree.events.count; i++)
        if (region->rows[i] && !row_shares_note(region->rows[i], &note))
            return NULL;
    return note;
}

const char *region_marks(const struct region_view *view, const struct row *row)
{
    struct arena *arena = view->writer->arena;
    const char *reason = notes_mark(arena, view->notes, row->status.reason);
    return arena_printf(arena, "%s%s", reason, notes_mark(arena, view->notes, region_note(row)));
}

struct region_table region_table_new(const struct writer *writer, const char *heading)
{
    struct region_table table = {.caption = "", .columns.alignment = "l"};
    APPEND(writer->arena, table.events, "");
    region_table_add_line(writer, &table, COLOR_FAINT, heading, (struct line_label){0});
    return table;
}

struct region_table region_table_from(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    struct region_table table = {.caption = "", .columns = *columns};
    for (size_t i = 0; i < count; i++)
        APPEND(writer->arena, table.events, "");
    for (size_t cell = 0; cell < columns->cells.count; cell += count)
        APPEND(writer->arena, table.labels, (struct line_label){.branch = "", .marks = ""});
    return table;
}

void region_table_add_column(const struct writer *writer, struct region_table *table,
                             char alignment, const char *event, const char *heading)
{
    const char *letters = arena_printf(writer->arena, "%s%c", table->columns.alignment, alignment);
    table->columns.alignment = *letters ? letters : "l";
    APPEND(writer->arena, table->events, event);
    columns_add(writer, &table->columns, COLOR_FAINT, heading);
}

void region_table_add_line(const struct writer *writer, struct region_table *table,
                           enum color color, const char *name, struct line_label label)
{
    label.branch = label.branch ? label.branch : "";
    label.marks = label.marks ? label.marks : "";
    APPEND(writer->arena, table->labels, label);
    columns_add(writer, &table->columns, color, name);
}

/* A table as text. */
struct layout {
    const struct writer *writer;
    const struct region_table *table;
    struct columns columns; /* with the whole labels in the first column */
    size_t count;
    int *widths; /* NULL if memory ran out */
};

/* Puts each name between its branch and its marks, in width columns if that leaves enough of it. */
static void set_labels(struct layout *self, int width)
{
    struct arena *arena = self->writer->arena;
    self->widths[0] = 0;
    for (size_t line = 0; line < self->table->labels.count; line++) {
        const struct line_label *label = &self->table->labels.items[line];
        const int room = width - text_width(label->branch) - text_width(label->marks);
        const char *name =
            function_name_fit(arena, self->table->columns.cells.items[line * self->count].text,
                              MAX(room, SHORTEST_NAME));
        const char *text = arena_printf(arena, "%s%s%s", label->branch, name, label->marks);
        self->columns.cells.items[line * self->count].text = text;
        self->widths[0] = MAX(self->widths[0], text_width(text));
    }
}

static struct layout layout_new(const struct writer *writer, const struct region_table *table)
{
    struct layout self = {
        writer, table, {.alignment = table->columns.alignment}, .count = table->events.count};
    EACH (cell, table->columns.cells)
        APPEND(writer->arena, self.columns.cells, *cell);
    int *widths = NEW(writer->arena, int, self.count);
    if (writer->arena->failed || !self.columns.cells.items)
        return self;
    self.widths = widths;
    columns_measure(&self.columns, widths);
    set_labels(&self, LINE_WIDTH);
    return self;
}

/* Gives the end of the columns that share the event of the first. */
static size_t group_end(const struct layout *self, size_t first)
{
    size_t end = first + 1;
    while (end < self->count && !self->table->events.items[end])
        end++;
    return end;
}

/* The room that some columns take, with the gap before each. */
static int span(const struct layout *self, size_t first, size_t end)
{
    int width = 0;
    for (size_t i = first; i < end; i++)
        width += self->widths[i] ? GAP + self->widths[i] : 0;
    return width;
}

static const char *event_over(const struct layout *self, size_t column)
{
    while (!self->table->events.items[column])
        column--;
    return function_name_fit(self->writer->arena, self->table->events.items[column],
                             LINE_WIDTH - GAP);
}

/* The room of the marks that may end an event's columns. Its name stands over the figures alone. */
static int marks_span(const struct layout *self, size_t first, size_t end)
{
    return end > first + 1 && self->columns.alignment[end - 1] == 'l' ? span(self, end - 1, end)
                                                                      : 0;
}

/* The room for the columns of one event, whose name may be wider than they are. */
static int group_span(const struct layout *self, size_t first, size_t end)
{
    const int width = span(self, first, end);
    const int name = GAP + text_width(event_over(self, first)) + marks_span(self, first, end);
    return width ? MAX(width, name) : 0;
}

static int figures_span(const struct layout *self)
{
    int width = 0;
    for (size_t first = 1; first < self->count; first = group_end(self, first))
        width += group_span(self, first, group_end(self, first));
    return width;
}

bool region_table_fits(const struct writer *writer, const struct region_table *table)
{
    const struct layout self = layout_new(writer, table);
    return !self.widths || span(&self, 0, 1) + figures_span(&self) <= LINE_WIDTH;
}

/*
 * Writes the columns from first on that fit beside the labels, and returns their end. An event's
 * columns stay together, unless they alone are too wide.
 */
static size_t write_block(const struct layout *self, size_t first)
{
    const struct writer *writer = self->writer;
    int *widths = NEW(writer->arena, int, self->count); /* a width of 0 hides a column */
    if (!widths)
        return self->count;
    widths[0] = self->widths[0];
    int edge = span(self, 0, 1);
    int cursor = 0; /* in the line of events */
    size_t next = first;
    while (next < self->count) {
        size_t end = group_end(self, next);
        if (next > first && edge + group_span(self, next, end) > LINE_WIDTH)
            break;
        while (end > next + 1 && edge + span(self, next, end) > LINE_WIDTH)
            end--;
        const int own = span(self, next, end);
        /* The first event's name may reach over the labels. */
        const int wanted = MIN(group_span(self, next, end), LINE_WIDTH - edge);
        memcpy(widths + next, self->widths + next, (end - next) * sizeof *widths);
        widths[next] += MAX(wanted - own, 0);
        edge += MAX(wanted, own);
        const char *event = event_over(self, next);
        if (*event && own) {
            const int width = edge - marks_span(self, next, end) - cursor;
            writer_cell(writer, COLOR_STRONG, width, event);
            cursor += MAX(width, text_width(event));
        }
        next = end;
    }
    writer_printf(writer, "%s", cursor ? "\n" : "");
    columns_write_sized(writer, &self->columns, widths);
    return next;
}

void region_table_write(const struct writer *writer, const struct region_table *table)
{
    struct layout self = layout_new(writer, table);
    if (!self.widths)
        return;
    set_labels(&self, MAX(LINE_WIDTH - GAP - figures_span(&self), USUAL_LABEL_WIDTH));
    for (size_t first = 1; first < self.count;) {
        writer_printf(writer, "%s", first > 1 ? "\n" : "");
        first = write_block(&self, first);
    }
}
