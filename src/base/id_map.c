#include "base/id_map.h"

struct id_entry {
    uint64_t id;
    void *value; /* NULL in a free entry */
};

/* Returns the id's entry, or the free one where it belongs. The capacity is a power of two. */
static struct id_entry *entry_for(const struct id_map *map, uint64_t id)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t index = (size_t)(id * golden_ratio >> (64 - __builtin_ctzll(map->capacity)));
    while (map->entries[index].value && map->entries[index].id != id)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

void *id_map_find(const struct id_map *map, uint64_t id)
{
    return map->capacity ? entry_for(map, id)->value : NULL;
}

static bool grow(struct arena *arena, struct id_map *map)
{
    struct id_map larger = {.count = map->count,
                            .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = NEW(arena, struct id_entry, larger.capacity);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *entry_for(&larger, map->entries[i].id) = map->entries[i];
    *map = larger;
    return true;
}

bool id_map_set(struct arena *arena, struct id_map *map, uint64_t id, void *value)
{
    if (4 * map->count >= 3 * map->capacity && !grow(arena, map))
        return false;
    struct id_entry *entry = entry_for(map, id);
    map->count += !entry->value;
    *entry = (struct id_entry){id, value};
    return true;
}
