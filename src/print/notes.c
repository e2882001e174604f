#include "print/notes.h"

#include <string.h>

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
