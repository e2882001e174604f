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

static bool is_glob(const struct spec *spec)
{
    return !spec->has_terms && text_is_glob(spec->whole.text);
}

/* The resolver's globs are over presets, a vendor's events and tracepoints, and not these. */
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

static bool entries_add(struct catalog *catalog, const char *list, string_list *entries,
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
        if (!is_group && is_glob(first)) {
            if (!add_glob(&resolver, first, entries, error))
                return false;
            continue;
        }
        /* Resolved here so that a mistake gets its caret, before anything is measured. */
        const struct spec_list piece = {{first, count, count}, all.groups};
        if (!resolve_events(&resolver, &piece, &(event_list){0}, error))
            return false;
        APPEND(arena, *entries, is_group ? group_text(arena, &piece) : first->whole.text);
    }
    return arena_ok(arena, error);
}

/* Software events never run out of counters, and each one makes a read dearer. */
enum { MAX_SET_EVENTS = 16 };

struct overhead_sweep {
    struct arena *arena;
    struct overhead *overhead;
    const char *no_user_reads;
    string_list entries;
    size_t next;
    struct error *error;
};

static bool library_failed(struct error *error)
{
    return fail(error, ERROR_SYSTEM, "%s", ctr_error());
}

static int create(ctr_set **set, unsigned flags)
{
    const struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .flags = flags};
    return ctr_create(set, &options);
}

/* Adds entries until one finds no room, and returns how many values the set then has. */
static size_t fill(struct overhead_sweep *sweep, ctr_set *set, string_list *taken)
{
    size_t count = 0;
    for (; sweep->next < sweep->entries.count && count < MAX_SET_EVENTS; sweep->next++) {
        const char *entry = sweep->entries.items[sweep->next];
        const int result = ctr_add(set, entry);
        if (count && (result == -ENOSPC || result == -EMFILE))
            break;
        if (result < 0) {
            APPEND(sweep->arena, sweep->overhead->skipped_events,
                   (struct skipped_item){entry, library_reason(sweep->arena)});
            continue;
        }
        count = (size_t)result;
        APPEND(sweep->arena, *taken, entry);
    }
    return count;
}

static bool measure_by_syscall(const struct overhead_sweep *sweep, const string_list *taken,
                               size_t count, struct set_costs *costs)
{
    ctr_set *set = NULL;
    const bool started = create(&set, CTR_SYSCALL_READS) == 0 &&
                         ctr_add(set, list_join(sweep->arena, *taken, ",")) == (int)count &&
                         ctr_start(set) == 0;
    if (started)
        trials_run(sweep->arena, sweep->overhead, set, count, false, costs);
    ctr_destroy(set);
    return started || library_failed(sweep->error);
}

static bool measure_next(struct overhead_sweep *sweep)
{
    ctr_set *set = NULL;
    string_list taken = {0};
    struct set_costs costs = {0};
    if (create(&set, 0) < 0)
        return library_failed(sweep->error);
    const size_t count = fill(sweep, set, &taken);
    const bool started = count && ctr_start(set) == 0;
    const bool in_user_space = ctr_read_path(set) == CTR_PATH_USER;
    if (started)
        trials_run(sweep->arena, sweep->overhead, set, count, true, &costs);
    ctr_destroy(set);
    if (!started)
        return !count || library_failed(sweep->error);
    if (!in_user_space)
        costs.reads[CTR_PATH_USER].skip_reason =
            sweep->no_user_reads ? sweep->no_user_reads
                                 : "that is for sets in which each event is one of the CPU's own "
                                   "counters, and never has to share it";
    else if (!measure_by_syscall(sweep, &taken, count, &costs))
        return false;
    APPEND(sweep->arena, sweep->overhead->sets, costs);
    return arena_ok(sweep->arena, sweep->error);
}

static bool measure(struct arena *arena, const struct check_request *request,
                    struct overhead *overhead, struct error *error)
{
    struct machine machine = {.arena = arena, .root = ""};
    struct catalog catalog = {.machine = &machine};
    struct overhead_sweep sweep = {arena, overhead, .error = error};
    *overhead = (struct overhead){request, .regions_are_counted = probes_regions_are_counted()};
    /* Left to the library, libpfm4 would take its options from the environment. */
    (void)libpfm_load();
    EACH (list, request->event_lists)
        if (!entries_add(&catalog, *list, &sweep.entries, &overhead->warnings, error))
            return false;
    if (!request->event_lists.count)
        sweep.entries = text_split(
            arena,
            machine_has_core_pmu(&machine) ? "instructions cycles" : "task-clock page-faults", " ");

    /* Moving would add its own cost, and a hybrid CPU's other cores have other counters. */
    overhead->cpu = sys_stay_on_cpu();
    const struct user_reads user_reads = user_reads_try(&machine);
    sweep.no_user_reads = user_reads.skip_reason;
    overhead->probes = probes_list(arena, user_reads.skip_reason);
    bool done = arena_ok(arena, error);
    while (done && sweep.next < sweep.entries.count)
        done = measure_next(&sweep);
    ctr_destroy(user_reads.set);
    return done && arena_ok(arena, error);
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
    struct overhead overhead;
    if (!measure(writer->arena, request, &overhead, error))
        return EXIT_CHECK_ERROR;
    (request->json ? overhead_write_json : overhead_write_text)(writer, &overhead);
    return has_costs(&overhead) ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}
