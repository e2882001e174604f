/* The table's part on who did the work: a line per task or command, and a column per event. */
#pragma once

#include "print/columns.h"
#include "result/task_tree.h"

/* Lines refer to notes by number; each new one is added to notes. */
void tree_write(const struct writer *writer, const row_list *rows, string_list *notes);
/* A heading and a line for each branch, whose name is not indented. The family has a column. */
struct columns tree_columns(const struct writer *writer, const struct task_tree *tree,
                            string_list *notes);
