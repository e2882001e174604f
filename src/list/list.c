#include "list/list.h"

#include "base/text.h"
#include "list/export.h"

void answer_note(struct answer *answer, const char *note)
{
    list_add_once(answer->arena, &answer->notes, note);
}

void answer_warnings(struct answer *answer, const struct view *view)
{
    EACH (warning, view->catalog.warnings)
        answer_note(answer, *warning);
    EACH (warning, view->warnings)
        answer_note(answer, *warning);
}

static bool answer_export(struct answer *answer)
{
    struct view view;
    table_list tables;
    if (!view_open(&view, answer->arena, answer->request, NULL, &answer->error) ||
        !view_tables(&view, &tables, &answer->error))
        return false;
    if (!tables.count)
        return fail(&answer->error, ERROR_INVALID, "there is no event table to export") ||
               with_hint(&answer->error, "name one with --pmu; --pmus lists the choices");
    answer->found = true;
    answer_warnings(answer, &view);
    return catalog_write(tables, answer->request->compact, answer->writer->file, &answer->error);
}

bool answer_request(struct answer *answer)
{
    static bool (*const modes[])(struct answer *) = {
        [LIST_EVENTS] = answer_events,  [LIST_PRESETS] = answer_events,
        [LIST_METRICS] = answer_events, [LIST_PMUS] = answer_pmus,
        [LIST_ENCODE] = answer_encode,  [LIST_DECODE] = answer_decode,
        [LIST_EXPORT] = answer_export,
    };
    return modes[answer->request->mode](answer) && arena_ok(answer->arena, &answer->error);
}
