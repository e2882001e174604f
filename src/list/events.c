/* Lists of events, presets and metrics, and what to say when a pattern finds none. */
#include <string.h>

#include "base/text.h"
#include "list/gather.h"
#include "list/probe.h"
#include "list/show.h"
#include "print/escape.h"
#include "vendor/cpu_models.h"

enum { PLACES_NAMED = 8 };

static void note_machine(struct answer *answer, struct view *view)
{
    if (!machine_has_core_pmu(&view->machine))
        answer_note(answer, arena_printf(view->arena,
                                         "%s. To see any CPU's events here, name it: 'ctrlist "
                                         "--pmu power9'; --pmus lists the choices",
                                         no_core_pmu.reason));
    else if (catalog_gap(&view->catalog))
        answer_note(answer, catalog_gap(&view->catalog));
}

static bool gather_events(struct gathering *gathering, struct error *error)
{
    table_list tables;
    if (!view_tables(gathering->view, &tables, error))
        return false;
    if (!view_is_named(gathering->view)) {
        gather_builtins(gathering, BUILTIN_PRESET);
        gather_generic(gathering);
        gather_sysfs(gathering);
        gather_tracepoints(gathering);
    }
    gather_natives(gathering, &tables);
    return true;
}

static const char *places_text(struct arena *arena, const struct listing *listing)
{
    string_list names = {0};
    EACH (section, listing->sections)
        if (names.count < PLACES_NAMED)
            APPEND(arena, names, section->pmu);
    const char *text = list_join(arena, names, ", ");
    const size_t more = listing->sections.count - names.count;
    return more ? arena_printf(arena, "%s and %zu more", text, more) : text;
}

/* Where else the pattern finds something, with the command that shows it; or NULL. */
static const char *elsewhere(struct view *view, const char *pattern)
{
    struct arena *arena = view->arena;
    const string_list words = {&pattern, 1, 1};
    const char *quoted = escape_command(arena, &words);
    struct gathering other = {.view = view, .patterns = patterns_make(arena, &words), .bare = true};
    const struct listing *found = &other.listing;

    if (cpu_model_named(pattern))
        return arena_printf(arena, "It is a CPU; see: ctrlist --pmu %s", cpu_model_table(pattern));
    const table_list tables = tables_once(arena, catalog_tables(&view->catalog));
    gather_natives(&other, &tables);
    if (found->sections.count)
        return arena_printf(arena, "It is found in %s; see: ctrlist --pmu %s %s",
                            places_text(arena, found),
                            found->sections.count > 1 ? "all" : found->sections.items->pmu, quoted);
    gather_builtins(&other, BUILTIN_PRESET);
    gather_builtins(&other, BUILTIN_METRIC);
    const struct cpu_model *cpu = view->request->pmu ? cpu_model_named(view->request->pmu) : NULL;
    if (found->sections.count)
        return arena_printf(arena, "It is found among the %ss; see: ctrlist%s%s --%ss %s",
                            found->sections.items->pmu, cpu ? " --pmu " : "", cpu ? cpu->table : "",
                            found->sections.items->pmu, quoted);
    gather_generic(&other);
    return found->sections.count
               ? arena_printf(arena, "It is found among the generic events; see: ctrlist %s",
                              quoted)
               : NULL;
}

static const char *near_miss(struct view *view, const char *pattern)
{
    struct gathering all = {.view = view, .bare = true};
    struct suggestion suggestion = {.typed = pattern};
    struct error ignored;
    if (view->request->mode == LIST_EVENTS)
        gather_events(&all, &ignored);
    else
        gather_builtins(&all,
                        view->request->mode == LIST_PRESETS ? BUILTIN_PRESET : BUILTIN_METRIC);
    EACH (section, all.listing.sections)
        EACH (entry, section->entries)
            suggestion_offer(&suggestion, entry->name);
    return suggestion.best[0] ? arena_printf(view->arena, "Did you mean '%s'?", suggestion.best)
                              : "No other table has it either";
}

static void note_compact(struct answer *answer, struct view *view)
{
    table_list tables;
    struct error ignored;
    if (view_tables(view, &tables, &ignored) && tables.count == 1 && tables.items[0]->is_compact)
        answer_note(answer, arena_printf(view->arena,
                                         "the catalog of %s has no descriptions to search; 'make "
                                         "catalogs' builds one that has",
                                         tables.items[0]->name));
}

static void note_unused(struct answer *answer, const struct gathering *gathering)
{
    struct view *view = gathering->view;
    const struct list_request *request = answer->request;
    const char *where = request->mode == LIST_PRESETS   ? "among the presets"
                        : request->mode == LIST_METRICS ? "among the metrics"
                        : request->pmu            ? arena_printf(view->arena, "in %s", request->pmu)
                        : request->catalogs.count ? "in the catalog"
                                                  : "on this machine";
    EACH (pattern, gathering->patterns) {
        if (pattern->used)
            continue;
        const char *advice = elsewhere(view, pattern->typed);
        answer_note(answer, arena_printf(view->arena, "nothing matches '%s' %s. %s", pattern->typed,
                                         where, advice ? advice : near_miss(view, pattern->typed)));
        if (pattern->asks_for_tracepoints && gathering->why_no_tracepoints && !advice)
            answer_note(answer, gathering->why_no_tracepoints);
        if (request->mode == LIST_EVENTS)
            note_compact(answer, view);
    }
}

/* A list of native events is made without choosing a CPU, and formulas need one. */
static bool gather_named_users(struct answer *answer, struct gathering *gathering)
{
    const struct list_request *request = answer->request;
    struct view chosen;
    if (!request->definition_files.count)
        return true;
    if (!view_open_named(&chosen, answer->arena, request, &answer->error))
        return false;
    gather_users(gathering, request->check ? gathering->view : &chosen);
    return true;
}

static bool gather(struct answer *answer, struct gathering *gathering)
{
    const struct list_request *request = answer->request;
    struct view *view = gathering->view;
    if (request->mode == LIST_EVENTS)
        return view_open(view, answer->arena, request, NULL, &answer->error) &&
               gather_named_users(answer, gathering) && gather_events(gathering, &answer->error);
    if (!view_open_named(view, answer->arena, request, &answer->error))
        return false;
    if (request->check && view->catalog.pmu)
        return fail(&answer->error, ERROR_INVALID,
                    "--check opens events on this machine, and these formulas are for %s",
                    view->catalog.pmu) ||
               with_hint(&answer->error, "leave out --check, or do not name a CPU");
    gather_users(gathering, view);
    gather_builtins(gathering, request->mode == LIST_PRESETS ? BUILTIN_PRESET : BUILTIN_METRIC);
    return true;
}

static size_t count_shown(const struct list_request *request, const struct listing *listing)
{
    size_t count = 0;
    EACH (section, listing->sections)
        EACH (entry, section->entries)
            count += !request->names_only || !request->check || entry->state == STATE_OPENABLE;
    return count;
}

bool answer_events(struct answer *answer)
{
    const struct list_request *request = answer->request;
    struct view view;
    struct gathering gathering = {.view = &view,
                                  .patterns = patterns_make(answer->arena, &request->words),
                                  .bare = request->names_only && !request->check};
    struct listing *listing = &gathering.listing;
    if (!gather(answer, &gathering) ||
        (request->check && !probe_listing(&view, listing, &answer->notes, &answer->error)))
        return false;
    listing->states_differ |= request->mode != LIST_EVENTS || !view_is_named(&view);
    answer->found = count_shown(request, listing) > 0;
    if (request->names_only) {
        show_names(answer, listing);
        return true;
    }

    if (answer->found && (request->check || !view_is_named(&view)))
        note_machine(answer, &view);
    note_unused(answer, &gathering);
    answer_warnings(answer, &view);
    (request->json ? show_json : show_text)(answer, listing);
    return true;
}
