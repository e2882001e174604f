/* Lists the functions that account for a change, for the table, Markdown and HTML formats. */
#pragma once

#include "print/columns.h"
#include "result/comparison.h"

/* The functions of one event whose counts moved the most. */
struct function_diff {
    const char *title;
    ARRAY(const struct change *) changes; /* one for each line below the heading, but the last */
    struct columns columns; /* no cells if none moved. A last line may add up the other functions */
};

typedef ARRAY(struct function_diff) function_diff_list;

/* With is_narrow, a line fits a terminal: it has no counts, and long names are shortened. */
function_diff_list diff_functions(const struct writer *writer, const struct comparison *comparison,
                                  size_t report, bool is_narrow, string_list *notes);
/* Says how to get the functions, if they are missing and would help. Otherwise returns NULL. */
const char *diff_functions_advice(struct arena *arena, const struct comparison *comparison);
