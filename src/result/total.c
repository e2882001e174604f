#include "result/total.h"

#include <string.h>

#include "base/text.h"

struct row overall_row(const row_list *event)
{
    const struct row *first = event->items;
    if (overall_is_given(event))
        return *first;
    struct row whole = *first;
    size_t measured = 0;
    whole.scope = (struct scope){0};
    whole.stats = NULL;
    whole.value = whole.enabled_ns = whole.running_ns = 0;
    EACH (row, *event) {
        whole.verdict = verdict_weaker(whole.verdict, row->verdict);
        if (status_has_value(row->verdict.status)) {
            whole.value += row->value;
            measured++;
        }
    }
    if (measured && measured < event->count)
        whole.verdict.status = STATUS_PARTIAL;
    if (measured && overall_is_mean(first))
        whole.value /= measured;
    return whole;
}

bool overall_find(const row_list *rows, const struct row *subject, struct row *found)
{
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (same_word(event.items->event, subject->event) &&
            strcmp(event.items->unit, subject->unit) == 0) {
            *found = overall_row(&event);
            return true;
        }
    }
    return false;
}
