/* Decides the report's rows: which slots of a snapshot add up to each, and under which scope. */
#pragma once

#include "result/tally.h"
#include "run/job.h"

bool layout_rows(struct job *job, struct tally *tally, struct error *error);
