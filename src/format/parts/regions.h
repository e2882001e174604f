/* The table's part on regions: a block for each, with a line for each event. */
#pragma once

#include "print/columns.h"
#include "result/report.h"

/* The report without its regions' rows. */
struct report calls_left_out(struct arena *arena, const struct report *report);
/* Lines refer to notes by number; each new one is added to notes. */
void calls_write(const struct page *page, const struct report *report, string_list *notes);

struct call_block {
    const char *region;
    const char *calls; /* how many, in words; "" where they are a column */
    struct columns columns;
};

typedef ARRAY(struct call_block) call_block_list;

call_block_list calls_blocks(const struct page *page, const struct report *report,
                             string_list *notes);
