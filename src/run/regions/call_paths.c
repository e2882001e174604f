#include "run/regions/call_paths.h"

#include <string.h>

#include "base/id_map.h"

struct tree {
    struct arena *arena, *scratch;
    struct id_map nodes;       /* by parent and name */
    struct id_map main_places; /* by pass, process and name */
};

/* Where the main thread of a process entered a region. */
struct main_place {
    const struct region_record *record;
    bool is_ambiguous; /* it did so on several paths */
};

static uint64_t key_of(const char *name, uint64_t context)
{
    return hash_more(hash_of(&context, sizeof context), name, strlen(name));
}

static struct path_node *node_of(struct tree *tree, const struct path_node *parent,
                                 const char *name)
{
    uint64_t key = key_of(name, (uintptr_t)parent);
    struct path_node *node = NULL;
    for (; (node = id_map_find(&tree->nodes, key)); key++)
        if (node->parent == parent && strcmp(node->name, name) == 0)
            return node;
    node = NEW(tree->arena, struct path_node, 1);
    if (!node || !id_map_set(tree->scratch, &tree->nodes, key, node))
        return NULL;
    *node = (struct path_node){.parent = parent, .name = name};
    if (parent) {
        EACH (outer, parent->inside)
            APPEND(tree->arena, node->inside, *outer);
        APPEND(tree->arena, node->inside, parent->name);
    }
    return node;
}

static bool is_of_main_thread(const struct region_record *record)
{
    return record->shared->identity.tid == record->shared->identity.pid;
}

static uint64_t place_key(const struct region_record *record)
{
    return key_of(record_name(record),
                  (uint64_t)record->pass << 32 | record->shared->identity.process);
}

static void note_main_place(struct tree *tree, const struct region_record *record)
{
    struct main_place *place = id_map_find(&tree->main_places, place_key(record));
    if (place) {
        place->is_ambiguous = true;
        return;
    }
    place = NEW(tree->scratch, struct main_place, 1);
    if (place && id_map_set(tree->scratch, &tree->main_places, place_key(record), place))
        place->record = record;
}

/*
 * A worker of a parallel loop has not entered the regions around the loop. Its outermost regions go
 * where the main thread has the same ones, so that a loop is one node of the tree.
 */
static const struct path_node *parent_of(const struct tree *tree,
                                         const struct region_record *record)
{
    if (record->parent)
        return record->parent->path;
    const struct main_place *place =
        is_of_main_thread(record) ? NULL : id_map_find(&tree->main_places, place_key(record));
    return place && !place->is_ambiguous ? place->record->path->parent : NULL;
}

static bool assign_paths(struct tree *tree, const record_list *records, bool of_main_threads,
                         bool is_flat)
{
    EACH (entry, *records) {
        struct region_record *record = *entry;
        if (is_of_main_thread(record) != of_main_threads)
            continue;
        record->path = node_of(tree, is_flat ? NULL : parent_of(tree, record), record_name(record));
        if (!record->path)
            return false;
        if (of_main_threads)
            note_main_place(tree, record);
    }
    return true;
}

static uint64_t less_or_zero(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* An open call is not in the parent's counts, nor is a discarded one, while its children are. */
static void take_from_parent(const struct region_record *child, size_t counters)
{
    struct region_record *parent = child->parent;
    if (parent->shared->state % 2 || parent->shared->was_reset)
        parent->self = NULL;
    for (size_t i = 0; parent->self && i < counters; i++) {
        const struct shm_column *inner = &child->shared->columns[i];
        struct shm_column *self = &parent->self[i];
        self->value = less_or_zero(self->value, inner->value);
        self->enabled_ns = less_or_zero(self->enabled_ns, inner->enabled_ns);
        self->waited_ns = MIN(less_or_zero(self->waited_ns, inner->waited_ns), self->enabled_ns);
    }
}

static void assign_self_counts(struct arena *arena, const struct region_pass *pass)
{
    const size_t counters = pass->server.counter_count;
    EACH (entry, pass->records) {
        struct region_record *record = *entry;
        record->self = NEW(arena, struct shm_column, counters + 1);
        if (record->self)
            memcpy(record->self, record->shared->columns, counters * sizeof *record->self);
        if (record->parent)
            take_from_parent(record, counters);
    }
}

bool call_paths_assign(struct arena *arena, const region_pass_list *passes,
                       const record_list *records, bool is_flat)
{
    SCOPED_ARENA scratch = {0};
    struct tree tree = {.arena = arena, .scratch = &scratch};
    if (assign_paths(&tree, records, true, is_flat))
        assign_paths(&tree, records, false, is_flat);
    arena->failed |= scratch.failed;
    if (arena->failed)
        return false;
    uint32_t order = 0;
    EACH (record, *records)
        if (!(*record)->path->order)
            (*record)->path->order = ++order;
    /* If a child's record is lost, its counts would pass for its parent's own. */
    EACH (pass, *passes)
        if (!is_flat && pass->status.code == STATUS_COUNTED)
            assign_self_counts(arena, pass);
    return !arena->failed;
}
