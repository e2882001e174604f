#include "format/parts/interval_rows.h"

#include <string.h>

#include "base/id_map.h"
#include "base/text.h"

static bool is_refused(const struct row *row)
{
    return row->status.code == STATUS_UNSUPPORTED || row->status.code == STATUS_DENIED;
}

row_list interval_rows_refuse_once(struct arena *arena, const row_list *rows, struct arena *lasting,
                                   string_list *refused)
{
    row_list shown = {0};
    const string_list earlier = *refused;
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        const struct row *first = FIND(row, event, is_refused(row));
        const bool is_news = first && !list_has(&earlier, first->event);
        if (is_news)
            APPEND(lasting, *refused, arena_copy(lasting, first->event));
        if (is_news && event.count > 1 &&
            !FIND(row, event, row->status.code != first->status.code)) {
            struct row whole = *first;
            whole.scope = (struct scope){0};
            APPEND(arena, shown, whole);
            continue;
        }
        EACH (row, event)
            if (is_news || !is_refused(row))
                APPEND(arena, shown, *row);
    }
    return shown;
}

static uint64_t task_key(const struct scope *scope)
{
    const enum scope_key key = scope_finest_task(scope->keys);
    if (key != SCOPE_COMM)
        return (uint64_t)scope->values[key].number;
    return hash_of(scope->values[key].text, strlen(scope->values[key].text));
}

/* A count without a value is that of a busy task if it waited for a counter. */
static bool shows_work(const struct row *row)
{
    if (status_has_value(row->status.code))
        return row->value != 0;
    return row->enabled_ns != 0;
}

row_list interval_rows_without_idle(struct arena *arena, const row_list *rows)
{
    /* Where no task has a count, as when counting is off, nothing shows that any is idle. */
    if (!FIND(row, *rows, scope_has(&row->scope, SCOPE_COMM) && status_has_value(row->status.code)))
        return *rows;
    struct id_map busy = {0};
    EACH (row, *rows)
        if (scope_has(&row->scope, SCOPE_COMM) && shows_work(row))
            id_map_set(arena, &busy, task_key(&row->scope), row);
    row_list shown = {0};
    EACH (row, *rows)
        if (!scope_has(&row->scope, SCOPE_COMM) || is_refused(row) ||
            id_map_find(&busy, task_key(&row->scope)))
            APPEND(arena, shown, *row);
    return shown;
}
