#include "print/columns.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

void columns_add(const struct page *page, struct columns *columns, enum ink ink, const char *text)
{
    APPEND(page->arena, columns->cells,
           (struct cell){escape(page->arena, text ? text : "", ESCAPE_CONTROLS), ink});
}

void columns_write(const struct page *page, const struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    int *widths = NEW(page->arena, int, count);
    for (size_t i = 0; widths && i < columns->cells.count; i++)
        widths[i % count] = MAX(widths[i % count], text_width(columns->cells.items[i].text));
    for (size_t first = 0; widths && first + count <= columns->cells.count; first += count) {
        const struct cell *cells = &columns->cells.items[first];
        size_t end = count;
        while (end && !*cells[end - 1].text)
            end--;
        for (size_t i = 0; i < end; i++) {
            const bool is_right = columns->alignment[i] == 'r';
            page_printf(page, "%s", widths[i] ? "  " : "");
            page_cell(page, cells[i].ink,
                      is_right      ? widths[i]
                      : i + 1 < end ? -widths[i]
                                    : 0,
                      cells[i].text);
        }
        page_printf(page, "\n");
    }
}
