#include "result/report.h"

#include <string.h>

/* An event that was typed twice starts its scopes again. */
static bool continues(const struct row *row, const struct row *previous)
{
    return strcmp(row->event, previous->event) == 0 && row->is_metric == previous->is_metric &&
           previous->scope.keys && scope_compare(&previous->scope, &row->scope) < 0;
}

row_list rows_next_event(const row_list *rows, size_t *next)
{
    row_list event = {.items = &rows->items[*next]};
    do
        event.count++;
    while (++*next < rows->count && continues(&rows->items[*next], &rows->items[*next - 1]));
    return event;
}
