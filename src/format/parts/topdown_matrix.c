/* Top-down trees with a line for each, as many scopes or intervals need. */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/topdown.h"
#include "print/number.h"

enum { MOST_TASKS = 24 };

/* Lists the names of the trees' nodes, a level at a time. */
static string_list matrix_headings(struct arena *arena, const topdown_tree_list *trees)
{
    string_list names = {0};
    for (size_t depth = 0; depth < MOST_TREE_LEVELS; depth++)
        EACH (tree, *trees)
            EACH (node, tree->nodes)
                if (node->depth == depth)
                    list_add_once(arena, &names, node->row->event);
    return names;
}

static void add_figures(const struct writer *writer, struct columns *columns,
                        const struct topdown_tree *tree, const string_list *names)
{
    struct arena *arena = writer->arena;
    columns_add(writer, columns, COLOR_PLAIN, topdown_cycles_text(arena, tree));
    EACH (name, *names) {
        const struct topdown_node *node = topdown_node_named(tree, *name);
        if (!node || !status_has_value(node->row->status.code))
            columns_add(writer, columns, COLOR_FAINT, "-");
        else
            columns_add(writer, columns, topdown_color(node->row),
                        topdown_marked_share(arena, node->row));
    }
}

/* Starts a table with a column for each name. An interval has one more, for its footnote marks. */
static struct columns new_matrix(const struct writer *writer, const char *first, const char *cycles,
                                 const string_list *names, bool has_marks)
{
    struct columns columns = columns_of_figures(writer, names->count + 2 + has_marks);
    columns_add(writer, &columns, COLOR_FAINT, first);
    columns_add(writer, &columns, COLOR_FAINT, cycles);
    EACH (name, *names)
        columns_add(writer, &columns, COLOR_FAINT, *name);
    if (has_marks)
        columns_add(writer, &columns, COLOR_FAINT, "");
    return columns;
}

static const char *cycles_heading(const topdown_tree_list *trees)
{
    return FIND(tree, *trees, tree->cycles) ? " cycles" : "";
}

static size_t head_length(const char *name)
{
    const char *underscore = strchr(name, '_');
    return underscore ? (size_t)(underscore - name) + 1 : 0;
}

/* A terminal has no room for whole names, so each is broken after its first underscore. */
static struct columns new_narrow_matrix(const struct writer *writer, const char *cycles,
                                        const string_list *names)
{
    string_list heads = {0};
    EACH (name, *names)
        APPEND(writer->arena, heads, arena_slice(writer->arena, *name, head_length(*name)));
    struct columns columns = new_matrix(writer, "", "", &heads, false);
    columns_add(writer, &columns, COLOR_FAINT, "");
    columns_add(writer, &columns, COLOR_FAINT, cycles);
    EACH (name, *names)
        columns_add(writer, &columns, COLOR_FAINT, *name + head_length(*name));
    return columns;
}

static struct columns matrix_columns(const struct writer *writer, const topdown_tree_list *trees,
                                     enum tree_look look, string_list *notes)
{
    struct arena *arena = writer->arena;
    const string_list names = matrix_headings(arena, trees);
    struct columns columns = look == LOOK_TEXT
                                 ? new_narrow_matrix(writer, cycles_heading(trees), &names)
                                 : new_matrix(writer, "", cycles_heading(trees), &names, false);
    EACH (tree, *trees) {
        const char *marks = topdown_reason_marks(arena, tree, notes);
        columns_add(writer, &columns, COLOR_PLAIN,
                    arena_printf(arena, "%s%s", topdown_scope_text(arena, tree), marks));
        add_figures(writer, &columns, tree, &names);
    }
    return columns;
}

/* The marks come last, where they can't push the figures from under an earlier heading. */
static struct columns interval_columns(const struct writer *writer, const topdown_tree_list *trees,
                                       const char *time, string_list *notes)
{
    struct arena *arena = writer->arena;
    const string_list names = matrix_headings(arena, trees);
    struct columns columns = new_matrix(writer, "   time", cycles_heading(trees), &names, true);
    EACH (tree, *trees) {
        const char *part = topdown_part_name(arena, tree);
        columns_add(writer, &columns, COLOR_PLAIN,
                    arena_printf(arena, "%7s%s%s", time, *part ? "  " : "", part));
        add_figures(writer, &columns, tree, &names);
        columns_add(writer, &columns, COLOR_CAUTION,
                    skip_space(topdown_reason_marks(arena, tree, notes)));
    }
    return columns;
}

typedef ARRAY(topdown_tree_list) topdown_tree_lists;

/* Each kind of core has nodes of its own, and so a matrix of its own. */
static topdown_tree_lists by_core_type(struct arena *arena, const topdown_tree_list *trees)
{
    topdown_tree_lists lists = {0};
    EACH (tree, *trees) {
        topdown_tree_list *list =
            FIND(known, lists,
                 known->count && !strcmp(topdown_core_type(known->items), topdown_core_type(tree)));
        if (!list)
            list = APPEND(arena, lists, (topdown_tree_list){0});
        if (list)
            APPEND(arena, *list, *tree);
    }
    return lists;
}

static int busiest_first(const void *a, const void *b)
{
    const struct topdown_tree *first = a;
    const struct topdown_tree *second = b;
    const int order = ORDER(topdown_cycles(second), topdown_cycles(first));
    return order ? order : ORDER(first->nodes.items->row, second->nodes.items->row);
}

static const char *with_legend(struct arena *arena, const char *title,
                               const struct topdown_tree *tree)
{
    const char *unit = tree->nodes.items->row->unit;
    return arena_printf(arena, "%s%s%s; " TOPDOWN_LEGEND, title, *unit ? ", in " : "", unit);
}

static struct topdown_table matrix_table(const struct writer *writer, topdown_tree_list trees,
                                         enum tree_look look, string_list *notes)
{
    struct arena *arena = writer->arena;
    uint32_t keys = 0;
    EACH (tree, trees)
        keys |= tree->scope.keys & ~(1U << SCOPE_BOX);
    const char *title = arena_printf(arena, "Top-down by %s", scope_noun(scope_innermost(keys)));
    const char *core_type = topdown_core_type(trees.items);
    if (*core_type)
        title = arena_printf(arena, "%s on %s", title, core_type);
    if (!FIND(tree, trees, topdown_has_value(tree))) {
        const char *marks = topdown_reason_marks(arena, trees.items, notes);
        return (struct topdown_table){.title = arena_printf(arena, "%s: no values%s", title, marks),
                                      .columns.alignment = "l"};
    }
    if (keys & (SCOPE_TASK_KEYS | SCOPE_CODE_KEYS)) {
        SORT(trees, busiest_first);
        if (trees.count > MOST_TASKS)
            title =
                arena_printf(arena, "%s, the busiest %d of %zu", title, MOST_TASKS, trees.count);
        trees.count = MIN(trees.count, MOST_TASKS);
    }
    return (struct topdown_table){.title = with_legend(arena, title, trees.items),
                                  .columns = matrix_columns(writer, &trees, look, notes),
                                  .is_matrix = true,
                                  .trees = trees};
}

void topdown_add_matrices(const struct writer *writer, topdown_table_list *tables,
                          const topdown_tree_list *trees, enum tree_look look, string_list *notes)
{
    const topdown_tree_lists lists = by_core_type(writer->arena, trees);
    EACH (list, lists)
        if (list->count)
            APPEND(writer->arena, *tables, matrix_table(writer, *list, look, notes));
}

static bool is_deep(const struct topdown_tree *tree)
{
    return FIND(node, tree->nodes, node->depth) != NULL;
}

/* Level 1 fits on a line for each tree. Deeper levels do not, so each tree is drawn. */
void topdown_write_interval(const struct writer *writer, const struct interval *interval,
                            bool repeats_heading, string_list *notes)
{
    struct arena *arena = writer->arena;
    const topdown_tree_list trees = topdown_trees(arena, &interval->counts);
    const char *time = number_seconds(arena, interval->time_ns, 3);
    if (FIND(tree, trees, is_deep(tree))) {
        EACH (tree, trees) {
            const struct topdown_table table = topdown_tree_table(writer, tree, LOOK_TEXT, notes);
            writer_printf(writer, "  %7s  ", time);
            writer_wrap(writer, (int)strlen("  999.999  "), LINE_WIDTH, table.title);
            columns_write_body(writer, &table.columns);
            writer_printf(writer, "\n");
        }
        return;
    }
    if (trees.count && !writer->stream->intervals) {
        writer_printf(writer, " ");
        writer_wrap(writer, 1, LINE_WIDTH, with_legend(arena, "Top-down", trees.items));
    }
    if (!trees.count)
        return;
    const struct columns columns = interval_columns(writer, &trees, time, notes);
    if (repeats_heading || trees.count > 1)
        columns_write(writer, &columns);
    else
        columns_write_body(writer, &columns);
}
