/* The table's part on how repeats differed. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

/* The least, the greatest and the deviation of each row that has them, and of the elapsed time. */
void repeats_write(const struct writer *writer, const struct report *report);
/* Each run's elapsed time, with a bar. */
void repeats_write_runs(const struct writer *writer, const struct report *report);
/* From none to the longest, in proportion. */
const char *repeats_bar(value_t value, value_t largest);
