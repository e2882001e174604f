#include "run/escapes.h"

#include "run/losses.h"

void escapes_mark(struct execution *execution)
{
    const struct attachment *attachment = &execution->job->attachment;
    struct arena *arena = execution->job->machine.arena;
    char program[COMM_SIZE];
    size_t escapes =
        !attachment->is_open && exec_watch_saw_detach(&execution->workload.exec_watch, program);
    for (size_t i = 0; attachment->is_open && i < attachment->wanted.count; i++)
        escapes += exec_watch_saw_detach(&attachment->exec_watches[i], program);
    if (escapes == execution->escapes)
        return;
    execution->escapes = escapes;

    struct count_status of_all = {0};
    if (attachment->is_open)
        losses_mark_attached(&execution->counters, attachment, arena, execution->snapshot);
    else
        of_all = status_new(STATUS_PARTIAL, losses_escape(arena, program));
    EACH (group, execution->job->plan.groups) {
        for (size_t slot = group->first_slot;
             plan_follows_tasks(group) && slot < plan_group_end(group); slot++) {
            struct count_status *status = &execution->snapshot[slot].status;
            *status = status_weaker(*status, of_all);
            if (status->code == STATUS_PARTIAL)
                execution->counters.slots[slot].status = *status;
        }
    }
}
