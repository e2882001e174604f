#include "event/vendor_errors.h"

#include <string.h>

#include "vendor/cpu_models.h"

static void hint_umasks(struct lookup *lookup, const struct miss *miss)
{
    const char *name = miss->event->name;
    struct suggestion suggestion = {.typed = miss->stranger};
    string_list umasks = {0};
    EACH (umask, miss->event->umasks) {
        APPEND(lookup->arena, umasks, umask->name);
        suggestion_offer(&suggestion, umask->name);
    }
    if (text_equal_nocase(name, "CPU_CLK_UNHALTED") && text_equal_nocase(miss->stranger, "REF_TSC"))
        error_hint(lookup->error, "did you mean 'UNHALTED_REFERENCE_CYCLES'?");
    else if (suggestion.best[0] && suggestion.distance <= 2)
        error_hint(lookup->error, "did you mean '%s:%s'?", name, suggestion.best);
    else if (umasks.count)
        error_hint(lookup->error, "the unit masks of %s are %s", name,
                   list_join(lookup->arena, umasks, ", "));
}

enum match vendor_explain_miss(struct lookup *lookup, const struct miss *miss)
{
    const struct spec *spec = lookup->spec;
    const struct word *at = &spec->head;
    EACH (part, spec->parts)
        if (part == spec->parts.items || text_equal_nocase(part->text, miss->stranger))
            at = part;
    (void)fail_unknown(lookup->error, at->location, "cannot encode '%s' for %s: %s",
                       spec->whole.text, miss->table->name, miss->cause);
    if (text_starts_with_nocase(miss->stranger, "cpu="))
        error_hint(lookup->error, "leave out PAPI's cpu=, and choose CPUs with -C");
    else if (strchr(miss->stranger, '=') && miss->event->modifiers.count)
        error_hint(lookup->error, "the modifiers of %s are %s", miss->event->name,
                   pmu_event_modifiers_text(lookup->arena, miss->event));
    else
        hint_umasks(lookup, miss);
    return MATCH_FAILED;
}

enum match vendor_refuse_foreign(struct lookup *lookup, const char *owners)
{
    const char *gap = catalog_gap(lookup->catalog);
    const char *reason =
        gap && machine_has_core_pmu(lookup->machine)
            ? arena_printf(lookup->arena, "an event of %s. %s", owners, gap)
            : arena_printf(lookup->arena, "an event of %s, which this machine is not: it is %s",
                           owners, catalog_cpu(lookup->catalog)->title);
    return lookup_refuse(lookup, status_new(STATUS_UNSUPPORTED, reason));
}

/* A distribution's libpfm4 holds its own architecture's tables only, and not the newest. */
enum match vendor_refuse_missing_table(struct lookup *lookup, const char *prefix)
{
    const struct cpu_model *model =
        cpu_model_named(prefix) ? cpu_model_named(prefix) : cpu_model_owning(prefix);
    if (!model)
        return MATCH_NONE;
    const table_list tables = catalog_tables(lookup->catalog);
    EACH (table, tables)
        if ((*table)->box != NO_BOX && cpu_model_has(model, (*table)->name))
            return MATCH_NONE; /* its uncore is known, so the prefix is mistyped */
    if (model != lookup->catalog->model)
        return vendor_refuse_foreign(lookup,
                                     arena_printf(lookup->arena, "%s (%s)", model->title, prefix));
    const char *reason =
        arena_printf(lookup->arena, "libpfm4 has no table %s: install a newer libpfm4", prefix);
    return lookup_refuse(lookup, status_new(STATUS_UNSUPPORTED, reason));
}

void vendor_suggest(struct catalog *catalog, struct suggestion *suggestion)
{
    struct arena *arena = catalog->machine->arena;
    const char *typed = suggestion->typed;
    const size_t length = strcspn(typed, ".");
    const table_list tables = catalog_gap(catalog) ? tables_once(arena, catalog_tables(catalog))
                                                   : catalog_cpu_tables(catalog);
    EACH (table, tables) {
        const pmu_event_list *events = table_events(*table);
        EACH (event, *events)
            suggestion_offer(
                suggestion, typed[length] ? arena_printf(arena, "%s%s", event->name, typed + length)
                                          : event->name);
    }
}
