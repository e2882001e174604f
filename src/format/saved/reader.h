/* The state of reading one saved document, and the loop over its large arrays. */
#pragma once

#include <string.h>

#include "base/json_reader.h"

/*
 * The walk goes on after a field has been refused, because a "format" or "version" that comes later
 * may explain the fault better.
 */
struct reader {
    struct json_walker *walker;
    struct fields fields;
};

/* An array whose objects are parsed one at a time. */
struct items {
    struct reader *reader;
    const char *name;
    size_t count;  /* of those read so far */
    json_t *value; /* the latest, which lasts until the next is read */
};

/* Steps into the member's value if its key is name and it is an array. */
static inline bool items_enter(struct items *items, json_t *members, const char *key,
                               const char *name)
{
    items->name = name;
    return strcmp(key, name) == 0 && json_walk_enter(items->reader->walker, members, key, '[');
}

/*
 * Moves to the next object. One that was accepted shows that the file is a report, and so renews
 * the walker's limit. Once a field has been refused, the remaining objects are passed over.
 */
static inline bool items_next(struct items *items)
{
    struct json_walker *walker = items->reader->walker;
    struct fields *fields = &items->reader->fields;
    if (items->count && !fields->has_failed)
        walker->size = 0;
    do {
        json_decref(items->value);
        items->value = json_walk_next(walker, ']', items->count) ? json_walk_value(walker) : NULL;
        if (items->value)
            fields_enter(fields, items->value, items->name, items->count++);
    } while (items->value && !fields_ok(fields));
    if (!items->value)
        fields->list = NULL;
    return items->value != NULL;
}
