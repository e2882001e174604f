#include "format/parts/parts.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "format/parts/counts.h"
#include "print/notes.h"
#include "print/number.h"
#include "result/task_tree.h"

enum { MOST_TASKS = 24, MOST_INDENTS = 8 };

/* Its first cell is the heading, and the others are the branches'. */
struct strip {
    const char **cells;
};

struct drawing {
    struct arena *arena;
    const struct task_tree *tree;
    string_list *notes;
    enum scope_key key;
    bool has_rails;
    ARRAY(struct strip) strips; /* the first has the names */
};

static const char *fold_text(const struct drawing *self, size_t count)
{
    const char *plural = self->key == SCOPE_PID ? "es" : "s";
    return arena_printf(self->arena, "(%s more %s%s)", number_grouped(self->arena, count, 0),
                        scope_noun(self->key), count == 1 ? "" : plural);
}

static const char *name_text(const struct drawing *self, const struct task_node *node)
{
    if (!node->name)
        return fold_text(self, node->folded);
    const struct scope *scope = &node->name->scope;
    const char *name = scope->values[SCOPE_COMM].text;
    if (!scope_has(scope, SCOPE_PID))
        return name;
    const int64_t pid = scope->values[SCOPE_PID].number;
    if (!scope_has(scope, SCOPE_TID) || scope->values[SCOPE_TID].number == pid)
        return arena_printf(self->arena, "%s %" PRId64, name, pid);
    return arena_printf(self->arena, "{%s} %" PRId64, name, scope->values[SCOPE_TID].number);
}

static const char **add_strip(struct drawing *self, const char *heading)
{
    const char **cells = NEW(self->arena, const char *, self->tree->nodes.count + 1);
    if (!cells || !APPEND(self->arena, self->strips, (struct strip){cells}))
        return NULL;
    cells[0] = heading;
    return cells + 1;
}

static void add_names(struct drawing *self)
{
    const char **cell = add_strip(self, scope_noun(self->key));
    char rails[2 * MOST_INDENTS + 1] = "";
    EACH (node, self->tree->nodes) {
        const size_t indents = self->has_rails ? MIN(node->depth, (size_t)MOST_INDENTS) : 0;
        const char *joint = node->depth > indents ? arena_printf(self->arena, "+%zu ", node->depth)
                            : node->is_last       ? "`-"
                                                  : "|-";
        if (cell)
            *cell++ = arena_printf(self->arena, "%.*s%s%s", indents ? 2 * (int)indents - 2 : 0,
                                   rails, indents ? joint : "", name_text(self, node));
        if (indents) {
            rails[2 * indents - 2] = node->is_last ? ' ' : '|';
            rails[2 * indents - 1] = ' ';
        }
    }
}

static void add_processes(struct drawing *self)
{
    const char **cell = add_strip(self, "processes");
    EACH (node, self->tree->nodes)
        if (cell)
            *cell++ = node->name && node->name->ancestry.processes
                          ? number_grouped(self->arena, node->name->ancestry.processes, 0)
                          : "";
}

static void add_shares(struct drawing *self, const char *heading, bool with_descendants)
{
    const struct task_tree *tree = self->tree;
    const char **cell = tree->weight > 0 ? add_strip(self, heading) : NULL;
    EACH (node, tree->nodes) {
        const value_t weight = with_descendants ? node->with_descendants : node->weight;
        const struct row *own = &node->cells[tree->leading];
        if (cell)
            *cell++ =
                weight == 0 && (!own->event || !status_has_value(own->status.code))
                    ? ""
                    : arena_printf(self->arena, "%s%%",
                                   number_grouped(self->arena, 100 * weight / tree->weight, 1));
    }
}

static const char *value_text(const struct drawing *self, const struct row *row)
{
    if (!row->event)
        return "";
    const enum status status = row->status.code;
    const value_t value = row_is_time(row) ? row->value / NS_PER_MS : row->value;
    const int decimals = row_is_time(row) ? 2 : value_is_whole(value) ? 0 : number_decimals(value);
    return arena_printf(self->arena, "%s%s%s", status == STATUS_SCALED ? "~" : "",
                        status_has_value(status) ? number_grouped(self->arena, value, decimals)
                                                 : status_name(status),
                        notes_mark(self->arena, self->notes, row->status.reason));
}

static void add_values(struct drawing *self, size_t column)
{
    const struct row *first = self->tree->columns.items[column].items;
    const char *unit = counts_unit(first);
    const char *box =
        scope_has(&first->scope, SCOPE_BOX) ? first->scope.values[SCOPE_BOX].text : "";
    const char **cell =
        add_strip(self, arena_printf(self->arena, "%s%s%s%s%s", unit, *unit ? " " : "",
                                     first->event, *box ? " " : "", box));
    EACH (node, self->tree->nodes)
        if (cell)
            *cell++ = value_text(self, &node->cells[column]);
}

static struct drawing draw(struct arena *arena, const struct task_tree *tree, bool has_rails,
                           string_list *notes)
{
    struct drawing self = {
        .arena = arena, .tree = tree, .notes = notes, .key = SCOPE_COMM, .has_rails = has_rails};
    EACH (node, tree->nodes)
        if (node->name && scope_has(&node->name->scope, SCOPE_PID))
            self.key = scope_has(&node->name->scope, SCOPE_TID) ? SCOPE_TID : SCOPE_PID;
    add_names(&self);
    if (self.key == SCOPE_COMM)
        add_processes(&self);
    else
        add_shares(&self, "tree", true);
    add_shares(&self, self.key == SCOPE_COMM ? "share" : "self", false);
    add_values(&self, tree->leading);
    for (size_t column = 0; column < tree->columns.count; column++)
        if (column != tree->leading)
            add_values(&self, column);
    return self;
}

/* On a terminal the headings stand out, and so does a figure that has a note. */
static struct columns columns_of(const struct writer *writer, const struct drawing *self)
{
    struct columns columns = columns_of_figures(writer, self->strips.count);
    for (size_t line = 0; !writer->arena->failed && line <= self->tree->nodes.count; line++)
        EACH (strip, self->strips) {
            const char *text = strip->cells[line];
            const bool has_note = strip != self->strips.items && strchr(text, '[');
            const enum color color = !line ? COLOR_STRONG : has_note ? COLOR_CAUTION : COLOR_PLAIN;
            columns_add(writer, &columns, self->has_rails ? color : COLOR_PLAIN, text);
        }
    return columns;
}

void tree_write(const struct writer *writer, const row_list *rows, string_list *notes)
{
    const struct task_tree tree = task_tree_build(writer->arena, rows, MOST_TASKS);
    if (!tree.columns.count)
        return;
    const struct drawing self = draw(writer->arena, &tree, true, notes);
    const struct columns columns = columns_of(writer, &self);
    writer_printf(writer, "\n");
    columns_write_folded(writer, &columns);
}

struct columns tree_columns(const struct writer *writer, const struct task_tree *tree,
                            string_list *notes)
{
    const struct drawing self = draw(writer->arena, tree, false, notes);
    return columns_of(writer, &self);
}
