#include "result/path_index.h"

#include <string.h>

#include "base/text.h"

/* One path of one row. */
struct mention {
    const struct row *row;
    const struct call_path *path;
};

/* Gives the enclosing regions from the outermost, and then the row's own. */
static const char *name_at(struct mention mention, size_t depth)
{
    const string_list *inside = &mention.path->inside;
    return depth < inside->count ? inside->items[depth] : row_region(mention.row);
}

static uint64_t hash_of_child(const struct path_entry *parent, const char *name)
{
    const size_t size = strlen(name) + 1;
    return parent ? hash_more(parent->hash, name, size) : hash_of(name, size);
}

static struct path_entry *find_child(const struct path_index *index,
                                     const struct path_entry *parent, const char *name)
{
    struct path_entry *entry = id_map_find(&index->entries, hash_of_child(parent, name));
    while (entry && (entry->parent != parent || strcmp(entry->name, name) != 0))
        entry = entry->collision;
    return entry;
}

static struct path_entry *add_child(struct arena *arena, struct path_index *index,
                                    const struct path_entry *parent, const char *name)
{
    const uint64_t hash = hash_of_child(parent, name);
    struct path_entry *entry = NEW(arena, struct path_entry, 1);
    if (!entry)
        return NULL;
    *entry = (struct path_entry){.name = name,
                                 .parent = parent,
                                 .hash = hash,
                                 .collision = id_map_find(&index->entries, hash)};
    return id_map_set(arena, &index->entries, hash, entry) ? entry : NULL;
}

static struct path_entry *find_or_add(struct arena *arena, struct path_index *index,
                                      struct mention mention)
{
    struct path_entry *entry = NULL;
    for (size_t depth = 0; depth <= mention.path->inside.count; depth++) {
        const char *name = name_at(mention, depth);
        struct path_entry *child = find_child(index, entry, name);
        entry = child ? child : add_child(arena, index, entry, name);
        if (!entry)
            break;
    }
    return entry;
}

static int latest_first(const void *first, const void *second)
{
    const struct mention *a = first;
    const struct mention *b = second;
    int order = ORDER(b->path->order, a->path->order);
    order = order ? order : ORDER(b->row, a->row);
    return order ? order : ORDER(b->path, a->path);
}

void path_index_add(struct arena *arena, struct path_index *index, const row_list *rows)
{
    SCOPED_ARENA scratch = {0};
    ARRAY(struct mention) mentions = {0};
    EACH (row, *rows)
        if (row_is_of_region(row))
            EACH (path, row->calls->paths)
                APPEND(&scratch, mentions, (struct mention){row, path});
    arena->failed |= scratch.failed;
    SORT(mentions, latest_first);
    struct path_entry **link = &index->last;
    EACH (mention, mentions) {
        struct path_entry *entry = find_or_add(arena, index, *mention);
        if (!entry)
            return;
        if (!entry->is_listed) {
            entry->is_listed = true;
            entry->earlier = *link;
            *link = entry;
            index->count++;
        }
        link = &entry->earlier;
    }
}

void path_index_number(const struct path_index *index)
{
    uint32_t order = index->count;
    for (struct path_entry *entry = index->last; entry; entry = entry->earlier)
        entry->order = order--;
}

const struct path_entry *path_index_find(const struct path_index *index, const struct row *row,
                                         const struct call_path *path)
{
    const struct path_entry *entry = NULL;
    for (size_t depth = 0; depth <= path->inside.count; depth++) {
        entry = find_child(index, entry, name_at((struct mention){row, path}, depth));
        if (!entry)
            return NULL;
    }
    return entry && entry->order ? entry : NULL;
}
