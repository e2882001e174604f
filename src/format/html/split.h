/* A chart of how one event is shared among CPUs, sockets, cgroups, ranks or regions. */
#pragma once

#include "format/html/markup.h"
#include "result/report.h"

#define SPLIT_GUIDE \
    "Imbalance is how far the greatest is above the mean. Hatching marks what was not measured."

/* What rows with such a scope are of, such as "CPU". */
const char *split_noun(const struct scope *scope);
/* Writes nothing if no row has a value. */
void split_write(struct section *section, const row_list *rows);
