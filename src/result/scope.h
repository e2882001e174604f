/* What a row is split by: any mix of CPU, socket, task, cgroup and so on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* From the outermost to the innermost, which is also the order that rows sort in. */
enum scope_key {
    SCOPE_HOST,
    SCOPE_RANK,
    SCOPE_CGROUP,
    SCOPE_NODE,
    SCOPE_SOCKET,
    SCOPE_DIE,
    SCOPE_CACHE_LEVEL,
    SCOPE_CACHE, /* the first CPU that shares it */
    SCOPE_CLUSTER,
    SCOPE_CORE,
    SCOPE_CPU,
    SCOPE_BOX,
    SCOPE_COMM,
    SCOPE_PID,
    SCOPE_TID,
    SCOPE_REGION,
    SCOPE_KEYS
};

enum { SCOPE_TASK_KEYS = 1U << SCOPE_COMM | 1U << SCOPE_PID | 1U << SCOPE_TID };

struct scope_column {
    const char *name;   /* in JSON and CSV */
    const char *prefix; /* in the table */
    bool is_text;
};

extern const struct scope_column scope_columns[SCOPE_KEYS];

/* Zeroed, it is the whole of what was counted. */
struct scope {
    uint32_t keys; /* a bit for each that is set */
    union {
        int64_t number;
        const char *text;
    } values[SCOPE_KEYS];
};

static inline bool scope_has(const struct scope *scope, enum scope_key key)
{
    return scope->keys >> key & 1;
}

/* The innermost of the keys that tell tasks apart, of which keys has at least one. */
static inline enum scope_key scope_finest_task(uint32_t keys)
{
    return keys >> SCOPE_TID & 1 ? SCOPE_TID : keys >> SCOPE_PID & 1 ? SCOPE_PID : SCOPE_COMM;
}

/* What a row is of, for people, when that is its innermost key. */
const char *scope_noun(enum scope_key key);
void scope_set_number(struct scope *scope, enum scope_key key, int64_t number);
void scope_set_text(struct scope *scope, enum scope_key key, const char *text);
/* Sets each key that other has. */
void scope_add(struct scope *scope, const struct scope *other);
int scope_compare(const struct scope *a, const struct scope *b);
/* With texts of its own. */
struct scope scope_copy(struct arena *arena, struct scope scope);
