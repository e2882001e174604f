/* The table's part on regions: a block for each, with a line for each event. */
#pragma once

#include "print/columns.h"
#include "result/report.h"

/* The report without its regions' rows. */
struct report regions_left_out(struct arena *arena, const struct report *report);
/* Lines refer to notes by number; each new one is added to notes. */
void regions_write(const struct writer *writer, const struct report *report, string_list *notes);

struct region_block {
    const char *region;
    const char *calls; /* how many, in words; "" where they are a column */
    struct columns columns;
};

typedef ARRAY(struct region_block) region_block_list;

region_block_list region_blocks(const struct writer *writer, const struct report *report,
                                string_list *notes);
