/* Memory that is freed all at once, and the growing arrays that live in it. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

/*
 * A failed allocation is remembered, so a step may build all its strings and ask arena_ok() once
 * before its result is used. A zeroed struct is an empty arena.
 */
struct arena {
    struct arena_block *blocks;
    bool failed;
};

/* Returns zeroed memory for count items, or NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void arena_free(struct arena *arena);
/* Marks the arena as failed, when its user could not allocate memory elsewhere. */
void arena_fail(struct arena *arena);
bool arena_ok(const struct arena *arena, struct error *error);
/*
 * Tells whether any arena has failed in this thread since the last call. Code that reports an error
 * checks this, because a string left empty by a failed allocation looks like bad input.
 */
bool arenas_have_failed(void);

/* Gives earlier if that is the same text, and otherwise a copy. Either may be NULL. */
const char *arena_keep(struct arena *arena, const char *text, const char *earlier);
/* These give "" when memory runs out, never NULL. */
const char *arena_copy(struct arena *arena, const char *text);
const char *arena_slice(struct arena *arena, const char *text, size_t length);
const char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *arena_vprintf(struct arena *arena, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* For APPEND: returns the items with room for one more, or unchanged on failure. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);
/* The same, but frees the items' old place, so no copy of the array may be in use. */
void *arena_grow_in_place(struct arena *arena, void *items, size_t count, size_t *capacity,
                          size_t size);

#define NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define SCOPED_ARENA __attribute__((cleanup(arena_free))) struct arena
#define LENGTH(array) (sizeof(array) / sizeof(__typeof__((array)[0])))

#define ARRAY(type)              \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Adds a value and yields its address, or NULL. Earlier addresses into the array go stale. */
#define APPEND(arena, array, ...) APPEND_BY(arena_grow, arena, array, __VA_ARGS__)
/* For an array that may take much of the memory, and whose items this arena allocated. */
#define APPEND_IN_PLACE(arena, array, ...) APPEND_BY(arena_grow_in_place, arena, array, __VA_ARGS__)

#define APPEND_BY(grow, arena, array, ...)                                                 \
    ({                                                                                     \
        __auto_type to_ = &(array);                                                        \
        __typeof__(to_->items) at_ = NULL;                                                 \
        to_->items =                                                                       \
            grow(arena, to_->items, to_->count, &to_->capacity, sizeof(__typeof__(*at_))); \
        if (to_->count < to_->capacity) {                                                  \
            at_ = &to_->items[to_->count];                                                 \
            *at_ = (__VA_ARGS__);                                                          \
            to_->count++;                                                                  \
        }                                                                                  \
        at_;                                                                               \
    })

#define EACH(item, array)                                                                      \
    for (__auto_type(item) = (array).items; (item) && (item) != (array).items + (array).count; \
         (item)++)

/* Yields the first item for which the condition, an expression of that pointer, holds; or NULL. */
#define FIND(item, array, condition)               \
    ({                                             \
        __typeof__(*(array).items) *found_ = NULL; \
        EACH (item, array)                         \
            if (condition) {                       \
                found_ = (item);                   \
                break;                             \
            }                                      \
        found_;                                    \
    })

/* For a comparison function: -1, 0 or 1. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* An empty array has a NULL pointer, which qsort() does not accept. */
#define SORT(array, compare)                                                                \
    ((array).count > 1                                                                      \
         ? qsort((array).items, (array).count, sizeof(__typeof__(*(array).items)), compare) \
         : (void)0)

typedef ARRAY(const char *) string_list;
typedef ARRAY(size_t) index_list;
