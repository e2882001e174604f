#include "counter/core_types.h"

#include <errno.h>

#include "counter/probe.h"
#include "plan/pmu_counters.h"

/* The driver answers ENOENT or EINVAL, by how its table marks the gap. */
static bool is_lacking(struct catalog *catalog, const struct term *term,
                       const struct encoding *part, bool is_dry_run)
{
    if (is_dry_run)
        return bank_lacks(catalog, part);
    const int result = trial_open(&(struct member){.term = term, .encoding = *part, .asked = part});
    return result == -ENOENT || result == -EINVAL;
}

static void drop_lacking(struct catalog *catalog, struct term *term, bool is_dry_run)
{
    const struct encoding *first = term->parts.items;
    if (term->parts.count < 2 || !first->on_one_core_type || !encoding_is_generic(first) ||
        term_means(term, "cycles") || term_means(term, "instructions"))
        return;
    struct term kept = {0};
    EACH (part, term->parts)
        if (!is_lacking(catalog, term, part, is_dry_run))
            APPEND(catalog->machine->arena, kept.parts, *part);
    if (kept.parts.count)
        term->parts = kept.parts;
}

void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run)
{
    EACH (event, *events) {
        drop_lacking(catalog, &event->term, is_dry_run);
        EACH (operand, event->operands)
            drop_lacking(catalog, operand, is_dry_run);
    }
}
