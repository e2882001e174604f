/* Top-down trees as tables and sentences, for the table, Markdown and HTML formats. */
#pragma once

#include "print/columns.h"
#include "result/comparison.h"
#include "result/topdown.h"

/* How branches and bars are drawn. The HTML page draws its own, so its cells have neither. */
enum tree_look { LOOK_TEXT, LOOK_MARKDOWN, LOOK_HTML };

struct topdown_table {
    const char *title;
    struct columns columns; /* the first line is the heading. A tree without values has none */
    bool is_matrix;         /* each line is a tree; otherwise each is a node of the one tree */
    topdown_tree_list trees;
};

typedef ARRAY(struct topdown_table) topdown_table_list;

/* Draws each of a few trees in full. Of many, it draws the main one, and gives each a line. */
topdown_table_list topdown_tables(const struct writer *writer, const topdown_tree_list *trees,
                                  enum tree_look look, string_list *notes);
struct topdown_table topdown_tree_table(const struct writer *writer,
                                        const struct topdown_tree *tree, enum tree_look look,
                                        string_list *notes);
/* Adds a table for each kind of core, with a line for each tree and a column for each node. */
void topdown_add_matrices(const struct writer *writer, topdown_table_list *tables,
                          const topdown_tree_list *trees, enum tree_look look, string_list *notes);
/* Writes the trees of an interval as text. Without repeats_heading, a heading may be left out. */
void topdown_write_interval(const struct writer *writer, const struct interval *interval,
                            bool repeats_heading, string_list *notes);

/* Returns the name of each of a tree's nodes, with the branches that lead to it. */
string_list topdown_node_names(struct arena *arena, const struct topdown_tree *tree,
                               enum tree_look look);
/* Formats a node's value, such as "~31.2%" for an estimate, or gives its status if it has none. */
const char *topdown_share(struct arena *arena, const struct row *row);
/* Also puts a * before a value that is over its threshold. */
const char *topdown_marked_share(struct arena *arena, const struct row *row);
#define TOPDOWN_LEGEND "* is over its threshold"
enum color topdown_color(const struct row *row);
/* Formats a tree's cycles, such as "1.2G"; or returns "" if they are unknown. */
const char *topdown_cycles_text(struct arena *arena, const struct topdown_tree *tree);
/* Returns the footnote marks of the nodes' statuses, without duplicates. */
const char *topdown_reason_marks(struct arena *arena, const struct topdown_tree *tree,
                                 string_list *notes);
/* Spells a tree's scope as counts_scope() does, but without a kind of core or a thread's process.
 */
const char *topdown_scope_text(struct arena *arena, const struct topdown_tree *tree);
/* Names what a tree is of, such as "CPU3" or "region solve"; or returns "" for the whole. */
const char *topdown_part_name(struct arena *arena, const struct topdown_tree *tree);
/* Returns the whole's tree, or else that with the most cycles. It is NULL if none has a value. */
const struct topdown_tree *topdown_main_tree(const topdown_tree_list *trees);

/* What closes the trees. */
struct topdown_verdict {
    string_list sentences;
    const char *command; /* that looks deeper, or NULL. The last sentence introduces it */
};

struct topdown_verdict topdown_verdict(const struct writer *writer, const struct report *report,
                                       const topdown_tree_list *trees);
struct topdown_verdict topdown_comparison_verdict(const struct writer *writer,
                                                  const struct comparison *comparison);

/*
 * The rows to leave out of a list of counts. --show-counts keeps the operands in either case. Nodes
 * that are kept get their weights, as the cycles may no longer be there.
 */
enum topdown_omission { OMIT_OPERANDS, OMIT_OPERANDS_AND_NODES };

row_list topdown_omit_rows(const struct writer *writer, const row_list *rows,
                           enum topdown_omission omission);
struct report topdown_omit(const struct writer *writer, const struct report *report,
                           enum topdown_omission omission);
