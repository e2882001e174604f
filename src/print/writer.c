#include "print/writer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "print/escape.h"

void page_printf(const struct page *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vfprintf(page->file, format, args); /* the stream keeps its error until it is closed */
    va_end(args);
}

void page_cell(const struct page *page, enum ink ink, int width, const char *text)
{
    static const char *const codes[] = {
        [INK_STRONG] = "\033[1m", [INK_FAINT] = "\033[2m", [INK_CAUTION] = "\033[33m"};
    const bool inked = page->colour && ink != INK_PLAIN && *text;
    const int spare = abs(width) - text_width(text);
    const int padding = spare > 0 ? spare : 0;
    page_printf(page, "%*s%s%s%s%*s", width > 0 ? padding : 0, "", inked ? codes[ink] : "", text,
                inked ? "\033[0m" : "", width < 0 ? padding : 0, "");
}

/* A quoted command stays on one line where it can, so that it may be copied. */
static size_t word_length(const char *text, int room)
{
    const char *close = *text == '\'' ? strchr(text + 1, '\'') : NULL;
    const char *from = close && close - text < room ? close : text;
    return (size_t)(from - text) + strcspn(from, " ");
}

void page_wrap(const struct page *page, int indent, int width, const char *text)
{
    int column = indent;
    for (text = escape(page->arena, text, ESCAPE_CONTROLS); *text; text += strspn(text, " ")) {
        const size_t length = word_length(text, width - indent - 2);
        const char *word = arena_slice(page->arena, text, length);
        const int word_width = text_width(word);
        if (column > indent && column + 1 + word_width > width) {
            page_printf(page, "\n%*s", indent, "");
            column = indent;
        }
        if (column > indent)
            (void)fputc(' ', page->file);
        (void)fputs(word, page->file);
        column += (column > indent) + word_width;
        text += length;
    }
    page_printf(page, "\n");
}

void *page_state(const struct page *page, size_t size)
{
    struct stream *stream = page->stream;
    if (!stream->state)
        stream->state = arena_alloc(&stream->arena, 1, size);
    return stream->state;
}
