#include "format/parts/topdown.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "format/parts/functions.h"
#include "format/parts/parts.h"
#include "format/parts/regions.h"
#include "print/number.h"
#include "result/threshold.h"

enum tree_column { NAME, SHARE, MARGIN, BAR, REMARKS, TREE_COLUMNS };
enum { MOST_FULL_TREES = 4, SHORTEST_BAR = 10, LONGEST_BAR = 25 };

string_list topdown_node_names(struct arena *arena, const struct topdown_tree *tree,
                               enum tree_look look)
{
    string_list names = {0};
    const char *rails[MOST_TREE_LEVELS + 1] = {"", ""}; /* what precedes the joint, by depth */
    EACH (node, tree->nodes) {
        const char *joint = node->is_last ? "`- " : "|- ";
        const char *rail = node->is_last ? "   " : "|  ";
        if (look == LOOK_MARKDOWN) {
            joint = "└ ";
            rail = "\u2003"; /* Markdown drops leading spaces, but not an em space */
        }
        if (!node->depth || look == LOOK_HTML) {
            APPEND(arena, names, node->row->event);
            continue;
        }
        APPEND(arena, names,
               arena_printf(arena, "%s%s%s", rails[node->depth], joint, node->row->event));
        rails[node->depth + 1] = arena_printf(arena, "%s%s", rails[node->depth], rail);
    }
    return names;
}

/* A ratio of lower bounds is an estimate, and not itself a lower bound. */
const char *topdown_share(struct arena *arena, const struct row *row)
{
    if (!status_has_value(row->status.code))
        return status_name(row->status.code);
    const char *mark = row->status.code == STATUS_COUNTED ? "" : "~";
    if (!row_is_percent(row))
        return arena_printf(arena, "%s%s", mark, number_brief(arena, row->value));
    return arena_printf(arena, "%s%s%%", mark, number_rounded(arena, row->value, 1));
}

const char *topdown_marked_share(struct arena *arena, const struct row *row)
{
    return arena_printf(arena, "%s%s", row_exceeds_threshold(row) ? "* " : "",
                        topdown_share(arena, row));
}

const char *topdown_scope_text(struct arena *arena, const struct topdown_tree *tree)
{
    struct scope scope = tree->scope;
    scope.keys &= ~(1U << SCOPE_BOX);
    if (scope_has(&scope, SCOPE_TID))
        scope.keys &= ~(1U << SCOPE_PID);
    if (scope_has(&scope, SCOPE_FUNCTION))
        return function_scope_fit(arena, &scope, FUNCTION_NAME_WIDTH);
    if (scope_has(&scope, SCOPE_REGION))
        return region_scope_text(arena, &scope);
    return counts_scope(arena, &scope);
}

/* An idle tree needs no footnote to say that its shares divide by zero. */
const char *topdown_reason_marks(struct arena *arena, const struct topdown_tree *tree,
                                 string_list *notes)
{
    string_list marks = {0};
    if (topdown_is_idle(tree))
        return "";
    EACH (node, tree->nodes)
        list_add_once(arena, &marks, notes_mark(arena, notes, node->row->status.reason));
    return list_join(arena, marks, "");
}

const char *topdown_part_name(struct arena *arena, const struct topdown_tree *tree)
{
    const char *name = topdown_scope_text(arena, tree);
    const char *core_type = topdown_core_type(tree);
    const char *noun = scope_has(&tree->scope, SCOPE_CGROUP) ? "cgroup " : "";
    if (scope_has(&tree->scope, SCOPE_REGION))
        noun = "region ";
    return arena_printf(arena, "%s%s%s%s", noun, name, *name && *core_type ? " on " : "",
                        core_type);
}

const struct topdown_tree *topdown_main_tree(const topdown_tree_list *trees)
{
    const struct topdown_tree *best = NULL;
    EACH (tree, *trees) {
        if (!topdown_has_value(tree))
            continue;
        const int order = best ? ORDER(topdown_is_whole(tree), topdown_is_whole(best)) : 1;
        if (order > 0 || (order == 0 && topdown_cycles(tree) > topdown_cycles(best)))
            best = tree;
    }
    return best;
}

const char *topdown_cycles_text(struct arena *arena, const struct topdown_tree *tree)
{
    if (!tree->cycles || !status_has_value(tree->cycles->status.code))
        return "";
    value_t cycles = tree->cycles->value;
    const char *prefix = number_prefix(&cycles);
    return arena_printf(arena, "%s%s%s", tree->cycles->status.code == STATUS_COUNTED ? "" : "~",
                        number_grouped(arena, cycles, *prefix ? 1 : 0), prefix);
}

/* Returns the note that every node has, or NULL. */
static const char *shared_note(const struct topdown_tree *tree)
{
    const char *note = tree->nodes.items->row->note;
    if (!note || FIND(node, tree->nodes, !node->row->note || strcmp(node->row->note, note) != 0))
        return NULL;
    return note;
}

/* Of a tree that has no value, the title says all there is to say. */
static const char *tree_title(struct arena *arena, const struct topdown_tree *tree,
                              string_list *notes)
{
    const struct row *first = tree->nodes.items->row;
    const char *part = topdown_part_name(arena, tree);
    const char *cycles = topdown_cycles_text(arena, tree);
    string_list words = {0};
    APPEND(arena, words,
           arena_printf(arena, "Top-down%s%s%s", *part ? " for " : "", part,
                        tree->is_combined ? " in total" : ""));
    if (first->calls)
        APPEND(arena, words, region_calls_text(arena, first->calls));
    if (*cycles)
        APPEND(arena, words, arena_printf(arena, "%s cycles", cycles));
    if (topdown_is_idle(tree))
        return arena_printf(arena, "%s: nothing ran", list_join(arena, words, ", "));
    if (!topdown_has_value(tree))
        return arena_printf(arena, "%s: %s%s", list_join(arena, words, ", "),
                            status_name(first->status.code),
                            topdown_reason_marks(arena, tree, notes));
    if (*first->unit)
        APPEND(arena, words, arena_printf(arena, "in %s", first->unit));
    /* The vendor's tables give a bare "%" for nodes that divide cycles or instructions instead. */
    if (strcmp(first->unit, "%") != 0 && FIND(node, tree->nodes, strcmp(node->row->unit, "%") == 0))
        APPEND(arena, words, "but imported nodes often of cycles");
    return arena_printf(arena, "%s%s", list_join(arena, words, ", "),
                        notes_mark(arena, notes, shared_note(tree)));
}

enum color topdown_color(const struct row *row)
{
    if (!status_has_value(row->status.code))
        return COLOR_FAINT;
    return row_exceeds_threshold(row) ? COLOR_STRONG : COLOR_PLAIN;
}

/* The margin is in the value's own unit, because a percentage of a percentage misleads. */
static const char *margin_text(struct arena *arena, const struct row *row)
{
    const struct stats *stats = row->stats;
    if (!stats || stats->n < 2 || !status_has_value(row->status.code))
        return "";
    return arena_printf(arena, "+-%s", number_grouped(arena, (stats->high - stats->low) / 2, 1));
}

static const char *remarks_text(struct arena *arena, const struct topdown_tree *tree,
                                const struct row *row, string_list *notes)
{
    const char *tree_unit = tree->nodes.items->row->unit;
    const bool has_value = status_has_value(row->status.code);
    const char *status = counts_status(arena, row);
    string_list remarks = {0};
    if (has_value && *row->unit && strcmp(row->unit, tree_unit) != 0 && strcmp(row->unit, "%") != 0)
        APPEND(arena, remarks, skip_space(row->unit + row_is_percent(row)));
    if (row_exceeds_threshold(row))
        APPEND(arena, remarks, counts_threshold(arena, row));
    if (*status)
        APPEND(arena, remarks, status);
    const char *reason = notes_mark(arena, notes, row->status.reason);
    const char *note = notes_mark(arena, notes, has_value && !shared_note(tree) ? row->note : NULL);
    return skip_space(arena_printf(arena, "%s%s%s", list_join(arena, remarks, "; "), reason, note));
}

static const char *bar_text(struct arena *arena, const struct row *row, int width,
                            enum tree_look look)
{
    const char *bar = "";
    if (look == LOOK_HTML || !status_has_value(row->status.code) || !row_is_percent(row))
        return bar;
    const char *full = look == LOOK_TEXT ? "#" : "█";
    const char *empty = look == LOOK_TEXT ? "." : "░";
    for (int i = 0; i < width; i++)
        bar = arena_printf(arena, "%s%s", bar, row->value * width / 100 >= i + 0.5L ? full : empty);
    return bar;
}

/* The bars take the room that the other columns leave on a line. */
static void add_bars(struct arena *arena, struct columns *columns, const struct topdown_tree *tree,
                     enum tree_look look)
{
    int widths[TREE_COLUMNS] = {[BAR] = LONGEST_BAR};
    columns_measure(columns, widths);
    const int excess = MAX(columns_total_width(columns, widths) - LINE_WIDTH, 0);
    const int width = look == LOOK_TEXT ? MAX(LONGEST_BAR - excess, SHORTEST_BAR) : LONGEST_BAR;
    for (size_t line = 1; line < columns->cells.count / TREE_COLUMNS && !arena->failed; line++)
        columns->cells.items[line * TREE_COLUMNS + BAR].text =
            bar_text(arena, tree->nodes.items[line - 1].row, width, look);
}

struct topdown_table topdown_tree_table(const struct writer *writer,
                                        const struct topdown_tree *tree, enum tree_look look,
                                        string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct row *first = tree->nodes.items->row;
    const char *const headings[TREE_COLUMNS] = {
        "node", "share", *margin_text(arena, first) && look != LOOK_TEXT ? "at 95%" : ""};
    struct topdown_table table = {.title = tree_title(arena, tree, notes),
                                  .columns =
                                      headed_columns(writer, "lrrll", COLOR_FAINT, headings)};
    struct columns *columns = &table.columns;
    const string_list names = topdown_node_names(arena, tree, look);
    if (!topdown_has_value(tree))
        return (struct topdown_table){.title = table.title,
                                      .columns.alignment = columns->alignment};
    APPEND(arena, table.trees, *tree);
    for (size_t i = 0; i < names.count; i++) {
        const struct row *row = tree->nodes.items[i].row;
        const enum color color = topdown_color(row);
        columns_add(writer, columns, color, names.items[i]);
        columns_add(writer, columns, color, topdown_share(arena, row));
        columns_add(writer, columns, COLOR_PLAIN, margin_text(arena, row));
        columns_add(writer, columns, color == COLOR_STRONG ? COLOR_PLAIN : COLOR_FAINT, "");
        columns_add(writer, columns, color == COLOR_FAINT ? color : COLOR_CAUTION,
                    remarks_text(arena, tree, row, notes));
    }
    add_bars(arena, columns, tree, look);
    return table;
}

topdown_table_list topdown_tables(const struct writer *writer, const topdown_tree_list *trees,
                                  enum tree_look look, string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct topdown_tree *main_tree = topdown_main_tree(trees);
    topdown_table_list tables = {0};
    topdown_tree_list parts = {0};
    EACH (tree, *trees)
        if (!topdown_is_whole(tree))
            APPEND(arena, parts, *tree);
    const bool has_matrix = parts.count > MOST_FULL_TREES;
    EACH (tree, *trees)
        if (!has_matrix || topdown_is_whole(tree) || tree == main_tree)
            APPEND(arena, tables, topdown_tree_table(writer, tree, look, notes));
    if (has_matrix)
        topdown_add_matrices(writer, &tables, &parts, look, notes);
    return tables;
}
