/* Decides the report's rows: which slots of a snapshot add up to each, and under which scope. */
#pragma once

#include "job/job.h"
#include "result/aggregate.h"

bool rows_specify(struct job *job, struct aggregation *aggregation, struct error *error);
/* For a report whose counts are split by attached task: numbers those, and adds the totals. */
bool layout_attached_totals(const struct job *job, const struct reading *snapshot,
                            struct report *report, struct error *error);
