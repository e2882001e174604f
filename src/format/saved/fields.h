/*
 * Taking typed values out of a saved document. The first that is missing or wrong is remembered,
 * and each call gives a harmless value, so a reader checks once at its end.
 */
#pragma once

#include <jansson.h>

#include "result/report.h"

/* Set the first three, and leave the rest zero. */
struct fields {
    struct arena *arena;
    const char *path;
    struct error *error;

    const char *list; /* the array that is being read, for messages; or NULL */
    size_t index;
    bool has_failed;
};

enum presence { OPTIONAL, REQUIRED };

void fields_refuse(struct fields *fields, const char *key, const char *fault);
/* For what only a later release can have written. */
void fields_refuse_newer(struct fields *fields, const char *what, const char *value);
bool fields_ok(const struct fields *fields);

/* An optional one that is absent or null gives NULL, 0 or false. A required text is never NULL. */
const char *field_text(struct fields *fields, const json_t *object, const char *key,
                       enum presence presence);
value_t field_value(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence);
/* From 0 to most. A tool that rewrote the file may have made 5 into 5.0. */
uint64_t field_whole(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence, uint64_t most);
bool field_flag(struct fields *fields, const json_t *object, const char *key);
json_t *field_object(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence);
json_t *field_array(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence);
string_list field_texts(struct fields *fields, const json_t *object, const char *key,
                        enum presence presence);
/* Has messages speak of the index-th item of a list, which must be an object. */
void fields_enter(struct fields *fields, const json_t *item, const char *list, size_t index);
/* Enters the index-th of an array. */
json_t *field_item(struct fields *fields, const json_t *array, const char *list, size_t index);
