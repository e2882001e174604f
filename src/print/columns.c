#include "print/columns.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

struct columns columns_of_figures(const struct page *page, size_t count)
{
    char *alignment = NEW(page->arena, char, count + 1);
    if (!alignment || !count)
        return (struct columns){.alignment = "l"};
    memset(alignment, 'r', count);
    *alignment = 'l';
    return (struct columns){.alignment = alignment};
}

void columns_add(const struct page *page, struct columns *columns, enum ink ink, const char *text)
{
    APPEND(page->arena, columns->cells,
           (struct cell){escape(page->arena, text ? text : "", ESCAPE_CONTROLS), ink});
}

enum { GAP = 2 };

static int *measure(const struct page *page, const struct columns *columns, size_t count)
{
    int *widths = NEW(page->arena, int, count);
    for (size_t i = 0; widths && i < columns->cells.count; i++)
        widths[i % count] = MAX(widths[i % count], text_width(columns->cells.items[i].text));
    return widths;
}

/* The first column, and those from first up to end. */
static void write_block(const struct page *page, const struct columns *columns, const int *widths,
                        size_t first, size_t end)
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
            page_printf(page, "%*s", widths[i] ? GAP : 0, "");
            page_cell(page, cells[i].ink, width, cells[i].text);
        }
        page_printf(page, "\n");
    }
}

void columns_write(const struct page *page, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    const int *widths = measure(page, columns, count);
    if (widths)
        write_block(page, columns, widths, 1, count);
}

void columns_write_folded(const struct page *page, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    const int *widths = measure(page, columns, count);
    for (size_t first = 1, end = 1; widths && first < count; first = end) {
        int width = GAP + widths[0];
        do
            width += GAP + widths[end++];
        while (end < count && width + GAP + widths[end] <= PAGE_WIDTH);
        page_printf(page, "%s", first > 1 ? "\n" : "");
        write_block(page, columns, widths, first, end);
    }
}
