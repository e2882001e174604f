#include "event/native_refusal.h"

#include <string.h>

#include "event/model.h"

enum match native_explain_miss(struct lookup *lookup, const char *umask_typed,
                               const struct miss *miss)
{
    const struct spec *spec = lookup->spec;
    const char *name = miss->event->name;
    struct suggestion suggestion = {.typed = umask_typed};
    string_list umasks = {0};
    EACH (umask, miss->event->umasks) {
        APPEND(lookup->arena, umasks, umask->name);
        suggestion_offer(&suggestion, umask->name);
    }
    const struct word *at = spec->parts.count ? &spec->parts.items[0] : &spec->head;
    (void)fail_unknown(lookup->error, at->place, "cannot encode '%s' for %s: %s", spec->whole.text,
                       miss->table->name, miss->cause);
    if (same_word(name, "CPU_CLK_UNHALTED") && same_word(suggestion.typed, "REF_TSC"))
        error_hint(lookup->error, "did you mean 'UNHALTED_REFERENCE_CYCLES'?");
    else if (suggestion.best[0] && suggestion.distance <= 2 &&
             !native_umask(miss->event, suggestion.typed))
        error_hint(lookup->error, "did you mean '%s:%s'?", name, suggestion.best);
    else if (umasks.count)
        error_hint(lookup->error, "the unit masks of %s are %s", name,
                   list_join(lookup->arena, umasks, ", "));
    return MATCH_FAILED;
}

enum match native_refuse_foreign(struct lookup *lookup, const char *owners)
{
    const char *gap = catalog_gap(lookup->catalog);
    const char *reason =
        gap ? arena_printf(lookup->arena, "an event of %s. %s", owners, gap)
            : arena_printf(lookup->arena, "an event of %s, which this machine is not: it is %s",
                           owners, catalog_cpu(lookup->catalog)->title);
    return lookup_refuse(lookup, (struct verdict){STATUS_UNSUPPORTED, reason});
}

/* A distribution's libpfm4 holds its own architecture's tables only, and not the newest. */
enum match native_refuse_missing_table(struct lookup *lookup, const char *prefix)
{
    const struct model *model = model_named(prefix) ? model_named(prefix) : model_owning(prefix);
    if (!model)
        return MATCH_NONE;
    const table_list tables = catalog_tables(lookup->catalog);
    EACH (table, tables)
        if ((*table)->box != NO_BOX && model_has(model, (*table)->name))
            return MATCH_NONE; /* its uncore is known, so the prefix is mistyped */
    if (model != lookup->catalog->model)
        return native_refuse_foreign(lookup,
                                     arena_printf(lookup->arena, "%s (%s)", model->title, prefix));
    const char *reason =
        arena_printf(lookup->arena, "libpfm4 has no table %s: install a newer libpfm4", prefix);
    return lookup_refuse(lookup, (struct verdict){STATUS_UNSUPPORTED, reason});
}

void native_suggest(struct catalog *catalog, struct suggestion *suggestion)
{
    struct arena *arena = catalog->machine->arena;
    const char *typed = suggestion->typed;
    const size_t length = strcspn(typed, ".");
    const table_list tables = catalog_gap(catalog) ? tables_once(arena, catalog_tables(catalog))
                                                   : catalog_cpu_tables(catalog);
    EACH (table, tables) {
        const native_list *events = table_events(*table);
        EACH (event, *events)
            suggestion_offer(
                suggestion, typed[length] ? arena_printf(arena, "%s%s", event->name, typed + length)
                                          : event->name);
    }
}
