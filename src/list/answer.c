#include "list/answer.h"

#include "base/text.h"
#include "list/view.h"

void answer_note(struct answer *answer, const char *note)
{
    if (!list_has(&answer->notes, note))
        APPEND(answer->arena, answer->notes, note);
}

bool answer_export(struct answer *answer)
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
    return catalog_write(tables, answer->request->compact, answer->page->file, &answer->error);
}

bool answer_request(struct answer *answer)
{
    return answer_export(answer) && arena_ok(answer->arena, &answer->error);
}
