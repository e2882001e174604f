#include "print/json_util.h"

#include <inttypes.h>

#include "base/text.h"
#include "print/escape.h"

/* Output is plain ASCII, so that it cannot control a terminal and reads the same in any locale. */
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

static void break_line(const struct json_stream *stream)
{
    if (!stream->is_compact)
        writer_printf(stream->writer, "\n%*s", 2 * stream->depth, "");
}

static void begin_item(struct json_stream *stream, const char *key)
{
    if (stream->has_items)
        (void)fputc(',', stream->writer->file);
    if (stream->depth > 0)
        break_line(stream);
    if (key)
        writer_printf(stream->writer, "\"%s\":%s", key, stream->is_compact ? "" : " ");
    stream->has_items = true;
}

void json_stream_open(struct json_stream *stream, const char *key, char opener)
{
    begin_item(stream, key);
    (void)fputc(opener, stream->writer->file);
    stream->depth++;
    stream->has_items = false;
}

void json_stream_close(struct json_stream *stream, char closer)
{
    stream->depth--;
    if (stream->has_items)
        break_line(stream);
    (void)fputc(closer, stream->writer->file);
    stream->has_items = true;
}

/* jansson indents each value from column 0, so this adds the stream's own indentation. */
static int write_indented(const char *text, size_t length, void *context)
{
    const struct json_stream *stream = context;
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\n')
            break_line(stream);
        else if (putc_unlocked(text[i], stream->writer->file) == EOF)
            arena_fail(stream->writer->arena);
    return 0;
}

void json_stream_add(struct json_stream *stream, const char *key, json_t *value)
{
    const size_t layout = stream->is_compact ? JSON_COMPACT : JSON_INDENT(2);
    if (stream->keys && list_has(stream->keys, key)) {
        json_decref(value);
        return;
    }
    if (stream->keys)
        APPEND(&stream->writer->stream->arena, *stream->keys, key);
    begin_item(stream, key);
    if (json_dump_callback(value, write_indented, stream, layout | JSON_ENCODE_ANY | EVERY_DUMP))
        arena_fail(stream->writer->arena);
    json_decref(value);
}

void json_stream_text(struct json_stream *stream, const char *key, const char *text)
{
    if (text)
        json_stream_add(stream, key, json_text(stream->writer->arena, text));
}
