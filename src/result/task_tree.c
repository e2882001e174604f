#include "result/task_tree.h"

#include <stdlib.h>
#include <string.h>

struct node {
    uint32_t serial;        /* first, so that a node compares as its serial does */
    const struct row *name; /* any of its rows */
    struct node *parent;
    amount weight, with_heirs;
    size_t branch; /* its own, if it is kept */
    size_t fold;   /* the one that it is in or, if it is kept, that its other children are in */
    bool is_kept, has_fold;
};

/* Node 0 stands above the tasks that have no parent. The others are in order of serial. */
struct builder {
    struct arena *arena;
    struct family *family;
    ARRAY(struct node) nodes;
    ARRAY(struct node *) kept; /* from the largest */
};

static bool has_any_value(const row_list *rows)
{
    EACH (row, *rows)
        if (status_has_value(row->verdict.status))
            return true;
    return false;
}

/* An event with no value for any task gets none, as its total already says why. */
static void find_columns(struct builder *self, const row_list *rows)
{
    struct family *family = self->family;
    bool has_leading = false;
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (!event.items->lineage.serial || !has_any_value(&event))
            continue;
        amount sum = 0;
        EACH (row, event)
            sum += status_has_value(row->verdict.status) ? row->value : 0;
        if (!has_leading && sum > 0 && row_adds_up(event.items)) {
            has_leading = true;
            family->leading = family->columns.count;
            family->weight = sum;
        }
        APPEND(self->arena, family->columns, event);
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
    EACH (column, self->family->columns)
        EACH (row, *column)
            APPEND(&scratch, all, row->lineage.serial);
    SORT(all, by_serial);
    EACH (serial, all)
        if (serial == all.items || *serial != serial[-1])
            APPEND(self->arena, self->nodes, (struct node){.serial = *serial});
    self->arena->failed |= scratch.failed;
    return self->nodes.items && !self->arena->failed;
}

/* Node 0 for a serial that no row has. */
static struct node *node_of(const struct builder *self, uint32_t serial)
{
    struct node *node =
        bsearch(&serial, self->nodes.items, self->nodes.count, sizeof *node, by_serial);
    return node ? node : self->nodes.items;
}

/* A parent is born before its children, so it has the lower serial. */
static void link_nodes(const struct builder *self)
{
    const struct family *family = self->family;
    EACH (column, family->columns)
        EACH (row, *column) {
            struct node *node = node_of(self, row->lineage.serial);
            node->name = row;
            if (column == &family->columns.items[family->leading] &&
                status_has_value(row->verdict.status))
                node->weight = row->value;
        }
    for (size_t i = self->nodes.count - 1; i > 0; i--) {
        struct node *node = &self->nodes.items[i];
        const uint32_t parent = node->name->lineage.parent;
        node->parent = node_of(self, parent < node->serial ? parent : 0);
        node->with_heirs += node->weight;
        node->parent->with_heirs += node->with_heirs;
    }
}

static int largest_first(const void *a, const void *b)
{
    const struct node *first = *(struct node *const *)a;
    const struct node *second = *(struct node *const *)b;
    if (first->with_heirs != second->with_heirs)
        return first->with_heirs < second->with_heirs ? 1 : -1;
    return ORDER(first, second);
}

/* What no task could be given is never folded away, and nor is a tail of one. */
static void keep_largest(struct builder *self, size_t most)
{
    EACH (node, self->nodes)
        if (node->name)
            APPEND(self->arena, self->kept, node);
    SORT(self->kept, largest_first);
    most += self->kept.count == most + 1;
    self->nodes.items->is_kept = true;
    size_t count = 0;
    EACH (node, self->kept) {
        (*node)->is_kept = (*node)->parent->is_kept && (count < most || row_is_rest((*node)->name));
        if ((*node)->is_kept)
            self->kept.items[count++] = *node;
        else
            (*node)->parent->has_fold = true;
    }
    self->kept.count = count;
}

static size_t add_branch(const struct builder *self, struct branch branch)
{
    branch.cells = NEW(self->arena, struct row, self->family->columns.count);
    APPEND(self->arena, self->family->branches, branch);
    return self->family->branches.count - 1;
}

static void add_children(const struct builder *self, struct node *parent, size_t depth)
{
    size_t last = SIZE_MAX;
    EACH (each, self->kept) {
        struct node *node = *each;
        if (node->parent != parent)
            continue;
        last = node->branch = add_branch(
            self,
            (struct branch){.name = node->name, .depth = depth, .with_heirs = node->with_heirs});
        add_children(self, node, depth + 1);
    }
    if (parent->has_fold)
        last = parent->fold = add_branch(self, (struct branch){.depth = depth});
    if (last < self->family->branches.count)
        self->family->branches.items[last].is_last = true;
}

/* A sum that lacks a part is a lower bound, and one that lacks all has no value. */
static void add_to_fold(struct row *sum, const struct row *row)
{
    if (!row_adds_up(row))
        return;
    struct verdict verdict = verdict_weaker(sum->verdict, row->verdict);
    if (!status_has_value(verdict.status) &&
        (status_has_value(row->verdict.status) ||
         (sum->event && status_has_value(sum->verdict.status))))
        verdict.status = STATUS_PARTIAL;
    *sum = (struct row){.event = row->event,
                        .is_cpu_time = row->is_cpu_time,
                        .is_narrowed = row->is_narrowed,
                        .unit = row->unit,
                        .verdict = verdict,
                        .value =
                            sum->value + (status_has_value(row->verdict.status) ? row->value : 0)};
}

static void fill_branches(const struct builder *self)
{
    const struct family *family = self->family;
    EACH (node, self->nodes) {
        if (!node->name)
            continue;
        if (!node->is_kept)
            node->branch = node->fold = node->parent->fold;
        struct branch *branch = &family->branches.items[node->branch];
        branch->weight += node->weight;
        branch->folded += !node->is_kept;
        branch->with_heirs += node->is_kept ? 0 : node->weight;
    }
    EACH (column, family->columns)
        EACH (row, *column) {
            const struct node *node = node_of(self, row->lineage.serial);
            struct row *cell =
                &family->branches.items[node->branch].cells[column - family->columns.items];
            if (node->is_kept)
                *cell = *row;
            else
                add_to_fold(cell, row);
        }
}

struct family family_of(struct arena *arena, const row_list *rows, size_t most)
{
    struct family family = {0};
    struct builder self = {.arena = arena, .family = &family};
    find_columns(&self, rows);
    if (!family.columns.count || !make_nodes(&self))
        return (struct family){0};
    link_nodes(&self);
    keep_largest(&self, most);
    add_children(&self, self.nodes.items, 0);
    if (arena->failed)
        return (struct family){0};
    fill_branches(&self);
    return family;
}
