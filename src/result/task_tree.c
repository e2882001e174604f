#include "result/task_tree.h"

#include <stdlib.h>
#include <string.h>

struct node {
    uint32_t serial;        /* first, so that a node compares as its serial does */
    const struct row *name; /* any of its rows */
    struct node *parent;
    value_t weight, with_descendants;
    size_t node; /* its own, if it is kept */
    size_t fold; /* the one that it is in or, if it is kept, that its other children are in */
    bool is_kept, has_fold;
};

/* Node 0 stands above the tasks that have no parent. The others are in order of serial. */
struct builder {
    struct arena *arena;
    struct task_tree *tree;
    ARRAY(struct node) drafts;
    ARRAY(struct node *) kept; /* from the largest */
};

static bool has_any_value(const row_list *rows)
{
    EACH (row, *rows)
        if (status_has_value(row->status.code))
            return true;
    return false;
}

/* An event with no value for any task gets none, as its total already says why. */
static void find_columns(struct builder *self, const row_list *rows)
{
    struct task_tree *tree = self->tree;
    bool has_leading = false;
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (!event.items->ancestry.serial || !has_any_value(&event))
            continue;
        value_t sum = 0;
        EACH (row, event)
            sum += status_has_value(row->status.code) ? row->value : 0;
        if (!has_leading && sum > 0 && row_adds_up(event.items)) {
            has_leading = true;
            tree->leading = tree->columns.count;
            tree->weight = sum;
        }
        APPEND(self->arena, tree->columns, event);
    }
}

static int by_serial(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Serials have gaps, as that of a command is the number of its first process. */
static bool make_nodes(struct builder *self)
{
    SCOPED_ARENA scratch = {0};
    ARRAY(uint32_t) all = {0};
    APPEND(&scratch, all, 0);
    EACH (column, self->tree->columns)
        EACH (row, *column)
            APPEND(&scratch, all, row->ancestry.serial);
    SORT(all, by_serial);
    EACH (serial, all)
        if (serial == all.items || *serial != serial[-1])
            APPEND(self->arena, self->drafts, (struct node){.serial = *serial});
    self->arena->failed |= scratch.failed;
    return self->drafts.items && !self->arena->failed;
}

/* Node 0 for a serial that no row has. */
static struct node *node_of(const struct builder *self, uint32_t serial)
{
    struct node *draft =
        bsearch(&serial, self->drafts.items, self->drafts.count, sizeof *draft, by_serial);
    return draft ? draft : self->drafts.items;
}

/* A parent is born before its children, so it has the lower serial. */
static void link_nodes(const struct builder *self)
{
    const struct task_tree *tree = self->tree;
    EACH (column, tree->columns)
        EACH (row, *column) {
            struct node *draft = node_of(self, row->ancestry.serial);
            draft->name = row;
            if (column == &tree->columns.items[tree->leading] && status_has_value(row->status.code))
                draft->weight = row->value;
        }
    for (size_t i = self->drafts.count - 1; i > 0; i--) {
        struct node *draft = &self->drafts.items[i];
        const uint32_t parent = draft->name->ancestry.parent;
        draft->parent = node_of(self, parent < draft->serial ? parent : 0);
        draft->with_descendants += draft->weight;
        draft->parent->with_descendants += draft->with_descendants;
    }
}

static int largest_first(const void *a, const void *b)
{
    const struct node *first = *(struct node *const *)a;
    const struct node *second = *(struct node *const *)b;
    if (first->with_descendants != second->with_descendants)
        return first->with_descendants < second->with_descendants ? 1 : -1;
    return ORDER(first, second);
}

/* What no task could be given is never folded away, and nor is a tail of one. */
static void keep_largest(struct builder *self, size_t most)
{
    EACH (draft, self->drafts)
        if (draft->name)
            APPEND(self->arena, self->kept, draft);
    SORT(self->kept, largest_first);
    most += self->kept.count == most + 1;
    self->drafts.items->is_kept = true;
    size_t count = 0;
    EACH (draft, self->kept) {
        (*draft)->is_kept =
            (*draft)->parent->is_kept && (count < most || row_is_rest((*draft)->name));
        if ((*draft)->is_kept)
            self->kept.items[count++] = *draft;
        else
            (*draft)->parent->has_fold = true;
    }
    self->kept.count = count;
}

static size_t add_branch(const struct builder *self, struct task_node node)
{
    node.cells = NEW(self->arena, struct row, self->tree->columns.count);
    APPEND(self->arena, self->tree->nodes, node);
    return self->tree->nodes.count - 1;
}

static void add_children(const struct builder *self, struct node *parent, size_t depth)
{
    size_t last = SIZE_MAX;
    EACH (each, self->kept) {
        struct node *draft = *each;
        if (draft->parent != parent)
            continue;
        last = draft->node =
            add_branch(self, (struct task_node){.name = draft->name,
                                                .depth = depth,
                                                .with_descendants = draft->with_descendants});
        add_children(self, draft, depth + 1);
    }
    if (parent->has_fold)
        last = parent->fold = add_branch(self, (struct task_node){.depth = depth});
    if (last < self->tree->nodes.count)
        self->tree->nodes.items[last].is_last = true;
}

/* A sum that lacks a part is a lower bound, and one that lacks all has no value. */
static void add_to_fold(struct row *sum, const struct row *row)
{
    if (!row_adds_up(row))
        return;
    struct count_status status = status_weaker(sum->status, row->status);
    if (!status_has_value(status.code) &&
        (status_has_value(row->status.code) || (sum->event && status_has_value(sum->status.code))))
        status.code = STATUS_PARTIAL;
    *sum =
        (struct row){.event = row->event,
                     .is_cpu_time = row->is_cpu_time,
                     .is_narrowed = row->is_narrowed,
                     .unit = row->unit,
                     .status = status,
                     .value = sum->value + (status_has_value(row->status.code) ? row->value : 0)};
}

static void fill_branches(const struct builder *self)
{
    const struct task_tree *tree = self->tree;
    EACH (draft, self->drafts) {
        if (!draft->name)
            continue;
        if (!draft->is_kept)
            draft->node = draft->fold = draft->parent->fold;
        struct task_node *node = &tree->nodes.items[draft->node];
        node->weight += draft->weight;
        node->folded += !draft->is_kept;
        node->with_descendants += draft->is_kept ? 0 : draft->weight;
    }
    EACH (column, tree->columns)
        EACH (row, *column) {
            const struct node *draft = node_of(self, row->ancestry.serial);
            struct row *cell = &tree->nodes.items[draft->node].cells[column - tree->columns.items];
            if (draft->is_kept)
                *cell = *row;
            else
                add_to_fold(cell, row);
        }
}

struct task_tree task_tree_build(struct arena *arena, const row_list *rows, size_t most)
{
    struct task_tree tree = {0};
    struct builder self = {.arena = arena, .tree = &tree};
    find_columns(&self, rows);
    if (!tree.columns.count || !make_nodes(&self))
        return (struct task_tree){0};
    link_nodes(&self);
    keep_largest(&self, most);
    add_children(&self, self.drafts.items, 0);
    if (arena->failed)
        return (struct task_tree){0};
    fill_branches(&self);
    return tree;
}
