/* The table's part on who did the work: a line for each task or command, a column for each event.
 */
#pragma once

#include "format/page.h"
#include "result/report.h"

/* Lines refer to notes by number; each new one is added to notes. */
void tree_write(const struct page *page, const row_list *rows, string_list *notes);
