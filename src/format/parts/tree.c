/* Tabulates a breakdown by task: a line for each task or command, and a column for each event. */
#include "format/parts/parts.h"

#include <inttypes.h>
#include <sys/param.h>

#include "format/parts/counts.h"
#include "print/number.h"

enum { MOST_INDENTS = 8 };

struct tree_table {
    const struct writer *writer;
    const struct task_tree *tree;
    string_list *notes;
    enum scope_key key; /* what a node is: SCOPE_COMM, SCOPE_PID or SCOPE_TID */
    bool is_plain;
    char rails[2 * MOST_INDENTS + 1]; /* "| " for each ancestor that has more siblings to come */
    struct columns columns;
};

static void add_cell(struct tree_table *self, enum color color, const char *text)
{
    columns_add(self->writer, &self->columns, self->is_plain ? COLOR_PLAIN : color, text);
}

static const char *name_text(const struct tree_table *self, const struct task_node *node)
{
    struct arena *arena = self->writer->arena;
    if (!node->name) {
        const char *plural = self->key == SCOPE_PID ? "es" : "s";
        return arena_printf(arena, "(%s more %s%s)", number_grouped(arena, node->folded, 0),
                            scope_noun(self->key), node->folded == 1 ? "" : plural);
    }
    const struct scope *scope = &node->name->scope;
    const char *name = scope->values[SCOPE_COMM].text;
    if (!scope_has(scope, SCOPE_PID))
        return name;
    const int64_t pid = scope->values[SCOPE_PID].number;
    if (!scope_has(scope, SCOPE_TID) || scope->values[SCOPE_TID].number == pid)
        return arena_printf(arena, "%s %" PRId64, name, pid);
    return arena_printf(arena, "{%s} %" PRId64, name, scope->values[SCOPE_TID].number);
}

/* A node that is too deep to indent any further shows its depth as a number. */
static void add_name(struct tree_table *self, const struct task_node *node)
{
    struct arena *arena = self->writer->arena;
    const char *name = name_text(self, node);
    if (node->depth && !self->is_plain) {
        const int width = 2 * (int)MIN(node->depth, (size_t)MOST_INDENTS) - 2;
        const char *joint = node->is_last ? "`-" : "|-";
        if (node->depth > MOST_INDENTS)
            joint = arena_printf(arena, "+%zu ", node->depth);
        name = arena_printf(arena, "%.*s%s%s", width, self->rails, joint, name);
        self->rails[width] = node->is_last ? ' ' : '|';
        self->rails[width + 1] = ' ';
    }
    add_cell(self, COLOR_PLAIN, name);
}

static void add_share(struct tree_table *self, const struct task_node *node, value_t weight)
{
    struct arena *arena = self->writer->arena;
    const struct row *own = &node->cells[self->tree->leading];
    const bool is_known = weight != 0 || (own->event && status_has_value(own->status.code));
    const char *percent = number_grouped(arena, 100 * weight / self->tree->weight, 1);
    add_cell(self, COLOR_PLAIN, is_known ? arena_printf(arena, "%s%%", percent) : "");
}

static void add_value(struct tree_table *self, const struct row *row)
{
    struct arena *arena = self->writer->arena;
    if (!row->event) {
        add_cell(self, COLOR_PLAIN, "");
        return;
    }
    const enum status status = row->status.code;
    const char *text;
    if (!status_has_value(status))
        text = status_name(status);
    else if (row_is_time(row))
        text = number_grouped(arena, row->value / NS_PER_MS, 2);
    else
        text = number_grouped(arena, row->value,
                              value_is_whole(row->value) ? 0 : number_decimals(row->value));
    add_cell(self, row->status.reason ? COLOR_CAUTION : COLOR_PLAIN,
             arena_printf(arena, "%s%s%s", status == STATUS_SCALED ? "~" : "", text,
                          notes_mark(arena, self->notes, row->status.reason)));
}

/* Returns which of the tree's events is shown at a position: the leading event comes first. */
static size_t event_at(const struct task_tree *tree, size_t position)
{
    return position == 0 ? tree->leading : position - (position <= tree->leading);
}

static void add_line(struct tree_table *self, const struct task_node *node)
{
    const struct task_tree *tree = self->tree;
    const uint32_t processes = node->name ? node->name->ancestry.processes : 0;
    add_name(self, node);
    if (self->key == SCOPE_COMM)
        add_cell(self, COLOR_PLAIN,
                 processes ? number_grouped(self->writer->arena, processes, 0) : "");
    else if (tree->weight > 0)
        add_share(self, node, node->with_descendants);
    if (tree->weight > 0)
        add_share(self, node, node->weight);
    for (size_t i = 0; i < tree->columns.count; i++)
        add_value(self, &node->cells[event_at(tree, i)]);
}

static void add_headings(struct tree_table *self)
{
    const struct task_tree *tree = self->tree;
    add_cell(self, COLOR_STRONG, scope_noun(self->key));
    if (self->key == SCOPE_COMM)
        add_cell(self, COLOR_STRONG, "processes");
    else if (tree->weight > 0)
        add_cell(self, COLOR_STRONG, "tree");
    if (tree->weight > 0)
        add_cell(self, COLOR_STRONG, self->key == SCOPE_COMM ? "share" : "self");
    for (size_t i = 0; i < tree->columns.count; i++) {
        const struct row *row = tree->columns.items[event_at(tree, i)].items;
        const char *unit = counts_unit(row);
        const char *box =
            scope_has(&row->scope, SCOPE_BOX) ? row->scope.values[SCOPE_BOX].text : "";
        add_cell(self, COLOR_STRONG,
                 arena_printf(self->writer->arena, "%s%s%s%s%s", unit, *unit ? " " : "", row->event,
                              *box ? " " : "", box));
    }
}

struct columns tree_columns(const struct writer *writer, const struct task_tree *tree,
                            bool is_plain, string_list *notes)
{
    struct tree_table self = {
        .writer = writer, .tree = tree, .notes = notes, .key = SCOPE_COMM, .is_plain = is_plain};
    EACH (node, tree->nodes)
        if (node->name && scope_has(&node->name->scope, SCOPE_PID))
            self.key = scope_finest_task(node->name->scope.keys);
    add_headings(&self);
    self.columns.alignment = columns_of_figures(writer, self.columns.cells.count).alignment;
    EACH (node, tree->nodes)
        add_line(&self, node);
    return self.columns;
}
