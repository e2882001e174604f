#include "print/writer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

enum { LEAST_ROOM = 20 }; /* for wrapped text, however narrow the terminal */

void writer_printf(const struct writer *writer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vfprintf(writer->file, format, args); /* the stream keeps its error until it is closed */
    va_end(args);
}

void writer_cell(const struct writer *writer, enum color color, int width, const char *text)
{
    static const char *const codes[] = {
        [COLOR_STRONG] = "\033[1m", [COLOR_FAINT] = "\033[2m", [COLOR_CAUTION] = "\033[33m"};
    const bool colored = writer->colour && color != COLOR_PLAIN && *text;
    const int spare = abs(width) - text_width(text);
    const int padding = spare > 0 ? spare : 0;
    writer_printf(writer, "%*s%s%s%s%*s", width > 0 ? padding : 0, "", colored ? codes[color] : "",
                  text, colored ? "\033[0m" : "", width < 0 ? padding : 0, "");
}

/* A quoted command stays on one line where it can, so that it may be copied. */
static size_t word_length(const char *text, int room)
{
    const char *close = *text == '\'' ? strchr(text + 1, '\'') : NULL;
    const char *from = close && close - text < room ? close : text;
    return (size_t)(from - text) + strcspn(from, " ");
}

/* Returns how many bytes of a word to put on a line of that room: at least one character. */
static size_t piece_length(struct arena *arena, const char *word, int room)
{
    size_t length = 0;
    size_t at_punctuation = 0;
    for (int width = 0; word[length];) {
        size_t next = length + 1;
        while ((word[next] & 0xc0) == 0x80)
            next++;
        width += text_width(arena_slice(arena, word + length, next - length));
        if (width > room && length)
            return at_punctuation ? at_punctuation : length;
        if (strchr("/,:", word[length]) && 2 * width > room)
            at_punctuation = next;
        length = next;
    }
    return length;
}

void writer_wrap(const struct writer *writer, int indent, int width, const char *text)
{
    int column = indent;
    width = MAX(width, indent + LEAST_ROOM);
    for (text = escape(writer->arena, text, ESCAPE_CONTROLS); *text; text += strspn(text, " ")) {
        size_t length = word_length(text, width - indent - 2);
        const char *word = arena_slice(writer->arena, text, length);
        const int word_width = text_width(word);
        const bool is_broken = word_width > width - indent;
        if (is_broken) {
            length = MAX(piece_length(writer->arena, word, width - indent), 1);
            word = arena_slice(writer->arena, text, length);
        }
        if (column > indent && (is_broken || column + 1 + word_width > width)) {
            writer_printf(writer, "\n%*s", indent, "");
            column = indent;
        }
        if (column > indent)
            (void)fputc(' ', writer->file);
        (void)fputs(word, writer->file);
        column = is_broken ? width : column + (column > indent) + word_width;
        text += length;
    }
    writer_printf(writer, "\n");
}

void *writer_state(const struct writer *writer, size_t size)
{
    struct stream *stream = writer->stream;
    if (!stream->state)
        stream->state = arena_alloc(&stream->arena, 1, size);
    return stream->state;
}

const char *notes_mark(struct arena *arena, string_list *notes, const char *note)
{
    if (!note)
        return "";
    size_t index = 0;
    while (index < notes->count && strcmp(notes->items[index], note) != 0)
        index++;
    if (index == notes->count)
        APPEND(arena, *notes, note);
    return arena_printf(arena, " [%zu]", index + 1);
}

void notes_write(const struct writer *writer, int margin, const string_list *notes, size_t first)
{
    for (size_t i = first; i < notes->count; i++) {
        const char *mark = arena_printf(writer->arena, "%*s[%zu] ", margin, "", i + 1);
        writer_printf(writer, "%s%s", i == first ? "\n" : "", mark);
        writer_wrap(writer, (int)strlen(mark), LINE_WIDTH, notes->items[i]);
    }
}
