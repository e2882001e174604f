#include "counter/descendants.h"

#include <string.h>
#include <unistd.h>

#include "machine/tasks.h"

static bool is_known(const struct descendants *self, pid_t pid)
{
    return pid == getpid() || id_map_find(&self->by_pid, (uint64_t)pid);
}

static void add(struct descendants *self, pid_t pid, const struct descendant *parent)
{
    struct descendant *process =
        is_known(self, pid) ? NULL : NEW(self->arena, struct descendant, 1);
    if (!process)
        return;
    *process = (struct descendant){pid, .parent = parent};
    if (id_map_set(self->arena, &self->by_pid, (uint64_t)pid, process))
        APPEND(self->arena, self->queue, process);
}

/*
 * The kernel's list skips a child when an earlier one is reaped during the read. So a list is
 * complete only if the next one begins with all of it. New children come last.
 */
static id_list children_of(struct arena *arena, pid_t pid, bool *is_complete)
{
    enum { MOST_READS = 16 };
    id_list children = process_children(arena, pid, SIZE_MAX);
    *is_complete = !children.count;
    for (int reads = 1; !*is_complete && reads < MOST_READS; reads++) {
        const id_list earlier = children;
        children = process_children(arena, pid, SIZE_MAX);
        *is_complete = !earlier.count ||
                       (children.count >= earlier.count &&
                        memcmp(earlier.items, children.items, earlier.count * sizeof(pid_t)) == 0);
    }
    return children;
}

void descendants_add_children(struct descendants *tree, pid_t pid)
{
    SCOPED_ARENA scratch = {0};
    struct descendant *parent = id_map_find(&tree->by_pid, (uint64_t)pid);
    const id_list children = process_children(&scratch, pid, SIZE_MAX);
    EACH (child, children)
        add(tree, *child, parent);
    if (parent && !parent->has_children && FIND(child, children, *child != getpid())) {
        parent->has_children = true;
        parent->forks = fork_log_open(tree->arena, pid);
    }
    if (scratch.failed)
        arena_fail(tree->arena);
}

bool descendants_lack_child_of(const struct descendants *tree, pid_t pid)
{
    SCOPED_ARENA scratch = {0};
    bool is_complete = false;
    const id_list children = children_of(&scratch, pid, &is_complete);
    return !is_complete || scratch.failed || FIND(child, children, !is_known(tree, *child));
}

bool descendant_may_have_adopted(const struct descendants *tree, const struct descendant *process)
{
    if (!process->has_children)
        return false;
    SCOPED_ARENA scratch = {0};
    bool is_complete = false;
    const id_list children = children_of(&scratch, process->pid, &is_complete);
    id_list newcomers = {0};
    EACH (child, children)
        if (!is_known(tree, *child))
            APPEND(&scratch, newcomers, *child);
    return !is_complete || scratch.failed || !fork_log_has_all(&process->forks, &newcomers);
}

static bool has_named_ancestor(const thread_list *named, pid_t pid)
{
    for (pid = process_stat(pid).parent; pid && pid != getpid(); pid = process_stat(pid).parent)
        if (FIND(other, *named, other->pid == pid))
            return true;
    return false;
}

/* The whole tree is listed first, so that a process is known even if its parent exits meanwhile. */
static void add_tree(struct descendants *self, pid_t root)
{
    size_t next = self->queue.count;
    for (add(self, root, NULL); next < self->queue.count; next++)
        descendants_add_children(self, self->queue.items[next]->pid);
}

bool descendants_find(struct descendants *tree, struct arena *arena, const thread_list *named,
                      struct error *error)
{
    *tree = (struct descendants){.arena = arena};
    if (!procfs_lists_children())
        return fail(error, ERROR_SYSTEM,
                    "--children needs /proc/PID/task/TID/children, which this kernel lacks "
                    "(CONFIG_PROC_CHILDREN)") ||
               with_hint(error, "list the processes after -p");
    EACH (process, *named)
        if (!has_named_ancestor(named, process->pid))
            add_tree(tree, process->pid);
    EACH (process, *named) {
        add_tree(tree, process->pid);
        struct descendant *found = id_map_find(&tree->by_pid, (uint64_t)process->pid);
        if (found)
            found->parent = NULL;
    }
    return arena_ok(arena, error);
}

void descendants_close(struct descendants *tree)
{
    EACH (process, tree->queue)
        fork_log_close(&(*process)->forks);
}

pid_t descendant_counted_ancestor(const struct descendant *process)
{
    while (process->parent && !process->is_counted)
        process = process->parent;
    return process->pid;
}
