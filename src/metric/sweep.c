#include "metric/sweep.h"

#include <string.h>

#include "base/text.h"
#include "metric/resolve.h"

static const char *short_name(const char *name)
{
    static const char prefix[] = "uncore_";
    return text_starts_with_nocase(name, prefix) ? name + strlen(prefix) : name;
}

static pmu_family boxes_named(struct machine *machine, const char *name)
{
    const pmu_family found = machine_family(machine, name);
    pmu_family boxes = {0};
    EACH (pmu, found)
        if ((*pmu)->owners)
            APPEND(machine->arena, boxes, *pmu);
    return boxes;
}

static bool unknown_family(struct machine *machine, const char *unit, struct error *error)
{
    struct arena *arena = machine->arena;
    string_list families = {0};
    EACH (pmu, machine_pmus(machine)->all) {
        const char *name = short_name(pmu_family_name(arena, pmu->name));
        if (pmu_load(machine, pmu) && pmu->owners)
            list_add_once(arena, &families, name);
    }
    if (!families.count)
        return fail(error, ERROR_INVALID,
                    "--sweep: this machine has no uncore PMU in /sys/bus/event_source/devices") ||
               with_hint(error, "VMs have none. On bare metal the kernel needs the driver, such as "
                                "intel_uncore or amd_uncore");
    return fail(error, ERROR_INVALID, "--sweep: this machine has no uncore boxes called '%s'",
                unit) ||
           with_hint(error, "it has %s", list_join(arena, families, ", "));
}

bool sweep_find(struct machine *machine, const char *unit, struct sweep *sweep, struct error *error)
{
    struct arena *arena = machine->arena;
    unit = text_trimmed(arena, unit);
    const bool is_cache = glob_matches_nocase("@(cbox|cbo|cha)", short_name(unit));
    pmu_family boxes = boxes_named(machine, is_cache ? "uncore_cbox" : unit);
    if (is_cache && !boxes.count)
        boxes = boxes_named(machine, "uncore_cha");
    if (!boxes.count)
        return unknown_family(machine, unit, error);
    *sweep = (struct sweep){pmu_family_name(arena, boxes.items[0]->name), boxes};
    if (boxes_named(machine, sweep->family).count > boxes.count)
        return fail(error, ERROR_INVALID, "--sweep takes a family, and '%s' is one box", unit) ||
               with_hint(error, "did you mean '%s'?", short_name(sweep->family));
    return true;
}

static bool all_exist(const struct resolver *resolver, const char *list)
{
    struct resolver trial = *resolver;
    trial.skip_unknown = false;
    event_list events = {0};
    struct error ignored;
    if (!resolve_text(&trial, list, &events, &ignored))
        return false;
    return FIND(event, events, event->evsel.status.code == STATUS_UNSUPPORTED) == NULL;
}

bool sweep_defaults(const struct resolver *resolver, const struct sweep *sweep, string_list *lists,
                    struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    const definition_list choices = builtin_sweeps(arena, sweep->family);
    EACH (choice, choices)
        if (definition_applies(resolver->catalog, choice) &&
            all_exist(resolver, choice->formula.text))
            return APPEND(arena, *lists, choice->formula.text) || fail_memory(error);

    const size_t before = lists->count;
    const string_list aliases = pmu_entries(resolver->machine, sweep->boxes.items[0], "events");
    EACH (alias, aliases) {
        /* An alias with a parameter that the user must fill in does not resolve. */
        const char *event = arena_printf(arena, "%s/%s/", sweep->family, *alias);
        if (all_exist(resolver, event))
            APPEND(arena, *lists, event);
    }
    return lists->count > before ||
           fail(error, ERROR_INVALID, "--sweep: %s has no default events on this CPU",
                sweep->family) ||
           with_hint(error,
                     "name some with -e: those that 'ctrlist' shows, or codes as in "
                     "%s/event=0x1/",
                     sweep->family);
}

static bool check_event(struct arena *arena, const struct sweep *sweep, const struct event *event,
                        struct error *error)
{
    const char *name = event->stands_in_for ? event->stands_in_for : event->name;
    const evsel_list evsels = event_evsels(event);
    /* A tool clock may be part of a formula, but is no uncore event by itself. */
    bool has_box = event->evsel.status.reason != NULL;
    EACH (evsel, evsels) {
        has_box |= !evsel->is_tool_clock;
        EACH (part, evsel->parts) {
            const char *family = pmu_family_name(arena, part->pmu_name);
            if (text_equal_nocase(family, sweep->family))
                continue;
            if (!encoding_is_uncore(part))
                return fail(error, ERROR_INVALID, "--sweep: '%s' is not an uncore event", name);
            return fail(error, ERROR_INVALID, "--sweep: '%s' is an event of %s, not of %s", name,
                        family, sweep->family);
        }
    }
    return has_box || fail(error, ERROR_INVALID, "--sweep: '%s' is not an uncore event", name);
}

bool sweep_check(struct arena *arena, const struct sweep *sweep, const event_list *events,
                 struct error *error)
{
    EACH (event, *events)
        if (!check_event(arena, sweep, event, error))
            return with_hint(error,
                             "to count a mix, use --per-socket --per-box in place of --sweep");
    return true;
}
