/* Reading a user's JSON file: a walker for large documents, and typed access to fields. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/count.h"

#define JSON_STANDARD_INPUT "/dev/stdin"

/* The file that jansson is parsing in this thread, or NULL. See json_allocate() in options.c. */
extern __thread const char *json_path_being_parsed;

enum walk_fault { WALK_OK, WALK_TRUNCATED, WALK_OVER_LIMIT, WALK_FAILED };

/*
 * A walker reads a file or pipe one value at a time, so that a large array need not fit in memory.
 * It reads only the brackets, commas and colons; jansson parses every key and value. After the
 * first error the walker finds no more items, and json_walk_ok() reports that error.
 */
struct json_walker {
    const char *kind, *path; /* for messages, as in "report run.json" */
    size_t size, limit; /* the bytes read, and the most that may be; the caller may change both */
    enum walk_fault fault;
    struct error error;

    int fd;
    FILE *spool;  /* the temporary file that fd belongs to, or NULL */
    off_t offset; /* of the next read, or negative for a pipe */
    bool is_at_end;
    size_t earlier_lines;   /* those that ended before the buffer's text */
    size_t next, end;       /* the part of the buffer that is not yet consumed */
    char buffer[16384 + 1]; /* a zero byte follows its text */
};

/* Close the walker even if the file could not be opened. */
void json_walk_open(struct json_walker *walker, const char *kind, const char *path, size_t limit);
/* The same for a file that may hold other text than JSON. */
void json_walk_open_text(struct json_walker *walker, const char *kind, const char *path,
                         size_t limit);
void json_walk_close(struct json_walker *walker);
/* Returns the byte that comes next after any spaces, or EOF. */
int json_walk_peek(struct json_walker *walker);
/* Returns the text that comes next, without consuming it: at least count bytes, or all the rest. */
const char *json_walk_ahead(struct json_walker *walker, size_t count);
/*
 * Returns the next line with its newline, or NULL at the end. A line that is longer than the buffer
 * comes in pieces. The caller consumes it by adding length to next.
 */
const char *json_walk_line(struct json_walker *walker, size_t *length);
size_t json_walk_line_number(const struct json_walker *walker);
/* If this byte comes next after any spaces, consumes it. '{' or '[' steps into a container. */
bool json_walk_accept(struct json_walker *walker, int byte);
/* Moves to item number index of the container. At its end, consumes closer and returns false. */
bool json_walk_next(struct json_walker *walker, int closer, size_t index);
/* Returns a new reference, or NULL. */
json_t *json_walk_value(struct json_walker *walker);

/*
 * These gather an object's small values in members, which starts empty. json_walk_key() moves to
 * the next member, and returns NULL at the end. The caller then keeps its value, or enters it if it
 * begins with the opener; members gets an empty container in place of one that was entered.
 */
const char *json_walk_key(struct json_walker *walker, json_t *members);
void json_walk_keep(struct json_walker *walker, json_t *members, const char *key);
bool json_walk_enter(struct json_walker *walker, json_t *members, const char *key, int opener);

/* Skips the rest of the container, and checks only that its brackets and strings end. */
void json_walk_skip(struct json_walker *walker);
/* Skips the rest of the container, whatever its size, and opens a walker to read that later. */
void json_walk_defer(struct json_walker *walker, struct json_walker *later);
/* Checks that nothing follows the document. */
void json_walk_finish(struct json_walker *walker);
bool json_walk_ok(const struct json_walker *walker, struct error *error);

/* Parses a whole document at once. Returns a new reference, or NULL. */
json_t *json_read_file(const char *kind, const char *path, size_t limit, struct error *error);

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
/* Returns earlier in place of a copy if the text is the same. earlier may be NULL. */
const char *field_text_like(struct fields *fields, const json_t *object, const char *key,
                            enum presence presence, const char *earlier);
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
