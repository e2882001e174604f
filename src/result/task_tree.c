#include "result/task_tree.h"

#include <stdlib.h>

/* A task while the tree is built. It gets a task_node of its own only if it is kept. */
struct tree_task {
    uint32_t serial;        /* first, so that by_serial() can compare tasks too */
    const struct row *name; /* any of its rows */
    struct tree_task *parent;
    value_t weight, with_descendants;
    size_t node; /* the index of the task_node that holds its counts */
    size_t fold; /* the index of the fold for its children that are not kept */
    bool is_kept, has_fold;
};

/* tasks[0] is the root, above the tasks that have no parent. The others are in order of serial. */
struct tree_builder {
    struct arena *arena;
    struct task_tree *tree;
    ARRAY(struct tree_task) tasks;
    ARRAY(struct tree_task *) kept; /* largest first */
};

/* An event with no value for any task gets no column, as its total already says why. */
static void find_columns(struct tree_builder *self, const row_list *rows)
{
    struct task_tree *tree = self->tree;
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        bool has_value = false;
        value_t sum = 0;
        EACH (row, event) {
            has_value |= status_has_value(row->status.code);
            sum += status_has_value(row->status.code) ? row->value : 0;
        }
        if (!event.items->ancestry.serial || row_is_of_function(event.items) || !has_value)
            continue;
        if (tree->weight == 0 && sum > 0 && row_adds_up(event.items)) {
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

/* Lists each serial once. Serials have gaps, as a command has that of its first process. */
static bool list_tasks(struct tree_builder *self)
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
            APPEND(self->arena, self->tasks, (struct tree_task){.serial = *serial});
    self->arena->failed |= scratch.failed;
    return self->tasks.items && !self->arena->failed;
}

/* Gives the root for a serial that no row has. */
static struct tree_task *find_task(const struct tree_builder *self, uint32_t serial)
{
    struct tree_task *task =
        bsearch(&serial, self->tasks.items, self->tasks.count, sizeof *task, by_serial);
    return task ? task : self->tasks.items;
}

/* A parent has a lower serial than its children, so one backward pass adds up the descendants. */
static void link_tasks(const struct tree_builder *self)
{
    const struct task_tree *tree = self->tree;
    EACH (column, tree->columns)
        EACH (row, *column) {
            struct tree_task *task = find_task(self, row->ancestry.serial);
            task->name = row;
            if (column == &tree->columns.items[tree->leading] && status_has_value(row->status.code))
                task->weight = row->value;
        }
    for (size_t i = self->tasks.count - 1; i > 0; i--) {
        struct tree_task *task = &self->tasks.items[i];
        const uint32_t parent = task->name->ancestry.parent;
        task->parent = find_task(self, parent < task->serial ? parent : 0);
        task->with_descendants += task->weight;
        task->parent->with_descendants += task->with_descendants;
    }
}

static int largest_first(const void *a, const void *b)
{
    const struct tree_task *first = *(struct tree_task *const *)a;
    const struct tree_task *second = *(struct tree_task *const *)b;
    const int order = ORDER(second->with_descendants, first->with_descendants);
    return order ? order : ORDER(first, second);
}

/* The unattributed row is never folded, and a single task over the limit is kept too. */
static void keep_largest(struct tree_builder *self, size_t most)
{
    EACH (task, self->tasks)
        if (task->name)
            APPEND(self->arena, self->kept, task);
    SORT(self->kept, largest_first);
    most += self->kept.count == most + 1;
    self->tasks.items->is_kept = true;
    size_t count = 0;
    EACH (task, self->kept) {
        (*task)->is_kept =
            (*task)->parent->is_kept && (count < most || row_is_unattributed((*task)->name));
        if ((*task)->is_kept)
            self->kept.items[count++] = *task;
        else
            (*task)->parent->has_fold = true;
    }
    self->kept.count = count;
}

static size_t add_node(const struct tree_builder *self, struct task_node node)
{
    node.cells = NEW(self->arena, struct row, self->tree->columns.count);
    APPEND(self->arena, self->tree->nodes, node);
    return self->tree->nodes.count - 1;
}

static void add_children(const struct tree_builder *self, struct tree_task *parent, size_t depth)
{
    size_t last = SIZE_MAX;
    EACH (each, self->kept) {
        struct tree_task *task = *each;
        if (task->parent != parent)
            continue;
        last = task->node =
            add_node(self, (struct task_node){.name = task->name,
                                              .depth = depth,
                                              .with_descendants = task->with_descendants});
        add_children(self, task, depth + 1);
    }
    if (parent->has_fold)
        last = parent->fold = add_node(self, (struct task_node){.depth = depth});
    if (last < self->tree->nodes.count)
        self->tree->nodes.items[last].is_last = true;
}

/* A fold is partial if some of its tasks have no value, and has no value if none has. */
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

static void fill_nodes(const struct tree_builder *self)
{
    const struct task_tree *tree = self->tree;
    EACH (task, self->tasks) {
        if (!task->name)
            continue;
        if (!task->is_kept)
            task->node = task->fold = task->parent->fold;
        struct task_node *node = &tree->nodes.items[task->node];
        node->weight += task->weight;
        node->folded += !task->is_kept;
        node->with_descendants += task->is_kept ? 0 : task->weight;
    }
    EACH (column, tree->columns)
        EACH (row, *column) {
            const struct tree_task *task = find_task(self, row->ancestry.serial);
            struct row *cell = &tree->nodes.items[task->node].cells[column - tree->columns.items];
            if (task->is_kept)
                *cell = *row;
            else
                add_to_fold(cell, row);
        }
}

struct task_tree task_tree_build(struct arena *arena, const row_list *rows, size_t most)
{
    struct task_tree tree = {0};
    struct tree_builder self = {.arena = arena, .tree = &tree};
    find_columns(&self, rows);
    if (!tree.columns.count || !list_tasks(&self))
        return (struct task_tree){0};
    link_tasks(&self);
    keep_largest(&self, most);
    add_children(&self, self.tasks.items, 0);
    if (arena->failed)
        return (struct task_tree){0};
    fill_nodes(&self);
    return tree;
}
