#include "base/csv_reader.h"

#include <string.h>

#include "base/text.h"

static const char *take_quoted(struct csv_reader *records)
{
    const char quote[] = {*records->at, '\0'};
    string_list pieces = {0};
    do { /* A doubled quote is one quote. */
        const char *start = records->at + 1;
        const size_t length = strcspn(start, quote);
        for (size_t i = 0; i < length; i++)
            records->lines_passed += start[i] == '\n';
        APPEND(records->arena, pieces, arena_slice(records->arena, start, length));
        records->unclosed = !start[length];
        records->at = start + length + !records->unclosed;
    } while (*records->at == *quote);
    return list_join(records->arena, pieces, quote);
}

static string_list take_fields(struct csv_reader *records)
{
    struct arena *arena = records->arena;
    string_list fields = {0};
    const char *after_key = records->at + strcspn(records->at, ",;\t\r\n");
    const char *next = after_key + strspn(after_key, " \t");
    const char separator = (char)(*next == ',' || *next == ';' ? *next
                                  : *after_key == '\t'         ? '\t'
                                                               : ',');
    const char stops[] = {separator, '\r', '\n', '\0'};
    for (;; records->at++) {
        records->at += strspn(records->at, separator == '\t' ? " " : " \t");
        const char *quoted = *records->at == '"' ? take_quoted(records) : "";
        const size_t length = strcspn(records->at, stops);
        const char *whole = arena_printf(arena, "%s%.*s", quoted, (int)length, records->at);
        const char *field = text_trimmed(arena, whole);
        records->at += length;
        if (*field)
            APPEND(arena, fields, field);
        if (*records->at != separator)
            return fields;
    }
}

bool csv_read_record(struct csv_reader *records, string_list *fields)
{
    while (*records->at) {
        records->line = ++records->lines_passed;
        records->at = skip_bom(records->at);
        records->at += strspn(records->at, " \t");
        /* Excel heads a file with "sep=;" to name its separator. */
        const bool ignored = *records->at == '#' || text_starts_with_nocase(records->at, "sep=");
        *fields = ignored ? (string_list){0} : take_fields(records);
        records->at += strcspn(records->at, "\r\n");
        records->at += text_starts_with_nocase(records->at, "\r\n") ? 2 : *records->at != '\0';
        if (fields->count && (records->unclosed || *fields->items[0] != '#'))
            return true;
    }
    return false;
}
