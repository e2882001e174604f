/* The table's part on how repeats differed. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

/* The least, the greatest and the deviation of each row that has them, and of the elapsed time. */
void scatter_write(const struct page *page, const struct report *report);
/* Each run's elapsed time, with a bar. */
void scatter_write_runs(const struct page *page, const struct report *report);
/* From none to the longest, in proportion. */
const char *scatter_bar(amount value, amount largest);
