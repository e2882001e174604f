/*
 * Building JSON values with jansson, and writing them. As in jansson, a NULL value stands for a
 * failed allocation. These functions pass NULL on, so the caller needs no check before the write.
 */
#pragma once

#include <jansson.h>

#include "base/arena.h"
#include "base/count.h"
#include "print/writer.h"

/* Makes a string of any bytes. Those that are not UTF-8 are escaped. */
json_t *json_text(struct arena *arena, const char *text);
json_t *json_texts(struct arena *arena, const string_list *texts);
/* Makes an integer if the value is whole, and otherwise a real. */
json_t *json_from_value(value_t value);
json_t *json_hex(uint64_t value);
/* The names of a set of enum domain bits. */
json_t *json_domain(unsigned domain);

/* These take over value; when either is NULL they release both and leave the container NULL. */
void json_put(json_t **object, const char *key, json_t *value);
void json_push(json_t **array, json_t *value);
/* Puts a string unless text is NULL. */
void json_put_text(struct arena *arena, json_t **object, const char *key, const char *text);

/* Writes a whole document, and releases it. */
void json_write(const struct writer *writer, json_t *document);
/* Writes one value in the layout that jansson's flags select, and releases it. */
void json_write_part(const struct writer *writer, json_t *value, size_t flags);

/* Writes a document piece by piece, so that a large array need not be held in memory. */
struct json_stream {
    const struct writer *writer;
    int depth;       /* how many containers are open */
    bool has_items;  /* whether the innermost container has an item yet */
    bool is_compact; /* while set, no line breaks or spaces are written */
    /* If set, json_stream_add() lists its keys here, and drops a member whose key is listed. */
    string_list *keys;
};

/* The key is NULL outside an object. It is written as it is, so it must need no escaping. */
void json_stream_open(struct json_stream *stream, const char *key, char opener);
void json_stream_close(struct json_stream *stream, char closer);
/* Writes and releases the value. */
void json_stream_add(struct json_stream *stream, const char *key, json_t *value);
/* Writes a string unless text is NULL. */
void json_stream_text(struct json_stream *stream, const char *key, const char *text);
