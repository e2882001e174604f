/* Tracepoints: subsystem:name, where either may be a glob. */
#include <linux/perf_event.h>
#include <string.h>

#include "event/source.h"
#include "machine/tracefs.h"

static bool looks_like_tracepoint(const struct spec *spec)
{
    return !spec->table.text && !spec->has_terms && spec->parts.count > 0;
}

static bool is_glob(const struct spec *spec)
{
    return text_is_glob(spec->head.text) || text_is_glob(spec->parts.items[0].text);
}

/* The kernel reports these with the user's registers, so they count in user mode. */
static bool fires_in_user_mode(const char *subsystem)
{
    return glob_matches_nocase("@(syscalls|uprobes|probe_*|sdt_*)", subsystem);
}

static const char *expanded_name(const struct lookup *lookup, const struct tracepoint *point)
{
    const word_list *parts = &lookup->spec->parts;
    const char *name = arena_printf(lookup->arena, "%s:%s", point->subsystem, point->name);
    for (size_t i = 1; i < parts->count; i++)
        name = arena_printf(lookup->arena, "%s:%s", name, parts->items[i].text);
    return name;
}

enum match tracepoint_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    struct count_status status = {0};
    const char *events =
        looks_like_tracepoint(spec) ? tracefs_events(lookup->machine, &status) : NULL;
    if (!events)
        return MATCH_NONE;
    const tracepoint_list points =
        tracefs_match(lookup->machine, events, spec->head.text, spec->parts.items[0].text, &status);
    if (status.reason)
        return lookup_refuse(lookup, status);
    EACH (point, points) {
        const struct encoding encoding =
            encoding_of_type(lookup->machine, PERF_TYPE_TRACEPOINT, point->id);
        const struct evsel evsel = {.name = is_glob(spec) ? expanded_name(lookup, point) : NULL,
                                    .format_file =
                                        arena_printf(lookup->arena, "%s/%s/%s/format", events,
                                                     point->subsystem, point->name),
                                    .kernel_only = !fires_in_user_mode(point->subsystem)};
        if (lookup_add(lookup, evsel, &encoding, 1) == MATCH_FAILED)
            return MATCH_FAILED;
    }
    return points.count ? MATCH_FOUND : MATCH_NONE;
}

enum match tracepoint_assume(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    struct count_status status = {0};
    /* "cycels:u" is a typing error, and "EVENT_NAME:MASK" is in a vendor's style. */
    if (!looks_like_tracepoint(spec) || is_modifier_text(spec->parts.items[0].text) ||
        (strchr(spec->head.text, '_') && strpbrk(spec->head.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) ||
        tracefs_events(lookup->machine, &status))
        return MATCH_NONE;
    return lookup_refuse(lookup, status);
}

void tracepoint_suggest(struct machine *machine, struct suggestion *suggestion)
{
    struct count_status ignored;
    const char *events = tracefs_events(machine, &ignored);
    if (!events)
        return;
    const string_list subsystems = tracefs_names(machine, events, "*");
    EACH (subsystem, subsystems) {
        const char *directory = arena_printf(machine->arena, "%s/%s", events, *subsystem);
        const string_list names = tracefs_names(machine, directory, "*");
        EACH (name, names)
            suggestion_offer(suggestion, arena_printf(machine->arena, "%s:%s", *subsystem, *name));
    }
}
