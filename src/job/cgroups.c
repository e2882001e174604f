#include "job/cgroups.h"

#include <string.h>

#include "base/text.h"

/* Splits at the commas outside a regular expression's {1,2} and [a,b], and keeps empty names. */
static void split_names(struct arena *arena, const char *text, bool has_patterns,
                        string_list *names)
{
    int depth = 0;
    for (const char *at = text;; at++) {
        if (has_patterns)
            depth += (*at == '{' || *at == '[') - (depth > 0 && (*at == '}' || *at == ']'));
        if (*at && (*at != ',' || depth))
            continue;
        APPEND(arena, *names, text_trim(arena, text, (size_t)(at - text)));
        if (!*at)
            return;
        text = at + 1;
    }
}

static size_t typed_before(const string_list *lists, size_t count)
{
    SCOPED_ARENA arena = {0};
    struct spec_list typed = {0};
    struct error ignored; /* they have been parsed once */
    for (size_t i = 0; i < count; i++)
        spec_parse(&arena, (struct source_location){.text = lists->items[i]}, &typed, &ignored);
    return typed.specs.count;
}

static bool tie(const struct machine *machine, const char *mount, const char *name,
                struct spec *specs, size_t count, struct error *error)
{
    if (!*name)
        return true;
    struct cgroup *cgroup = NEW(machine->arena, struct cgroup, 1);
    if (!cgroup)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        specs[i].cgroup = cgroup;
    return cgroup_find(machine, mount, name, cgroup, error);
}

static bool groups_agree(const struct spec_list *list, struct error *error)
{
    for (size_t i = 1; i < list->specs.count; i++) {
        const struct spec *spec = &list->specs.items[i];
        if (spec->group != NO_GROUP && spec->group == spec[-1].group &&
            !cgroups_are_same(spec->cgroup, spec[-1].cgroup))
            return fail_at(error, spec->whole.location,
                           "-G gives the members of one group different cgroups");
    }
    return true;
}

bool cgroups_assign(const struct machine *machine, const cgroup_options *options,
                    const string_list *event_lists, struct spec_list *events,
                    struct spec_list *metrics, struct error *error)
{
    const char *mount = cgroup_mount(machine, error);
    if (!mount)
        return false;
    struct spec *specs = events->specs.items;
    size_t first = 0;
    string_list names = {0};
    EACH (option, *options) {
        split_names(machine->arena, option->names, false, &names);
        if (option + 1 < options->items + options->count && option[1].after == option->after)
            continue;
        if (!arena_ok(machine->arena, error))
            return false;
        if (names.count == 1 && !*names.items[0])
            return fail(error, ERROR_INVALID, "-G needs a cgroup's name; the root is /");
        if (names.count == 1 && !first && option->after == event_lists->count)
            return tie(machine, mount, names.items[0], specs, events->specs.count, error) &&
                   tie(machine, mount, names.items[0], metrics->specs.items, metrics->specs.count,
                       error);
        const size_t count = typed_before(event_lists, option->after) - first;
        if (names.count > count)
            return (count ? fail(error, ERROR_INVALID, "-G names %zu cgroups for %zu event%s",
                                 names.count, count, count == 1 ? "" : "s")
                          : fail(error, ERROR_INVALID, "-G must follow the -e that it is for")) ||
                   with_hint(error, "its names go to the events before it, in order; to count "
                                    "each event in each cgroup, use --for-each-cgroup");
        for (size_t i = 0; i < names.count; i++)
            if (!tie(machine, mount, names.items[i], specs + first + i,
                     names.count == 1 ? count : 1, error))
                return false;
        first += count;
        names.count = 0;
    }
    return groups_agree(events, error);
}

bool cgroups_expand(const struct machine *machine, const string_list *lists, regex_matcher *match,
                    cgroup_list *cgroups, struct error *error)
{
    const char *mount = cgroup_mount(machine, error);
    if (!mount)
        return false;
    string_list patterns = {0};
    EACH (list, *lists)
        split_names(machine->arena, *list, true, &patterns);
    EACH (pattern, patterns)
        if (**pattern && !cgroup_match(machine, mount, *pattern, match, cgroups, error))
            return false;
    return arena_ok(machine->arena, error) &&
           (cgroups->count ||
            fail(error, ERROR_INVALID, "--for-each-cgroup needs a cgroup's name; the root is /"));
}
