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
    SCOPE_CACHE, /* a cache is named by the first CPU that shares it */
    SCOPE_CLUSTER,
    SCOPE_CORE,
    SCOPE_CPU,
    SCOPE_BOX,
    SCOPE_COMM,
    SCOPE_PID,
    SCOPE_TID,
    SCOPE_REGION,
    SCOPE_OBJECT, /* the program or shared library that a function is in, by its file's name */
    SCOPE_FUNCTION,
    SCOPE_KEYS
};

enum {
    SCOPE_PLACE_KEYS = (1U << SCOPE_COMM) - (1U << SCOPE_NODE), /* from the NUMA node to the box */
    SCOPE_TASK_KEYS = 1U << SCOPE_COMM | 1U << SCOPE_PID | 1U << SCOPE_TID,
    SCOPE_CODE_KEYS = 1U << SCOPE_OBJECT | 1U << SCOPE_FUNCTION,
    /* The parts of a run, whose rows have an order of their own. */
    SCOPE_PART_KEYS = SCOPE_TASK_KEYS | 1U << SCOPE_REGION | SCOPE_CODE_KEYS,
};

struct scope_column {
    const char *name;   /* in JSON and CSV */
    const char *prefix; /* in the table */
    bool is_text;
};

extern const struct scope_column scope_columns[SCOPE_KEYS];

/* The part of a measurement that a row covers. A zeroed scope is the whole. */
struct scope {
    uint32_t keys; /* a bit for each key that has a value */
    union {
        int64_t number;
        const char *text;
    } values[SCOPE_KEYS];
};

static inline bool scope_has(const struct scope *scope, enum scope_key key)
{
    return scope->keys >> key & 1;
}

/* The innermost of a set of keys, which is what tells rows apart; SCOPE_KEYS for the empty set. */
static inline enum scope_key scope_innermost(uint32_t keys)
{
    return keys ? (enum scope_key)(31 - __builtin_clz(keys)) : SCOPE_KEYS;
}

/* The innermost of tid, pid and comm in keys, which must hold at least one of them. */
static inline enum scope_key scope_finest_task(uint32_t keys)
{
    return scope_innermost((keys & SCOPE_TASK_KEYS) | 1U << SCOPE_COMM);
}

/* The word for a key in messages, such as "thread" for tid. */
const char *scope_noun(enum scope_key key);
void scope_set_number(struct scope *scope, enum scope_key key, int64_t number);
void scope_set_text(struct scope *scope, enum scope_key key, const char *text);
/* Copies into scope each key that other has. */
void scope_add(struct scope *scope, const struct scope *other);
int scope_compare(const struct scope *a, const struct scope *b);
/* Copies a scope and its strings. */
struct scope scope_copy(struct arena *arena, struct scope scope);
