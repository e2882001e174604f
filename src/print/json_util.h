/*
 * Building JSON values with jansson, and writing them out. As in jansson, a NULL value stands for
 * a failed allocation; these pass it on, so a builder checks nothing until the write.
 */
#pragma once

#include <jansson.h>

#include "base/arena.h"
#include "base/count.h"
#include "print/writer.h"

/* Any bytes as a string. */
json_t *json_text(struct arena *arena, const char *text);
json_t *json_texts(struct arena *arena, const string_list *texts);
/* An integer when it is whole. */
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
/* The same for one value of a stream, laid out by jansson's flags. */
void json_write_part(const struct writer *writer, json_t *value, size_t flags);

/* Where the elements of an array go: into array, or to page if there is one. */
struct json_sink {
    struct arena *arena;
    json_t *array;
    const struct writer *writer;
    int indent;
    bool is_compact; /* on a page: a line for each element */
    size_t count;
};

/* Takes over value. */
void json_sink_add(struct json_sink *sink, json_t *value);
/* Stands for an array that is too long to hold in memory. Gaps are numbered from 0 to 9. */
json_t *json_gap(int number);
/* Writes and releases an indented document, calling fill for the elements of each gap. */
void json_write_gapped(const struct writer *writer, json_t *document, size_t flags,
                       void (*fill)(struct json_sink *sink, int gap, const void *context),
                       const void *context);
