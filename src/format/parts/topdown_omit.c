/* Takes the rows of top-down trees out of the lists of counts that formats for people show. */
#include <string.h>

#include "format/parts/topdown.h"

static bool is_omitted(const struct writer *writer, const struct row *row,
                       enum topdown_omission omission)
{
    if (row_is_drawn_node(row))
        return omission == OMIT_OPERANDS_AND_NODES;
    return row->is_operand && !writer->style.shows_operands;
}

row_list topdown_omit_rows(const struct writer *writer, const row_list *rows,
                           enum topdown_omission omission)
{
    if (!FIND(row, *rows, row->is_operand || row_is_drawn_node(row)))
        return *rows;
    row_list kept = {.items = NEW(writer->arena, struct row, rows->count)};
    if (!kept.items)
        return kept;
    const row_list all = {.items = kept.items, .count = rows->count};
    memcpy(all.items, rows->items, rows->count * sizeof *rows->items);
    if (omission == OMIT_OPERANDS)
        topdown_weigh(writer->arena, &all);
    EACH (row, all)
        if (!is_omitted(writer, row, omission))
            kept.items[kept.count++] = *row;
    return kept;
}

struct report topdown_omit(const struct writer *writer, const struct report *report,
                           enum topdown_omission omission)
{
    struct report rest = *report;
    rest.counts = topdown_omit_rows(writer, &report->counts, omission);
    rest.totals = topdown_omit_rows(writer, &report->totals, omission);
    if (omission == OMIT_OPERANDS && rest.counts.items != report->counts.items) {
        memset(&rest.runs, 0, sizeof rest.runs);
        EACH (run, report->runs) {
            struct run *copy = APPEND(writer->arena, rest.runs, *run);
            if (copy)
                copy->counts = topdown_omit_rows(writer, &run->counts, omission);
        }
    }
    return writer->arena->failed ? *report : rest;
}
