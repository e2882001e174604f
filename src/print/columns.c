#include "print/columns.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

enum {
    GAP = 2,
    HANGING_INDENT = 6, /* of a detail, and of a cell that did not fit on its line */
    MIN_WRAP_WIDTH = 36,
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
        const bool hangs = columns->wrap_width && start + width > columns->wrap_width &&
                           (wraps || cursor > HANGING_INDENT);
        if (hangs || start < cursor + gap) {
            writer_printf(writer, "\n");
            cursor = 0;
            start = hangs ? HANGING_INDENT : start;
        }
        writer_printf(writer, "%*s", start - cursor, "");
        if (wraps) {
            write_wrapped(writer, start, columns->wrap_width, cells[i].text);
            return;
        }
        writer_cell(writer, cells[i].color, 0, cells[i].text);
        cursor = start + width;
    }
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

void columns_write(const struct writer *writer, const struct columns *columns)
{
    int *widths = NEW(writer->arena, int, strlen(columns->alignment));
    if (!widths)
        return;
    columns_measure(columns, widths);
    columns_write_sized(writer, columns, widths);
}

void columns_write_body(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    int *widths = NEW(writer->arena, int, count);
    if (!widths)
        return;
    columns_measure(columns, widths);
    for (size_t line = 1; line < columns->cells.count / count; line++)
        write_line(writer, columns, widths, &columns->cells.items[line * count]);
}

void columns_write_folded(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    int *widths = NEW(writer->arena, int, count);
    if (!widths)
        return;
    columns_measure(columns, widths);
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
        columns_write_sized(writer, columns, block);
    }
}
