/* Chooses the rows of an interval that a person wants to see. Formats for programs have them all.
 */
#pragma once

#include "result/report.h"

/*
 * Leaves out the rows that are unsupported or denied, unless their event is new to refused. It is
 * then added to that list in the lasting arena, and gets one row if it is refused in every scope.
 */
row_list interval_rows_refuse_once(struct arena *arena, const row_list *rows, struct arena *lasting,
                                   string_list *refused);
/* Leaves out the threads, processes and commands whose counts are all 0. */
row_list interval_rows_without_idle(struct arena *arena, const row_list *rows);
