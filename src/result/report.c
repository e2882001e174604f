#include "result/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

void labels_sort(const label_list *labels)
{
    SORT(*labels, by_key);
}

void report_warn(struct arena *arena, struct report *report, const char *warning)
{
    list_add_once(arena, &report->warnings, warning);
}

const struct run *report_failed_run(const struct report *report)
{
    EACH (run, report->runs)
        if (ending_is_failure(run->ending))
            return run;
    return NULL;
}

/* An event that was typed twice starts its scopes again. */
static bool continues(const struct row *row, const struct row *previous)
{
    if (strcmp(row->event, previous->event) != 0 || row->is_metric != previous->is_metric)
        return false;
    if (previous->lineage.serial)
        return previous->lineage.serial < row->lineage.serial;
    return (previous->scope.keys || row->calls) && scope_compare(&previous->scope, &row->scope) < 0;
}

row_list rows_next_event(const row_list *rows, size_t *next)
{
    row_list event = {.items = &rows->items[*next]};
    do
        event.count++;
    while (++*next < rows->count && continues(&rows->items[*next], &rows->items[*next - 1]));
    return event;
}

/* A comma is in min() and max(). */
bool row_adds_up(const struct row *row)
{
    return !row->is_metric && !(row->formula && strpbrk(row->formula, "/,"));
}

struct moments row_per_call(const struct row *row)
{
    return row->calls && status_has_value(row->verdict.status) ? row->calls->each
                                                               : (struct moments){0};
}

bool row_is_rest(const struct row *row)
{
    return row->lineage.serial && strcmp(row->scope.values[SCOPE_COMM].text, ROW_REST_NAME) == 0;
}
