#include "job/core_types.h"

#include <errno.h>

#include "counter/trial.h"
#include "plan/bank.h"

/* The driver answers ENOENT or EINVAL, by how its table marks the gap. */
static bool is_lacking(struct job *job, const struct term *term, const struct encoding *part)
{
    if (job->request->dry_run)
        return bank_lacks(&job->catalog, part);
    const int result = trial_open(&(struct member){.term = term, .encoding = *part, .asked = part});
    return result == -ENOENT || result == -EINVAL;
}

static void drop_lacking(struct job *job, struct term *term)
{
    const struct encoding *first = term->parts.items;
    if (term->parts.count < 2 || !first->on_one_core_type || !encoding_is_generic(first) ||
        term_means(term, "cycles") || term_means(term, "instructions"))
        return;
    struct term kept = {0};
    EACH (part, term->parts)
        if (!is_lacking(job, term, part))
            APPEND(job->machine.arena, kept.parts, *part);
    if (kept.parts.count)
        term->parts = kept.parts;
}

void core_types_drop_lacking(struct job *job)
{
    EACH (event, job->events) {
        drop_lacking(job, &event->term);
        EACH (operand, event->operands)
            drop_lacking(job, operand);
    }
}
