#include "format/parts/diff_fit.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "print/escape.h"
#include "print/shorten.h"

enum { MARGIN = 2, LEAST_NAME_WIDTH = 8, FOLDED_NAME_WIDTH = 30 };

/* A line that has only a name heads the lines below it, and may reach over the other columns. */
static bool is_subheading(const struct cell *line, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (*line[i].text)
            return false;
    return true;
}

void diff_write_columns(const struct writer *writer, const struct columns *columns)
{
    struct arena *arena = writer->arena;
    const size_t count = strlen(columns->alignment);
    int *widths = NEW(arena, int, count);
    if (!widths || arena->failed)
        return;
    columns_measure(columns, widths);
    const int room = LINE_WIDTH - (columns_total_width(columns, widths) - widths[0]);
    const bool folds = room < LEAST_NAME_WIDTH;
    struct columns fitted = *columns;
    fitted.stays_aligned = true;
    widths[0] = 1;
    for (size_t i = 0; i < fitted.cells.count; i += count) {
        struct cell *line = &fitted.cells.items[i];
        line->text =
            function_name_fit(arena, line->text, folds ? FOLDED_NAME_WIDTH : LINE_WIDTH - MARGIN);
        const int width = text_width(line->text);
        if (width <= room && !is_subheading(line, count))
            widths[0] = MAX(widths[0], width);
    }
    if (folds)
        columns_write_folded(writer, &fitted);
    else
        columns_write_sized(writer, &fitted, widths);
}

const char *diff_break_words(struct arena *arena, const char *text, int room)
{
    text = escape(arena, text, ESCAPE_CONTROLS);
    char *copy = arena_alloc(arena, strlen(text) + 1, 2);
    int column = 0;
    for (char *end = copy; copy && *text;) {
        char character[5] = {*text++};
        for (size_t i = 1; i < 4 && ((unsigned char)*text & 0xc0) == 0x80; i++)
            character[i] = *text++;
        const int width = text_width(character);
        column = *character == ' ' ? 0 : column + width;
        if (column > room) {
            *end++ = ' ';
            column = width;
        }
        end = stpcpy(end, character);
    }
    return copy ? copy : "";
}
