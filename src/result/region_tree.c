#include "result/region_tree.h"

#include <string.h>
#include <sys/param.h>

#include "result/path_index.h"

typedef ARRAY(const struct row *) row_pointers;

/* A node while the tree is built. */
struct branch {
    struct region_node node;
    const struct path_entry *entry;
    struct branch *first_child, *next_sibling;
};

static int compare_threads(const struct row *a, const struct row *b)
{
    struct scope scopes[] = {a->scope, b->scope};
    scopes[0].keys &= 1U << SCOPE_PID | 1U << SCOPE_TID;
    scopes[1].keys &= 1U << SCOPE_PID | 1U << SCOPE_TID;
    return scope_compare(&scopes[0], &scopes[1]);
}

static int compare_owners(const struct row *a, const struct row *b)
{
    const int order = strverscmp(row_region(a), row_region(b));
    return order ? order : compare_threads(a, b);
}

static int by_position(const void *a, const void *b)
{
    return ORDER(*(const struct row *const *)a, *(const struct row *const *)b);
}

static int by_owner(const void *a, const void *b)
{
    const int order = compare_owners(*(const struct row *const *)a, *(const struct row *const *)b);
    return order ? order : by_position(a, b);
}

/* Lists the regions' rows, so that those of each region come just before those of its threads. */
static row_pointers sorted_rows(struct arena *arena, const struct report *report)
{
    row_pointers rows = {0};
    EACH (row, *report_whole_counts(report))
        if (row_is_of_region(row))
            APPEND(arena, rows, row);
    EACH (row, report->counts)
        if (report->totals.count && row_is_of_region(row) && scope_has(&row->scope, SCOPE_TID))
            APPEND(arena, rows, row);
    SORT(rows, by_owner);
    return rows;
}

/* Gives the rows from *next on that are of one region and thread, and moves *next past them. */
static row_pointers next_owner(const row_pointers *rows, size_t *next)
{
    row_pointers own = {.items = rows->items + *next};
    for (; *next < rows->count && !compare_owners(*own.items, rows->items[*next]); ++*next)
        own.count++;
    return own;
}

static bool are_of_one_event(const struct row *a, const struct row *b)
{
    struct scope scopes[] = {a->scope, b->scope};
    scopes[0].keys &= ~(uint32_t)SCOPE_PART_KEYS;
    scopes[1].keys &= ~(uint32_t)SCOPE_PART_KEYS;
    return a->is_metric == b->is_metric && strcmp(a->event, b->event) == 0 &&
           scope_compare(&scopes[0], &scopes[1]) == 0;
}

/* Puts a row in its event's place, or in the next one if that event was typed twice. */
static bool place_row(const struct region_tree *tree, const struct row **places,
                      const struct row *row)
{
    for (size_t i = 0; i < tree->events.count; i++) {
        if (!places[i] && are_of_one_event(tree->events.items[i], row)) {
            places[i] = row;
            return true;
        }
    }
    return false;
}

static void find_events(struct arena *arena, struct region_tree *tree, const row_pointers *rows)
{
    SCOPED_ARENA scratch = {0};
    const struct row **places = NEW(&scratch, const struct row *, rows->count);
    for (size_t next = 0; places && next < rows->count;) {
        const row_pointers own = next_owner(rows, &next);
        for (size_t i = 0; i < tree->events.count; i++)
            places[i] = NULL;
        EACH (row, own)
            if (!scope_has(&(*row)->scope, SCOPE_TID) && !place_row(tree, places, *row) &&
                APPEND(arena, tree->events, *row))
                places[tree->events.count - 1] = *row;
    }
    SORT(tree->events, by_position);
    arena->failed |= scratch.failed;
}

static void find_regions(struct arena *arena, struct region_tree *tree, const row_pointers *rows)
{
    struct region *region = NULL;
    for (size_t next = 0; next < rows->count;) {
        const row_pointers own = next_owner(rows, &next);
        const struct row **places = NEW(arena, const struct row *, tree->events.count + 1);
        if (!places)
            return;
        const struct row *busiest = *own.items;
        EACH (row, own) {
            (void)place_row(tree, places, *row);
            busiest = (*row)->calls->finished > busiest->calls->finished ? *row : busiest;
        }
        if (!scope_has(&busiest->scope, SCOPE_TID))
            region = APPEND(
                arena, tree->regions,
                (struct region){row_region(busiest), busiest->calls, places, .order = UINT32_MAX});
        else if (region && strcmp(region->name, row_region(busiest)) == 0)
            APPEND(arena, region->threads, (struct region_thread){busiest, places});
    }
}

static int by_entry(const void *first, const void *second)
{
    const struct region *a = first;
    const struct region *b = second;
    return a->order != b->order ? ORDER(a->order, b->order) : strverscmp(a->name, b->name);
}

static void sort_regions(const struct region_tree *tree)
{
    EACH (region, tree->regions)
        for (size_t i = 0; i < tree->events.count; i++)
            if (region->rows[i])
                EACH (path, region->rows[i]->calls->paths)
                    region->order = MIN(region->order, path->order);
    SORT(tree->regions, by_entry);
}

/* Fills the branches of one event's paths in a region. They are indexed by their order. */
static void fill_branches(struct arena *arena, const struct region_tree *tree,
                          const struct path_index *index, const struct region *region, size_t event,
                          struct branch *branches)
{
    const struct row *row = region->rows[event];
    EACH (path, row->calls->paths) {
        const struct path_entry *entry = path_index_find(index, row, path);
        if (!entry)
            return;
        struct region_node *node = &branches[entry->order].node;
        if (!node->paths)
            node->paths = NEW(arena, const struct call_path *, tree->events.count);
        if (!node->paths)
            return;
        branches[entry->order].entry = entry;
        node->region = region;
        node->paths[event] = path;
        node->path = node->path && node->path->calls >= path->calls ? node->path : path;
    }
}

/* branches[0] is the root. Going from the last, each becomes the first child of its parent. */
static void link_branches(struct branch *branches, size_t count)
{
    for (struct branch *branch = branches + count; branch > branches; branch--) {
        if (!branch->entry)
            continue;
        const struct path_entry *above = branch->entry->parent;
        while (above && !branches[above->order].entry)
            above = above->parent;
        struct branch *parent = &branches[above ? above->order : 0];
        branch->node.lacks_parent = above != branch->entry->parent;
        branch->node.is_last = !parent->first_child;
        branch->next_sibling = parent->first_child;
        parent->first_child = branch;
    }
}

static void add_children(struct arena *arena, struct region_tree *tree, const struct branch *parent,
                         size_t depth)
{
    for (struct branch *child = parent->first_child; child; child = child->next_sibling) {
        child->node.depth = depth;
        APPEND(arena, tree->nodes, child->node);
        add_children(arena, tree, child, depth + 1);
    }
}

static void find_nodes(struct arena *arena, struct region_tree *tree, const row_list *rows)
{
    SCOPED_ARENA scratch = {0};
    struct path_index index = {0};
    path_index_add(&scratch, &index, rows);
    path_index_number(&index);
    struct branch *branches = NEW(&scratch, struct branch, (size_t)index.count + 1);
    arena->failed |= scratch.failed;
    if (!branches)
        return;
    EACH (region, tree->regions)
        for (size_t i = 0; i < tree->events.count; i++)
            if (region->rows[i])
                fill_branches(arena, tree, &index, region, i, branches);
    link_branches(branches, index.count);
    add_children(arena, tree, branches, 0);
}

struct region_tree region_tree_build(struct arena *arena, const struct report *report)
{
    struct region_tree tree = {0};
    const row_pointers rows = sorted_rows(arena, report);
    if (!rows.count)
        return tree;
    find_events(arena, &tree, &rows);
    find_regions(arena, &tree, &rows);
    sort_regions(&tree);
    find_nodes(arena, &tree, report_whole_counts(report));
    return arena->failed ? (struct region_tree){0} : tree;
}
