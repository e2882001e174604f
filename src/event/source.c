#include "event/source.h"

enum match lookup_add(struct lookup *lookup, struct term term, const struct encoding *encoding,
                      size_t first_modifier)
{
    if (!modifiers_add_parts(&term.modifiers, lookup->spec, first_modifier, lookup->error))
        return MATCH_FAILED;
    if (!term.name)
        term.name = lookup->spec->whole.text;
    if (encoding)
        APPEND(lookup->arena, term.parts, *encoding);
    APPEND(lookup->arena, lookup->found, term);
    return match_if(arena_ok(lookup->arena, lookup->error));
}

enum match lookup_refuse(struct lookup *lookup, struct verdict verdict)
{
    const word_list *parts = &lookup->spec->parts;
    size_t first_modifier = parts->count;
    while (first_modifier && is_modifier_text(parts->items[first_modifier - 1].text))
        first_modifier--;
    return lookup_add(lookup, (struct term){.verdict = verdict}, NULL, first_modifier);
}
