#include "result/total.h"

#include <string.h>

#include "base/text.h"

struct row total_row(const row_list *event)
{
    const struct row *first = event->items;
    if (total_is_given(event))
        return *first;
    struct row whole = *first;
    size_t measured = 0;
    whole.scope = (struct scope){0};
    whole.stats = NULL;
    whole.shadow = (struct shadow_metric){0};
    whole.value = whole.enabled_ns = whole.running_ns = 0;
    EACH (row, *event) {
        whole.status = status_weaker(whole.status, row->status);
        if (status_has_value(row->status.code)) {
            whole.value += row->value;
            measured++;
        }
    }
    if (measured && measured < event->count)
        whole.status.code = STATUS_PARTIAL;
    if (measured && total_is_mean(first))
        whole.value /= measured;
    return whole;
}

bool total_find(const row_list *rows, const struct row *subject, struct row *found)
{
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (text_equal_nocase(event.items->event, subject->event) &&
            strcmp(event.items->unit, subject->unit) == 0) {
            *found = total_row(&event);
            return true;
        }
    }
    return false;
}
