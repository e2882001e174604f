#include "print/columns.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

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

enum { GAP = 2 };

static int *measure(const struct writer *writer, const struct columns *columns, size_t count)
{
    int *widths = NEW(writer->arena, int, count);
    for (size_t i = 0; widths && i < columns->cells.count; i++)
        widths[i % count] = MAX(widths[i % count], text_width(columns->cells.items[i].text));
    return widths;
}

/* The first column, and those from first up to end. */
static void write_block(const struct writer *writer, const struct columns *columns,
                        const int *widths, size_t first, size_t end)
{
    const size_t count = strlen(columns->alignment);
    for (size_t line = 0; line < columns->cells.count / count; line++) {
        const struct cell *cells = &columns->cells.items[line * count];
        size_t last = end;
        while (last > first && !*cells[last - 1].text)
            last--;
        for (size_t i = last > first || *cells->text ? 0 : last, next = first; i < last;
             i = next++) {
            const int width = columns->alignment[i] == 'r' ? widths[i]
                              : next < last                ? -widths[i]
                                                           : 0;
            writer_printf(writer, "%*s", widths[i] ? GAP : 0, "");
            writer_cell(writer, cells[i].color, width, cells[i].text);
        }
        writer_printf(writer, "\n");
    }
}

void columns_write(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    const int *widths = measure(writer, columns, count);
    if (widths)
        write_block(writer, columns, widths, 1, count);
}

void columns_write_folded(const struct writer *writer, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    const int *widths = measure(writer, columns, count);
    for (size_t first = 1, end = 1; widths && first < count; first = end) {
        int width = GAP + widths[0];
        do
            width += GAP + widths[end++];
        while (end < count && width + GAP + widths[end] <= LINE_WIDTH);
        writer_printf(writer, "%s", first > 1 ? "\n" : "");
        write_block(writer, columns, widths, first, end);
    }
}
