/* Lists events, presets and metrics, tries them for --check, and advises if nothing matches. */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "counter/counters.h"
#include "counter/probe.h"
#include "list/listing.h"
#include "metric/imported.h"
#include "print/escape.h"
#include "vendor/cpu_models.h"

enum { MAX_PMUS_NAMED = 8 };

/* Adds all that the request's mode lists, except for user-defined events. */
static void gather_for_mode(const struct list_command *command, struct listing *listing)
{
    const enum list_mode mode = command->request.mode;
    if (mode != LIST_EVENTS) {
        gather_builtins(listing, mode == LIST_PRESETS ? BUILTIN_PRESET : BUILTIN_METRIC);
        if (mode == LIST_METRICS) {
            gather_imported_metrics(listing);
            gather_groups(listing);
        }
        return;
    }
    if (!list_names_tables(&command->request)) {
        gather_builtins(listing, BUILTIN_PRESET);
        gather_generic(listing);
        gather_sysfs(listing);
        gather_tracepoints(listing);
    }
    EACH (table, command->tables)
        gather_table(listing, *table);
    EACH (cpu, command->cpus)
        gather_catalog(listing, *cpu);
}

static bool gather(struct list_command *command, struct listing *listing)
{
    const struct list_request *request = &command->request;
    struct list_context *context = &command->context;
    if (request->check && context->catalog.pmu)
        return fail(&command->error, ERROR_INVALID,
                    "--check opens events on this machine, and these formulas are for %s",
                    context->catalog.pmu) ||
               with_hint(&command->error, "leave out --check, or do not name a CPU");
    /* Vendor events are listed for the machine's CPU, but formulas are for the CPU that is named.
     */
    struct list_context named;
    if (request->mode == LIST_EVENTS && request->definition_files.count && !request->check) {
        if (!list_context_open(&named, command, NULL, &command->error))
            return false;
        context = &named;
    }
    gather_users(listing, context);
    gather_for_mode(command, listing);
    return true;
}

/* The name to open for --check. An event that needs a unit mask gets the first valid one. Returns
 * NULL for a group, and for an event that needs a combination of unit masks or terms that only the
 * user knows. */
static const char *countable_name(const struct list_section *section,
                                  const struct list_entry *entry)
{
    struct pmu_event_code code;
    if (section->kind == ENTRY_GROUP)
        return NULL;
    if (section->kind == ENTRY_METRIC && section->cpu && !strstr(entry->name, "::"))
        return arena_printf(section->cpu->arena, IMPORTED_TABLE "::%s", entry->name);
    if (!entry->pmu_event)
        return entry->name;
    if (entry->matched.count &&
        !table_encode(section->table, entry->pmu_event, entry->matched.items[0]->name, &code))
        return code.name;
    const pmu_event_code_list variants = table_variants(section->table, entry->pmu_event);
    return variants.count ? variants.items[0].name : NULL;
}

static bool open_events(struct list_context *context, const event_list *events,
                        struct count_status *status, struct error *error)
{
    const pid_t self = 0;
    struct counters counters = {0};
    const struct plan_request request = {
        .events = events, .catalog = &context->catalog, .try_group = probe_group};
    const struct plan *plan = plan_make(context->arena, &request, error);
    if (!plan || !counters_open(&counters, &context->machine, plan, 0, &self, error))
        return false;
    for (size_t i = 0; i < plan->counter_slots; i++)
        *status = status_weaker(*status, counters.slots[i].status);
    counters_close(&counters);
    return true;
}

/* Opens the event as ctrstat would, and marks the entry as openable or refused. */
static bool probe_entry(struct list_command *command, const struct list_section *section,
                        struct list_entry *entry)
{
    struct list_context *context = &command->context;
    struct error *error = &command->error;
    const char *name = countable_name(section, entry);
    event_list events;
    if (!name)
        return true;
    if (!list_context_resolve(context, name, 0, &events, error)) {
        entry->state = STATE_REFUSED;
        entry->status = status_new(STATUS_UNSUPPORTED, arena_copy(context->arena, error->message));
        return error->code != ERROR_MEMORY;
    }
    core_types_drop_lacking(&context->catalog, &events, false);
    const struct evsel *evsel = &events.items[0].evsel;
    struct count_status status = evsel->status;
    if (status_has_value(status.code) && !open_events(context, &events, &status, error))
        return false;
    if (!status_has_value(status.code)) {
        entry->state = STATE_REFUSED;
        entry->status = status;
        return true;
    }
    entry->state = STATE_OPENABLE;
    if (evsel->narrowed)
        list_note(command, "%s", evsel->narrowed);
    return true;
}

/* Lists what --pmu takes for each section. A CPU goes by its short name for both spellings. */
static string_list pmus_of(struct arena *arena, const struct listing *listing)
{
    string_list names = {0};
    EACH (section, listing->sections)
        list_add_once(arena, &names,
                      section->cpu ? cpu_choice_name(&section->cpu->catalog) : section->pmu);
    return names;
}

static const char *pmus_text(struct arena *arena, string_list names)
{
    const char *text = text_join(arena, names.items, MIN(names.count, MAX_PMUS_NAMED), ", ");
    return names.count > MAX_PMUS_NAMED
               ? arena_printf(arena, "%s and %zu more", text, names.count - MAX_PMUS_NAMED)
               : text;
}

/* Says where else the pattern matches, with the command that shows it. Returns NULL if nowhere. */
static const char *find_elsewhere(struct list_command *command, const char *pattern)
{
    struct list_context *context = &command->context;
    struct arena *arena = context->arena;
    const string_list words = {&pattern, 1, 1};
    const char *quoted = escape_command(arena, &words);
    struct listing other = listing_new(context, &words, true);

    if (cpu_model_named(pattern))
        return arena_printf(arena, "It is a CPU; see: ctrlist --pmu %s", cpu_model_table(pattern));
    const table_list tables = first_of_each_family(arena, catalog_tables(&context->catalog));
    EACH (table, tables)
        gather_table(&other, *table);
    const context_list cpus = list_vendor_cpus(context, "");
    EACH (cpu, cpus)
        gather_catalog(&other, *cpu);
    const string_list pmus = pmus_of(arena, &other);
    if (pmus.count)
        return arena_printf(arena, "It is found in %s; see: ctrlist --pmu %s %s",
                            pmus_text(arena, pmus), pmus.count > 1 ? "all" : pmus.items[0], quoted);
    const bool names_cpu = context->request->pmu && command->cpus.count == 1;
    if (names_cpu)
        other.context = command->cpus.items[0];
    gather_builtins(&other, BUILTIN_PRESET);
    gather_builtins(&other, BUILTIN_METRIC);
    gather_imported_metrics(&other);
    gather_groups(&other);
    const char *pmu = context->request->pmu;
    const struct cpu_model *model = pmu ? cpu_model_named(pmu) : NULL;
    const char *cpu = model ? model_choice_name(arena, model) : NULL;
    if (names_cpu)
        cpu = cpu_choice_name(&other.context->catalog);
    if (other.sections.count) {
        const char *kinds = other.sections.items->kind == ENTRY_PRESET ? "presets" : "metrics";
        return arena_printf(arena, "It is found among the %s; see: ctrlist%s%s --%s %s", kinds,
                            cpu ? " --pmu " : "", cpu ? cpu : "", kinds, quoted);
    }
    gather_generic(&other);
    if (other.sections.count)
        return arena_printf(arena, "It is found among the generic events; see: ctrlist %s", quoted);
    return NULL;
}

static const char *suggest_name(struct list_command *command, const char *pattern)
{
    struct listing all = listing_new(&command->context, &(string_list){0}, true);
    struct suggestion suggestion = {.typed = pattern};
    gather_for_mode(command, &all);
    EACH (section, all.sections)
        EACH (entry, section->entries)
            suggestion_offer(&suggestion, entry->name);
    return suggestion.best[0] ? arena_printf(command->arena, "Did you mean '%s'?", suggestion.best)
                              : "No other table has it either";
}

static const char *where_searched(struct arena *arena, const struct list_request *request)
{
    if (request->mode != LIST_EVENTS)
        return request->mode == LIST_PRESETS ? "among the presets" : "among the metrics";
    if (request->pmu)
        return arena_printf(arena, "in %s", request->pmu);
    return request->catalogs.count ? "in the catalog" : "on this machine";
}

static void note_unmatched(struct list_command *command, const struct listing *listing,
                           const struct pattern *pattern)
{
    const char *advice = find_elsewhere(command, pattern->typed);
    list_note(command, "nothing matches '%s' %s. %s", pattern->typed,
              where_searched(command->arena, &command->request),
              advice ? advice : suggest_name(command, pattern->typed));
    if (pattern->asks_for_tracepoints && listing->why_no_tracepoints && !advice)
        list_note(command, "%s", listing->why_no_tracepoints);
    if (listing->lacks_descriptions && !advice)
        list_note(command,
                  "perf's names were searched without descriptions; 'ctrlist --import' adds them");
    if (command->request.mode == LIST_METRICS && !catalog_metrics(&command->context.catalog).count)
        list_note(command, "no metrics were imported for this CPU; 'ctrlist --import' adds perf's");
    if (command->tables.count == 1 && command->tables.items[0]->is_compact)
        list_note(
            command,
            "the catalog of %s has no descriptions to search; 'make catalogs' builds one that has",
            command->tables.items[0]->name);
}

static void note_missing_pmu(struct list_command *command)
{
    struct list_context *context = &command->context;
    if (!machine_has_core_pmu(&context->machine))
        list_note(command,
                  "%s. To see any CPU's events here, name it: 'ctrlist --pmu power9'; "
                  "--pmus lists the choices",
                  no_core_pmu.reason);
    else if (!catalog_reader(&context->catalog) && catalog_why_no_table(&context->catalog))
        list_note(command, "%s", catalog_why_no_table(&context->catalog));
}

bool list_events(struct list_command *command)
{
    const struct list_request *request = &command->request;
    const bool is_about_machine = request->check || !list_names_tables(request);
    struct listing listing =
        listing_new(&command->context, &request->words, request->names_only && !request->check);
    listing.shows_states = is_about_machine || request->mode != LIST_EVENTS;
    if (!gather(command, &listing))
        return false;
    EACH (section, listing.sections) {
        EACH (entry, section->entries) {
            if (request->check && entry->state == STATE_PRESENT &&
                !probe_entry(command, section, entry))
                return false;
            /* With --check, --names writes only the events that opened. */
            command->found |=
                !request->names_only || !request->check || entry->state == STATE_OPENABLE;
        }
    }
    if (!request->names_only) {
        if (command->found && is_about_machine)
            note_missing_pmu(command);
        EACH (pattern, listing.patterns)
            if (!pattern->used)
                note_unmatched(command, &listing, pattern);
    }
    listing_write(command, &listing);
    return true;
}
