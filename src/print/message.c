#include "print/message.h"

#include <string.h>

#include "print/escape.h"
#include "print/writer.h"

enum { CONTEXT_BYTES = 48 }; /* how much is quoted on each side of the caret */

static bool is_utf8_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Quotes the text around the error, and returns the column for the caret. */
static int write_excerpt(const struct writer *writer, struct source_location location)
{
    struct arena *arena = writer->arena;
    const char *spot = location.text + location.offset;
    const char *start = location.offset > CONTEXT_BYTES ? spot - CONTEXT_BYTES : location.text;
    const char *end = spot + strnlen(spot, CONTEXT_BYTES);
    while (start > location.text && is_utf8_continuation(*start))
        start--;
    while (is_utf8_continuation(*end))
        end++;
    const char *before =
        escape(arena,
               arena_printf(arena, "  %s%s%s%.*s", location.label ? location.label : "",
                            location.label ? " " : "", start > location.text ? "..." : "",
                            (int)(spot - start), start),
               ESCAPE_CONTROLS);
    writer_printf(writer, "%s%s%s\n", before,
                  escape(arena, arena_slice(arena, spot, (size_t)(end - spot)), ESCAPE_CONTROLS),
                  *end ? "..." : "");
    return text_width(before);
}

void message_error(const char *program, const struct error *error)
{
    SCOPED_ARENA arena = {0};
    const struct writer writer = {.file = stderr, .arena = &arena};
    if (arenas_have_failed() && error->code != ERROR_MEMORY) {
        writer_printf(&writer, "%s: out of memory\n", program);
        return;
    }
    writer_printf(&writer, "%s: %s\n", program, escape(&arena, error->message, ESCAPE_CONTROLS));
    const char *hint = escape(&arena, error->hint, ESCAPE_CONTROLS);
    if (error->location.text) {
        const int column = write_excerpt(&writer, error->location);
        writer_printf(&writer, "%*s^%s%s\n", column, "", *hint ? " " : "", hint);
    } else if (*hint) {
        writer_printf(&writer, "  %s\n", hint);
    }
}

void message_warning(const char *program, const char *warning)
{
    SCOPED_ARENA arena = {0};
    const struct writer writer = {.file = stderr, .arena = &arena};
    writer_printf(&writer, "%s: warning: %s\n", program, escape(&arena, warning, ESCAPE_CONTROLS));
}
