/* A hash table from 64-bit numbers to pointers, in an arena. Zeroed, it is empty. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct id_map {
    struct id_entry *entries;
    size_t count, capacity;
};

/* Returns NULL if the id has no value. */
void *id_map_find(const struct id_map *map, uint64_t id);
/* Sets or replaces the id's value, which must not be NULL. False without memory. */
bool id_map_set(struct arena *arena, struct id_map *map, uint64_t id, void *value);
