/* Reading a user's JSON file: a walker for large documents, and typed access to fields. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/count.h"

#define JSON_STANDARD_INPUT "/dev/stdin"

/* The file that jansson is parsing in this thread, or NULL. See json_allocate() in options.c. */
extern __thread const char *json_path_being_parsed;

/*
 * A walker reads a file or pipe one value at a time, so that a large array need not fit in memory.
 * It reads only the brackets, commas and colons; jansson parses every key and value. After the
 * first error the walker finds no more items, and json_walk_ok() reports that error.
 */
struct json_walker {
    const char *kind, *path; /* for messages, as in "report run.json" */
    FILE *stream;
    FILE *copy;         /* if the caller sets this, each byte that is consumed is written to it */
    size_t size, limit; /* the bytes consumed so far, and the most that may be */
    int line;
    int next;   /* a byte that was read from the stream and not yet consumed, or negative */
    int closer; /* the byte that ends the value being parsed; 0 for a number or a literal */
    bool has_failed;
    struct error error;
};

/* Close the walker even if the file could not be opened. */
void json_walk_open(struct json_walker *walker, const char *kind, const char *path, size_t limit);
void json_walk_close(struct json_walker *walker);
/* If this byte comes next after any spaces, consumes it. '{' or '[' steps into a container. */
bool json_walk_accept(struct json_walker *walker, int byte);
/* Moves to item number index of the container. At its end, consumes closer and returns false. */
bool json_walk_next(struct json_walker *walker, int closer, size_t index);
/* These return a new reference, or NULL. A key that the object "seen" already has is an error. */
json_t *json_walk_key(struct json_walker *walker, const json_t *seen);
json_t *json_walk_value(struct json_walker *walker);
/* Checks that nothing follows the document. */
void json_walk_finish(struct json_walker *walker);
/* Continues at an offset in the stream, to read a part again. */
void json_walk_seek(struct json_walker *walker, off_t offset);
bool json_walk_ok(const struct json_walker *walker, struct error *error);

/*
 * Takes typed fields out of parsed objects. The first field that is missing or wrong sets the
 * error, and every call returns a harmless value, so the caller checks fields_ok() once at the end.
 */
struct fields {
    struct arena *arena;
    const char *kind, *path; /* for messages, as in "catalog power9.json" */
    struct error *error;
    bool has_failed;

    /* Messages locate the current object by position, as in counts[1].value, or else by name. */
    const char *list;
    size_t index;
    const char *name;
};

enum presence { OPTIONAL, REQUIRED };

struct fields fields_new(struct arena *arena, const char *kind, const char *path,
                         struct error *error);
/* The fault completes a sentence about the key, such as "is not a string". */
void fields_refuse(struct fields *fields, const char *key, const char *fault);
/* Refuses a value that only a later release can have written. */
void fields_refuse_newer(struct fields *fields, const char *what, const char *value);
bool fields_ok(const struct fields *fields);
/* Makes list[index] the current object for messages, and checks that item is an object. */
void fields_enter(struct fields *fields, const json_t *item, const char *list, size_t index);
/* Enters and returns one element of an array. */
json_t *field_item(struct fields *fields, const json_t *array, const char *list, size_t index);

/* An optional field that is absent or null gives NULL, 0 or false. Required text is never NULL. */
const char *field_text(struct fields *fields, const json_t *object, const char *key,
                       enum presence presence);
value_t field_value(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence);
/* A whole number from 0 to max. It may be spelt 5.0, as some tools rewrite 5. */
uint64_t field_whole(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence, uint64_t max);
bool field_flag(struct fields *fields, const json_t *object, const char *key);
json_t *field_object(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence);
json_t *field_array(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence);
string_list field_texts(struct fields *fields, const json_t *object, const char *key,
                        enum presence presence);
