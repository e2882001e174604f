#include "print/columns.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

enum {
    GAP = 2,
    HANGING_INDENT = 6, /* of a detail, and of a cell that did not fit on its line */
    MIN_WRAP_WIDTH = 36,
    MIN_TEXT_WIDTH = 12, /* of a column that is narrowed */
    NARROWABLE_COLUMNS = 64,
};

struct columns columns_of_figures(const struct writer *writer, size_t count)
{
    char *alignment = NEW(writer->arena, char, count + 1);
    if (!alignment || !count)
        return (struct columns){.alignment = "l"};
    memset(alignment, 'r', count);
    *alignment = 'l';
    return (struct columns){.alignment = alignment};
}

void columns_add(const struct writer *writer, struct columns *columns, enum color color,
                 const char *text)
{
    APPEND(writer->arena, columns->cells,
           (struct cell){escape(writer->arena, text ? text : "", ESCAPE_CONTROLS), color});
}

void columns_add_detail(const struct writer *writer, struct columns *columns, const char *label,
                        const char *text)
{
    struct arena *arena = writer->arena;
    const size_t line = columns->cells.count / strlen(columns->alignment) - 1;
    if (text && *text && APPEND(arena, columns->detail_lines, line))
        APPEND(arena, columns->details, arena_printf(arena, "%s: %s", label, text));
}

void columns_measure(const struct columns *columns, int *widths)
{
    const size_t count = strlen(columns->alignment);
    for (size_t i = 0; i < columns->cells.count; i++)
        widths[i % count] = MAX(widths[i % count], text_width(columns->cells.items[i].text));
}

static int gap_before(const struct columns *columns, size_t column)
{
    if (column == 0 && columns->flush_left)
        return 0;
    return columns->alignment[column] == 'u' ? 1 : GAP;
}

int columns_total_width(const struct columns *columns, const int *widths)
{
    int total = 0;
    for (size_t i = 0; columns->alignment[i]; i++)
        total += widths[i] ? gap_before(columns, i) + widths[i] : 0;
    return total;
}

/* An event with many unit masks can be longer than a line, so it may break after a colon. */
static const char *with_breaks(struct arena *arena, const char *text, int room)
{
    char *copy = arena_alloc(arena, strlen(text) + 1, 2);
    int column = 0;
    for (char *end = copy; copy && *text; text++) {
        *end++ = *text;
        column = *text == ' ' ? 0 : column + 1;
        if (*text == ':' && column + (int)strcspn(text + 1, ": ") >= room) {
            *end++ = ' ';
            column = 0;
        }
    }
    return copy ? copy : "";
}

/* Writes text and ends the line. */
static void write_wrapped(const struct writer *writer, int indent, int width, const char *text)
{
    if (width)
        writer_wrap(writer, indent, width, with_breaks(writer->arena, text, width - indent));
    else
        writer_printf(writer, "%s\n", escape(writer->arena, text, ESCAPE_CONTROLS));
}

static void write_line(const struct writer *writer, const struct columns *columns,
                       const int *widths, const struct cell *cells)
{
    int cursor = 0;
    int column_end = 0;
    bool has_ended = false; /* by a cell that is longer than a whole line */
    for (size_t i = 0; columns->alignment[i]; i++) {
        if (!widths[i])
            continue;
        const int gap = gap_before(columns, i);
        column_end += gap + widths[i];
        if (!*cells[i].text)
            continue;
        const bool wraps = columns->alignment[i] == 'w';
        const int width = wraps ? MIN_WRAP_WIDTH : text_width(cells[i].text);
        int start = column_end - (columns->alignment[i] == 'r' ? width : widths[i]);
        if (!columns->stays_aligned)
            start = MAX(start, cursor + gap);
        else if (!columns->wrap_width)
            start = MAX(MIN(start, LINE_WIDTH - width), gap_before(columns, 0));
        const bool hangs = columns->wrap_width && start + width > columns->wrap_width &&
                           (wraps || cursor > HANGING_INDENT);
        if (hangs || (cursor && start < cursor + gap)) {
            writer_printf(writer, "\n");
            cursor = 0;
            start = hangs ? HANGING_INDENT : start;
        }
        writer_printf(writer, "%*s", start - cursor, "");
        if (wraps) {
            write_wrapped(writer, start, columns->wrap_width, cells[i].text);
            return;
        }
        has_ended = columns->stays_aligned && !columns->wrap_width && start + width > LINE_WIDTH;
        if (has_ended)
            writer_wrap(writer, start, LINE_WIDTH, cells[i].text);
        else
            writer_cell(writer, cells[i].color, 0, cells[i].text);
        cursor = has_ended ? 0 : start + width;
    }
    if (!has_ended)
        writer_printf(writer, "\n");
}

void columns_write_sized(const struct writer *writer, const struct columns *columns,
                         const int *widths)
{
    const size_t count = strlen(columns->alignment);
    size_t detail = 0;
    for (size_t line = 0; line < columns->cells.count / count; line++) {
        write_line(writer, columns, widths, &columns->cells.items[line * count]);
        while (detail < columns->details.count && columns->detail_lines.items[detail] == line) {
            writer_printf(writer, "%*s", HANGING_INDENT, "");
            write_wrapped(writer, HANGING_INDENT + GAP, columns->wrap_width,
                          columns->details.items[detail++]);
        }
    }
}

bool columns_narrow(const struct columns *columns, int *widths, uint64_t narrowable)
{
    for (int excess = columns_total_width(columns, widths) - LINE_WIDTH; excess > 0; excess--) {
        int *widest = NULL;
        for (size_t i = 0; columns->alignment[i] && i < NARROWABLE_COLUMNS; i++)
            if (narrowable >> i & 1 && widths[i] > (widest ? *widest : MIN_TEXT_WIDTH))
                widest = &widths[i];
        if (!widest)
            return false;
        --*widest;
    }
    return true;
}

static uint64_t text_columns(const struct columns *columns)
{
    uint64_t bits = 0;
    for (size_t i = 0; columns->alignment[i] && i < NARROWABLE_COLUMNS; i++)
        bits |= (uint64_t)(columns->alignment[i] == 'l') << i;
    return bits;
}

/* Returns the width that each column needs, or NULL without memory. */
static int *measure(const struct writer *writer, const struct columns *columns)
{
    int *widths = NEW(writer->arena, int, strlen(columns->alignment));
    if (widths)
        columns_measure(columns, widths);
    return widths;
}

static void write_aligned(const struct writer *writer, const struct columns *columns,
                          const int *widths)
{
    struct columns aligned = *columns;
    aligned.stays_aligned = true;
    columns_write_sized(writer, &aligned, widths);
}

void columns_write(const struct writer *writer, const struct columns *columns)
{
    int *widths = measure(writer, columns);
    if (!widths)
        return;
    if (columns->wrap_width)
        columns_write_sized(writer, columns, widths);
    else if (columns_narrow(columns, widths, text_columns(columns)))
        write_aligned(writer, columns, widths);
    else
        columns_write_folded(writer, columns);
}

void columns_write_body(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    int *widths = measure(writer, columns);
    if (!widths || columns->cells.count < count)
        return;
    struct columns body = *columns;
    body.cells.items += count;
    body.cells.count -= count;
    columns_narrow(columns, widths, text_columns(columns));
    write_aligned(writer, &body, widths);
}

void columns_write_folded(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    int *widths = measure(writer, columns);
    if (!widths)
        return;
    if (columns_total_width(columns, widths) > LINE_WIDTH)
        widths[0] = MIN(widths[0], LINE_WIDTH / 2);
    for (size_t i = 1; i < count; i++)
        widths[i] = MIN(widths[i], LINE_WIDTH - widths[0] - 2 * GAP);
    for (size_t first = 1, end = 1; first < count; first = end) {
        int width = GAP + widths[0];
        do
            width += GAP + widths[end++];
        while (end < count && width + GAP + widths[end] <= LINE_WIDTH);
        int *block = NEW(writer->arena, int, count); /* a width of 0 hides a column */
        if (!block)
            return;
        block[0] = widths[0];
        memcpy(block + first, widths + first, (end - first) * sizeof *block);
        writer_printf(writer, "%s", first > 1 ? "\n" : "");
        write_aligned(writer, columns, block);
    }
}
