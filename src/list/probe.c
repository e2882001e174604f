#include "list/probe.h"

#include "base/text.h"
#include "counter/core_types.h"
#include "counter/counters.h"
#include "counter/probe.h"

/* An event that needs a unit mask is tried with the first that will do. */
static const char *countable_name(const struct section *section, const struct entry *entry)
{
    struct pmu_event_code code;
    if (!entry->pmu_event)
        return entry->name;
    if (entry->matched.count &&
        !table_encode(section->table, entry->pmu_event, entry->matched.items[0]->name, &code))
        return code.name;
    const pmu_event_code_list variants = table_variants(section->table, entry->pmu_event);
    return variants.count ? variants.items[0].name : NULL;
}

static bool open_events(struct view *view, const event_list *events, struct count_status *status,
                        struct error *error)
{
    const pid_t self = 0;
    struct counters counters = {0};
    const struct plan_request request = {
        .events = events, .catalog = &view->catalog, .try_group = probe_group};
    const struct plan *plan = plan_make(view->arena, &request, error);
    if (!plan || !counters_open(&counters, &view->machine, plan, 0, &self, error))
        return false;
    for (size_t i = 0; i < plan->counter_slots; i++)
        *status = status_weaker(*status, counters.slots[i].status);
    counters_close(&counters);
    return true;
}

static bool probe_entry(struct view *view, const struct section *section, struct entry *entry,
                        string_list *notes, struct error *error)
{
    const char *name = countable_name(section, entry);
    event_list events;
    if (!name) /* only the user can choose the unit masks or settings that it needs together */
        return true;
    if (!view_resolve(view, name, 0, &events, error)) {
        entry->state = STATE_REFUSED;
        entry->status = status_new(STATUS_UNSUPPORTED, arena_copy(view->arena, error->message));
        return error->code != ERROR_MEMORY;
    }
    core_types_drop_lacking(&view->catalog, &events, false);
    const struct evsel *evsel = &events.items[0].evsel;
    struct count_status status = evsel->status;
    if (status_has_value(status.code) && !open_events(view, &events, &status, error))
        return false;
    if (!status_has_value(status.code)) {
        entry->state = STATE_REFUSED;
        entry->status = status;
        return true;
    }
    entry->state = STATE_OPENABLE;
    if (evsel->narrowed)
        list_add_once(view->arena, notes, evsel->narrowed);
    return true;
}

bool probe_listing(struct view *view, struct listing *listing, string_list *notes,
                   struct error *error)
{
    listing->states_differ = true;
    EACH (section, listing->sections)
        EACH (entry, section->entries)
            if (entry->state == STATE_PRESENT && !probe_entry(view, section, entry, notes, error))
                return false;
    return true;
}
