#include "check/overhead/entries.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "event/generic.h"
#include "event/spec.h"
#include "metric/resolve.h"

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

bool entries_add(struct catalog *catalog, const char *list, string_list *entries,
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
