#include "print/json_util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "print/escape.h"

/* Plain ASCII, so that no character can steer a terminal or trip a reader's encoding. */
enum { EVERY_DUMP = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15) };

json_t *json_text(struct arena *arena, const char *text)
{
    return json_string(escape(arena, text, ESCAPE_INVALID));
}

json_t *json_texts(struct arena *arena, const string_list *texts)
{
    json_t *array = json_array();
    EACH (text, *texts)
        json_push(&array, json_text(arena, *text));
    return array;
}

json_t *json_from_value(value_t value)
{
    return value_is_whole(value) ? json_integer((json_int_t)value) : json_real((double)value);
}

json_t *json_hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

json_t *json_domain(unsigned domain)
{
    json_t *names = json_array();
    for (unsigned bit = DOMAIN_USER; bit & DOMAIN_ALL; bit <<= 1)
        if (domain & bit)
            json_push(&names, json_string(domain_text(bit)));
    return names;
}

static void drop(json_t **container)
{
    json_decref(*container);
    *container = NULL;
}

void json_put(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0)
        drop(object);
}

void json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0)
        drop(array);
}

void json_put_text(struct arena *arena, json_t **object, const char *key, const char *text)
{
    if (text)
        json_put(object, key, json_text(arena, text));
}

void json_write_part(const struct writer *writer, json_t *value, size_t flags)
{
    if (!value || json_dumpf(value, writer->file, flags | EVERY_DUMP) != 0)
        arena_fail(writer->arena);
    json_decref(value);
}

void json_write(const struct writer *writer, json_t *document)
{
    json_write_part(writer, document, JSON_INDENT(2));
    writer_printf(writer, "\n");
}

/* Releases value. The text is the caller's to free, and NULL has failed the page. */
static char *indented(const struct writer *writer, json_t *value, size_t flags)
{
    char *text = NULL;
    size_t length = 0;
    /* Not json_dumps(): jansson carries on when memory runs out in the middle of a key. */
    FILE *file = value ? open_memstream(&text, &length) : NULL;
    bool is_whole =
        file && json_dumpf(value, file, flags | JSON_INDENT(2) | EVERY_DUMP) == 0 && !ferror(file);
    is_whole = file && fclose(file) == 0 && is_whole;
    if (!is_whole) {
        free(text);
        text = NULL;
    }
    writer->arena->failed |= !text;
    json_decref(value);
    return text;
}

void json_sink_add(struct json_sink *sink, json_t *value)
{
    if (!sink->writer) {
        json_push(&sink->array, value);
        return;
    }
    if (sink->is_compact) {
        writer_printf(sink->writer, "%s\n%*s", sink->count++ ? "," : "", sink->indent + 2, "");
        json_write_part(sink->writer, value, JSON_COMPACT);
        return;
    }
    char *text = indented(sink->writer, value, 0);
    writer_printf(sink->writer, "%s", sink->count++ ? "," : "");
    for (char *rest = text; rest;)
        writer_printf(sink->writer, "\n%*s%s", sink->indent + 2, "", strsep(&rest, "\n"));
    free(text);
}

/* No other string holds a NUL, as all come from C strings. */
json_t *json_gap(int number)
{
    return json_stringn((const char[]){'\0', (char)('0' + number)}, 2);
}

void json_write_gapped(const struct writer *writer, json_t *document, size_t flags,
                       void (*fill)(struct json_sink *sink, int gap, const void *context),
                       const void *context)
{
    static const char mark[] = "\"\\u0000";
    char *text = indented(writer, document, flags);
    const char *rest = text ? text : "";
    for (char *gap; (gap = strstr(rest, mark)); rest = gap + strlen(mark) + strlen("0\"")) {
        *gap = '\0';
        struct json_sink sink = {.arena = writer->arena,
                                 .writer = writer,
                                 .indent = (int)strspn(strrchr(rest, '\n') + 1, " ")};
        writer_printf(writer, "%s[", rest);
        fill(&sink, gap[strlen(mark)] - '0', context);
        writer_printf(writer, "%s%*s]", sink.count ? "\n" : "", sink.count ? sink.indent : 0, "");
    }
    writer_printf(writer, "%s", rest);
    free(text);
}
