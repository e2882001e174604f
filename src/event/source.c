#include "event/source.h"

enum match lookup_add(struct lookup *lookup, struct evsel evsel, const struct encoding *encoding,
                      size_t first_modifier)
{
    if (!modifiers_add_parts(&evsel.modifiers, lookup->spec, first_modifier, lookup->error))
        return MATCH_FAILED;
    if (!evsel.name)
        evsel.name = lookup->spec->whole.text;
    if (encoding)
        APPEND(lookup->arena, evsel.parts, *encoding);
    APPEND(lookup->arena, lookup->found, evsel);
    return match_if(arena_ok(lookup->arena, lookup->error));
}

enum match lookup_refuse(struct lookup *lookup, struct count_status status)
{
    const word_list *parts = &lookup->spec->parts;
    size_t first_modifier = parts->count;
    while (first_modifier && is_modifier_text(parts->items[first_modifier - 1].text))
        first_modifier--;
    return lookup_add(lookup, (struct evsel){.status = status}, NULL, first_modifier);
}
