/* Loading a JSON file of the user's, which may be a pipe. */
#pragma once

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

#define JSON_STANDARD_INPUT "/dev/stdin"

/* NULL on failure, with a message that begins with kind, such as "catalog", and the path. */
json_t *json_file_load(const char *kind, const char *path, size_t limit, struct error *error);

/*
 * A file whose top object may have an array that is too long to hold in memory. That list is read
 * one element at a time. Set the first six, and leave the rest zero.
 */
struct json_file {
    const char *kind, *path;
    size_t limit;
    const char *list; /* its key */
    void (*visit)(const json_t *element, void *context);
    void *context;

    FILE *stream;
    FILE *copy;       /* of the list in a pipe, which can't be read twice */
    off_t list_start; /* in that, or else in stream */
    size_t size;      /* read so far */
    size_t fed;       /* to jansson, of the latest value */
    int closer;       /* the bracket that it ends in, or 0 */
    int line;
    int byte;     /* the latest, or EOF */
    bool is_held; /* it is to be taken again */
    bool is_copying;
    int cause; /* an errno */
};

/* The document with an empty list, whose elements were shown to visit. Close it in any case. */
json_t *json_file_open(struct json_file *file, struct error *error);
/* One of those elements again. They are asked for in order, from 0. */
json_t *json_file_element(struct json_file *file, size_t index, struct error *error);
void json_file_close(struct json_file *file);
