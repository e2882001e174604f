#include "run/escapes.h"

#include "run/losses.h"

void escapes_mark(struct execution *execution)
{
    const struct attachment *attachment = &execution->job->attachment;
    struct arena *arena = execution->job->machine.arena;
    char program[COMM_SIZE];
    size_t escapes =
        !attachment->is_open && witness_saw_escape(&execution->target.witness, program);
    for (size_t i = 0; attachment->is_open && i < attachment->wanted.count; i++)
        escapes += witness_saw_escape(&attachment->witnesses[i], program);
    if (escapes == execution->escapes)
        return;
    execution->escapes = escapes;

    struct verdict of_all = {0};
    if (attachment->is_open)
        losses_mark_attached(&execution->counters, attachment, arena, execution->snapshot);
    else
        of_all = (struct verdict){STATUS_PARTIAL, losses_escape(arena, program)};
    EACH (group, execution->job->plan.groups) {
        for (size_t slot = group->first_slot;
             plan_follows_tasks(group) && slot < plan_group_end(group); slot++) {
            struct verdict *verdict = &execution->snapshot[slot].verdict;
            *verdict = verdict_weaker(*verdict, of_all);
            if (verdict->status == STATUS_PARTIAL)
                execution->counters.slots[slot].verdict = *verdict;
        }
    }
}
