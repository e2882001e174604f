#include "result/topdown.h"

#include <string.h>

#include "base/text.h"
#include "result/threshold.h"

/* A row on its way into a tree. */
struct candidate {
    const struct row *row;
    bool is_placed;
};

typedef ARRAY(struct candidate) candidate_list;

bool row_is_topdown_cycles(const struct row *row)
{
    return row->is_operand && strcmp(row->event, "td_cycles") == 0;
}

/* Two tasks can have one scope, because pids are reused. */
static int compare_parts(const struct row *a, const struct row *b)
{
    const int order = scope_compare(&a->scope, &b->scope);
    return order ? order : ORDER(a->ancestry.serial, b->ancestry.serial);
}

static int by_part(const void *first, const void *second)
{
    const struct row *a = ((const struct candidate *)first)->row;
    const struct row *b = ((const struct candidate *)second)->row;
    const int order = compare_parts(a, b);
    return order ? order : ORDER(a, b);
}

static bool is_child(const struct row *row, const struct row *parent)
{
    return row->tree.level == parent->tree.level + 1 && row->tree.parent &&
           strcmp(row->tree.parent, parent->event) == 0;
}

static void add_branch(struct arena *arena, struct topdown_tree *tree, const candidate_list *part,
                       struct candidate *top, size_t depth)
{
    size_t last = SIZE_MAX;
    top->is_placed = true;
    APPEND(arena, tree->nodes, (struct topdown_node){.row = top->row, .depth = depth});
    EACH (candidate, *part) {
        if (candidate->is_placed || !is_child(candidate->row, top->row))
            continue;
        last = tree->nodes.count;
        add_branch(arena, tree, part, candidate, depth + 1);
    }
    if (last < tree->nodes.count)
        tree->nodes.items[last].is_last = true;
}

/* A node whose parent is missing stands at the top, so that no row is lost. */
static struct topdown_tree make_tree(struct arena *arena, const candidate_list *part)
{
    struct topdown_tree tree = {.scope = part->items->row->scope};
    EACH (candidate, *part)
        if (!row_is_drawn_node(candidate->row)) {
            tree.cycles = candidate->row;
            candidate->is_placed = true;
        }
    for (int level = 1; level <= MOST_TREE_LEVELS; level++)
        EACH (candidate, *part)
            if (!candidate->is_placed && candidate->row->tree.level == level)
                add_branch(arena, &tree, part, candidate, 0);
    return tree;
}

topdown_tree_list topdown_trees(struct arena *arena, const row_list *rows)
{
    topdown_tree_list trees = {0};
    SCOPED_ARENA scratch = {0};
    candidate_list all = {0};
    EACH (row, *rows)
        if (row_is_drawn_node(row) || row_is_topdown_cycles(row))
            APPEND_IN_PLACE(&scratch, all, (struct candidate){.row = row});
    SORT(all, by_part);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && compare_parts(all.items[first].row, all.items[end].row) == 0)
            end++;
        const candidate_list part = {.items = all.items + first, .count = end - first};
        const struct topdown_tree tree = make_tree(arena, &part);
        if (tree.nodes.count)
            APPEND(arena, trees, tree);
    }
    arena->failed |= scratch.failed;
    return trees;
}

const char *topdown_core_type(const struct topdown_tree *tree)
{
    return scope_has(&tree->scope, SCOPE_BOX) ? tree->scope.values[SCOPE_BOX].text : "";
}

/* Cgroups and regions can lie within each other, and a part without cycles has no weight. */
static bool can_combine(const struct topdown_tree *tree)
{
    return !topdown_is_whole(tree) && !scope_has(&tree->scope, SCOPE_CGROUP) &&
           !scope_has(&tree->scope, SCOPE_REGION) && tree->cycles &&
           status_has_value(tree->cycles->status.code);
}

/* Returns the total of one row of each part, for the kind of core that they share. */
static struct row combine_rows(const row_list *rows)
{
    struct row total = total_row(rows);
    total.scope = rows->items->scope;
    total.scope.keys &= 1U << SCOPE_BOX;
    total.ancestry = (struct ancestry){0};
    return total;
}

/* Returns the rows of the mean of several trees that all have cycles. */
static row_list combine(struct arena *arena, const topdown_tree_list *parts)
{
    row_list totals = {0};
    const row_list rows = {.items = NEW(arena, struct row, parts->count), .count = parts->count};
    if (!rows.items)
        return totals;
    for (size_t i = 0; i < rows.count; i++) {
        rows.items[i] = *parts->items[i].cycles;
        rows.items[i].is_metric = rows.items[i].is_ratio = false; /* so that they are added */
    }
    APPEND(arena, totals, combine_rows(&rows));
    EACH (model, parts->items->nodes) {
        for (size_t i = 0; i < rows.count; i++) {
            const struct topdown_node *node =
                topdown_node_named(&parts->items[i], model->row->event);
            if (!node)
                return (row_list){0};
            rows.items[i] = *node->row;
            rows.items[i].weight = (double)topdown_cycles(&parts->items[i]);
        }
        APPEND(arena, totals, combine_rows(&rows));
    }
    return totals;
}

/* Returns a tree of the whole for each kind of core, or none if the parts can't be combined. */
static topdown_tree_list combine_by_core_type(struct arena *arena, const topdown_tree_list *trees)
{
    topdown_tree_list wholes = {0};
    string_list core_types = {0};
    if (FIND(tree, *trees, !can_combine(tree)))
        return wholes;
    EACH (tree, *trees)
        list_add_once(arena, &core_types, topdown_core_type(tree));
    EACH (core_type, core_types) {
        topdown_tree_list parts = {0};
        EACH (tree, *trees)
            if (topdown_cycles(tree) > 0 && strcmp(topdown_core_type(tree), *core_type) == 0)
                APPEND(arena, parts, *tree);
        if (parts.count < 2)
            continue;
        const row_list rows = combine(arena, &parts);
        const topdown_tree_list combined = topdown_trees(arena, &rows);
        EACH (whole, combined) {
            whole->is_combined = true;
            APPEND(arena, wholes, *whole);
        }
    }
    return wholes;
}

topdown_tree_list topdown_report_trees(struct arena *arena, const struct report *report)
{
    const topdown_tree_list own = topdown_trees(arena, &report->counts);
    topdown_tree_list trees = report->totals.count ? topdown_trees(arena, &report->totals)
                                                   : combine_by_core_type(arena, &own);
    /* An event that can't be split by task has the same row in the totals and in the counts. */
    EACH (tree, own)
        if (!report->totals.count || !topdown_is_whole(tree))
            APPEND(arena, trees, *tree);
    return trees;
}

void topdown_weigh(struct arena *arena, const row_list *rows)
{
    SCOPED_ARENA scratch = {0};
    const topdown_tree_list trees = topdown_trees(&scratch, rows);
    EACH (tree, trees)
        EACH (node, tree->nodes)
            rows->items[node->row - rows->items].weight = (double)topdown_cycles(tree);
    arena->failed |= scratch.failed;
}

const struct topdown_node *topdown_node_named(const struct topdown_tree *tree, const char *name)
{
    return FIND(node, tree->nodes, strcmp(node->row->event, name) == 0);
}

value_t topdown_cycles(const struct topdown_tree *tree)
{
    return tree->cycles && status_has_value(tree->cycles->status.code) ? tree->cycles->value : 0;
}

bool topdown_has_value(const struct topdown_tree *tree)
{
    return FIND(node, tree->nodes, status_has_value(node->row->status.code)) != NULL;
}

bool topdown_is_idle(const struct topdown_tree *tree)
{
    return tree->cycles && tree->cycles->status.code == STATUS_COUNTED &&
           tree->cycles->value == 0 && !topdown_has_value(tree);
}

/* The formulas of level 1 are approximations, so a share may stray a little past 0 or 100%. */
static bool is_sound(const struct row *row)
{
    enum { SLACK_POINTS = 10 };
    if (!status_has_value(row->status.code))
        return false;
    return !row_is_percent(row) ||
           (row->value >= -SLACK_POINTS && row->value <= 100 + SLACK_POINTS);
}

const struct topdown_node *topdown_unsound_node(const struct topdown_tree *tree)
{
    return FIND(node, tree->nodes, node->row->tree.level == 1 && !is_sound(node->row));
}

/*
 * A threshold can be exceeded on account of another metric, as that of retiring is by
 * heavy_operations. Most of such a node is no loss, so it ranks below the others whatever its size.
 */
static bool outranks(const struct row *row, const struct row *other)
{
    const bool is_above = row->value > row->threshold_limit;
    const bool is_other_above = other->value > other->threshold_limit;
    return is_above == is_other_above ? row->value > other->value : is_above;
}

static const struct topdown_node *worst_child(const struct topdown_tree *tree,
                                              const struct topdown_node *parent)
{
    const struct topdown_node *end = tree->nodes.items + tree->nodes.count;
    const size_t depth = parent ? parent->depth + 1 : 0;
    const struct topdown_node *worst = NULL;
    for (const struct topdown_node *node = parent ? parent + 1 : tree->nodes.items;
         node < end && node->depth >= depth; node++)
        if (node->depth == depth && row_exceeds_threshold(node->row) &&
            (!worst || outranks(node->row, worst->row)))
            worst = node;
    return worst;
}

const struct topdown_node *topdown_bottleneck(const struct topdown_tree *tree)
{
    const struct topdown_node *bottleneck = NULL;
    if (topdown_unsound_node(tree))
        return NULL;
    for (const struct topdown_node *node = worst_child(tree, NULL); node;
         node = worst_child(tree, node))
        bottleneck = node;
    return bottleneck;
}

bool topdown_has_children(const struct topdown_tree *tree, const struct topdown_node *node)
{
    return node + 1 < tree->nodes.items + tree->nodes.count && node[1].depth > node->depth;
}

const struct topdown_node *topdown_parent(const struct topdown_node *node)
{
    const struct topdown_node *parent = node;
    if (!node->depth)
        return NULL;
    while (parent->depth >= node->depth)
        parent--;
    return parent;
}
