#include "base/csv_reader.h"

#include <string.h>

#include "base/text.h"

static const char *take_quoted(struct csv_reader *reader)
{
    const char quote[] = {*reader->at, '\0'};
    string_list pieces = {0};
    do { /* A doubled quote is one quote. */
        const char *start = reader->at + 1;
        const size_t length = strcspn(start, quote);
        for (size_t i = 0; i < length; i++)
            reader->lines_passed += start[i] == '\n';
        APPEND(reader->arena, pieces, arena_slice(reader->arena, start, length));
        reader->unclosed = !start[length];
        reader->at = start + length + !reader->unclosed;
    } while (*reader->at == *quote);
    return list_join(reader->arena, pieces, quote);
}

/* Tabs in front of a comma or semicolon are only padding. */
static char find_separator(const char *line)
{
    const char *after_key = line + strcspn(line, ",;\t\r\n");
    const char next = after_key[strspn(after_key, " \t")];
    if (next == ',' || next == ';')
        return next;
    return *after_key == '\t' ? '\t' : ',';
}

static string_list take_fields(struct csv_reader *reader)
{
    struct arena *arena = reader->arena;
    string_list fields = {0};
    const char separator = find_separator(reader->at);
    const char stops[] = {separator, '\r', '\n', '\0'};
    for (;; reader->at++) {
        reader->at += strspn(reader->at, separator == '\t' ? " " : " \t");
        const char *quoted = *reader->at == '"' ? take_quoted(reader) : "";
        const size_t length = strcspn(reader->at, stops);
        const char *whole = arena_printf(arena, "%s%.*s", quoted, (int)length, reader->at);
        const char *field = text_trimmed(arena, whole);
        reader->at += length;
        if (*field)
            APPEND(arena, fields, field);
        if (*reader->at != separator)
            return fields;
    }
}

bool csv_read_record(struct csv_reader *reader, string_list *fields)
{
    while (*reader->at) {
        reader->line = ++reader->lines_passed;
        reader->at += strspn(reader->at, " \t");
        /* Excel heads a file with "sep=;" to name its separator. */
        const bool ignored = *reader->at == '#' || text_starts_with_nocase(reader->at, "sep=");
        *fields = ignored ? (string_list){0} : take_fields(reader);
        reader->at += strcspn(reader->at, "\r\n");
        reader->at += *reader->at == '\r';
        reader->at += *reader->at == '\n';
        if (fields->count && (reader->unclosed || *fields->items[0] != '#'))
            return true;
    }
    return false;
}
