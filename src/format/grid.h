/* The aligned lines of counts at the heart of the table. */
#pragma once

#include "format/page.h"
#include "result/report.h"

/* Lines refer to notes by number; each new one is added to notes. */
void grid_write(const struct page *page, const row_list *rows, const metric_list *metrics,
                uint64_t elapsed_ns, string_list *notes);
