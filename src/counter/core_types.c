#include "counter/core_types.h"

#include <errno.h>

#include "counter/probe.h"
#include "plan/pmu_counters.h"

/* The driver answers ENOENT or EINVAL, by how its table marks the gap. */
static bool is_lacking(struct catalog *catalog, const struct evsel *evsel,
                       const struct encoding *part, bool is_dry_run)
{
    if (is_dry_run)
        return pmu_lacks_event(catalog, part);
    const int result =
        probe_open(&(struct group_member){.evsel = evsel, .encoding = *part, .asked = part});
    return result == -ENOENT || result == -EINVAL;
}

static void drop_lacking(struct catalog *catalog, struct evsel *evsel, bool is_dry_run)
{
    const struct encoding *first = evsel->parts.items;
    if (evsel->parts.count < 2 || !first->on_one_core_type || !encoding_is_generic(first) ||
        evsel_means(evsel, "cycles") || evsel_means(evsel, "instructions"))
        return;
    struct evsel kept = {0};
    EACH (part, evsel->parts)
        if (!is_lacking(catalog, evsel, part, is_dry_run))
            APPEND(catalog->machine->arena, kept.parts, *part);
    if (kept.parts.count)
        evsel->parts = kept.parts;
}

void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run)
{
    EACH (event, *events) {
        drop_lacking(catalog, &event->evsel, is_dry_run);
        EACH (operand, event->operands)
            drop_lacking(catalog, operand, is_dry_run);
    }
}
