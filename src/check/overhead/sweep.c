/* Splits the events of ctrcheck overhead into sets that fit the counters, and measures each set. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "check/library.h"
#include "check/overhead/overhead.h"
#include "event/generic.h"
#include "event/spec.h"
#include "machine/pmu.h"
#include "metric/resolve.h"
#include "sys/process.h"
#include "vendor/libpfm.h"

/* The resolver expands globs over presets, vendor events and tracepoints, but not generics. */
static string_list generic_matches(struct arena *arena, const struct spec *spec)
{
    string_list matches = {0};
    const char *modifiers = spec->parts.count ? spec->parts.items->text : "";
    if (spec->table.text || spec->parts.count > 1 || modifiers[strspn(modifiers, "ukh")])
        return matches;
    for (size_t i = 0; i < generic_event_count; i++)
        if (fnmatch(spec->head.text, generic_events[i].name, FNM_CASEFOLD) == 0)
            APPEND(arena, matches,
                   arena_printf(arena, "%s%s%s", generic_events[i].name, *modifiers ? ":" : "",
                                modifiers));
    return matches;
}

static bool add_glob(const struct resolver *resolver, struct spec *spec, string_list *entries,
                     struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    const string_list generic = generic_matches(arena, spec);
    EACH (name, generic)
        APPEND(arena, *entries, *name);
    event_list events = {0};
    if (!resolve_events(resolver, &(struct spec_list){.specs = {spec, 1, 1}}, &events, error))
        return generic.count && error->code != ERROR_MEMORY;
    EACH (event, events)
        if (!event->stands_in_for && (!generic.count || !text_is_glob(event->name)))
            APPEND(arena, *entries, event->name);
    return true;
}

static const char *group_text(struct arena *arena, const struct spec_list *group)
{
    string_list members = {0};
    EACH (spec, group->specs)
        APPEND(arena, members, spec->whole.text);
    const char *modifiers = group->specs.items->group_modifiers.text;
    return arena_printf(arena, "{%s}%s%s", list_join(arena, members, ","), modifiers ? ":" : "",
                        modifiers ? modifiers : "");
}

/* Splits an -e list into entries for ctr_add(): each event, each {group}, each match of a glob. */
static bool add_entries(struct catalog *catalog, const char *list, string_list *entries,
                        string_list *warnings, struct error *error)
{
    struct arena *arena = catalog->machine->arena;
    const struct resolver resolver = {.machine = catalog->machine,
                                      .catalog = catalog,
                                      .domain = DOMAIN_USER,
                                      .warnings = warnings};
    struct spec_list all = {0};
    if (!spec_parse(arena, (struct source_location){.label = "-e", .text = list}, &all, error))
        return false;
    for (size_t at = 0, count = 0; at < all.specs.count; at += count) {
        struct spec *first = &all.specs.items[at];
        const bool is_group = first->group != NO_GROUP;
        count = 1;
        while (is_group && at + count < all.specs.count && first[count].group == first->group)
            count++;
        if (!is_group && !first->has_terms && text_is_glob(first->whole.text)) {
            if (!add_glob(&resolver, first, entries, error))
                return false;
            continue;
        }
        /* The events are resolved now, so that a mistake is reported before any is measured. */
        const struct spec_list piece = {{first, count, count}, all.groups};
        if (!resolve_events(&resolver, &piece, &(event_list){0}, error))
            return false;
        APPEND(arena, *entries, is_group ? group_text(arena, &piece) : first->whole.text);
    }
    return arena_ok(arena, error);
}

/* Software events never run out of counters, but each one makes a read slower. */
enum { MAX_SET_EVENTS = 16 };

/*
 * Moves entries from the front of pending into the set until one does not fit, and lists them in
 * taken. Returns how many values the set then has.
 */
static size_t fill_set(struct overhead *overhead, ctr_set *set, string_list *pending,
                       string_list *taken)
{
    size_t count = 0;
    for (; pending->count && count < MAX_SET_EVENTS; pending->items++, pending->count--) {
        const char *entry = pending->items[0];
        const int result = ctr_add(set, entry);
        if (count && (result == -ENOSPC || result == -EMFILE))
            break;
        if (result < 0) {
            APPEND(overhead->arena, overhead->skipped_events,
                   (struct skipped_item){entry, library_reason(overhead->arena)});
            continue;
        }
        count = (size_t)result;
        APPEND(overhead->arena, *taken, entry);
    }
    return count;
}

/* Measures the next pending entries, in a set that the caller destroys. False if a call failed. */
static bool measure_set(struct overhead *overhead, string_list *pending, ctr_set **set)
{
    struct ctr_options options = {.size = sizeof options, .domain = CTR_USER};
    string_list taken = {0};
    struct set_costs costs = {0};
    if (ctr_create(set, &options) < 0)
        return false;
    const size_t count = fill_set(overhead, *set, pending, &taken);
    if (!count)
        return true;
    if (ctr_start(*set) < 0)
        return false;
    const enum ctr_path path = ctr_read_path(*set);
    trials_run(overhead, *set, count, true, &costs);
    if (path == CTR_PATH_USER) {
        /* The same events are measured again with reads by system call, for comparison. */
        ctr_destroy(*set);
        options.flags = CTR_SYSCALL_READS;
        const char *events = list_join(overhead->arena, taken, ",");
        if (ctr_create(set, &options) < 0 || ctr_add(*set, events) != (int)count ||
            ctr_start(*set) < 0)
            return false;
        trials_run(overhead, *set, count, false, &costs);
    } else {
        costs.no_user_reads = overhead->no_user_reads
                                  ? overhead->no_user_reads
                                  : "every event in the set must have a core counter to itself";
    }
    APPEND(overhead->arena, overhead->sets, costs);
    return true;
}

static bool measure(struct overhead *overhead, struct error *error)
{
    struct arena *arena = overhead->arena;
    struct machine machine = {.arena = arena, .root = ""};
    struct catalog catalog = {.machine = &machine};
    string_list pending = {0};
    /* If the library loaded libpfm4 first, libpfm4 would take its options from the environment. */
    (void)libpfm_load();
    EACH (list, overhead->request->event_lists)
        if (!add_entries(&catalog, *list, &pending, &overhead->warnings, error))
            return false;
    if (!overhead->request->event_lists.count) {
        const bool has_pmu = machine_has_core_pmu(&machine);
        pending =
            text_split(arena, has_pmu ? "instructions,cycles" : "task-clock,page-faults", ",");
    }

    /* A migration would add its own cost, and a hybrid CPU's other cores have other counters. */
    overhead->cpu = sys_stay_on_cpu();
    const struct user_reads user_reads = user_reads_try(&machine);
    overhead->no_user_reads = user_reads.skip_reason;
    probes_add_calls(overhead);
    probes_add_instructions(arena, &overhead->probes, user_reads.skip_reason);
    EACH (probe, overhead->probes)
        if (probe->skip_reason)
            APPEND(arena, overhead->skipped_probes,
                   (struct skipped_item){probe->name, probe->skip_reason});
    bool ok = arena_ok(arena, error);
    while (ok && pending.count) {
        ctr_set *set = NULL;
        ok = measure_set(overhead, &pending, &set) ? arena_ok(arena, error)
                                                   : fail(error, ERROR_SYSTEM, "%s", ctr_error());
        ctr_destroy(set);
    }
    ctr_destroy(user_reads.set);
    return ok;
}

static bool has_costs(const struct overhead *overhead)
{
    EACH (costs, overhead->sets)
        EACH (event, costs->events)
            EACH (cost, event->costs)
                if (cost->stats.n)
                    return true;
    return false;
}

int overhead_run(const struct check_request *request, const struct writer *writer,
                 struct error *error)
{
    struct overhead overhead = {.arena = writer->arena, .request = request};
    if (!measure(&overhead, error))
        return EXIT_CHECK_ERROR;
    if (request->json)
        overhead_write_json(writer, &overhead);
    else
        overhead_write_text(writer, &overhead);
    return has_costs(&overhead) ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}
