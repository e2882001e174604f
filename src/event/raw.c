/* Events given by number: a raw code (r1a8) or a type and a config (1:2). */
#include <linux/perf_event.h>

#include "event/terms.h"

enum match code_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const char *head = spec->head.text;
    uint64_t type = PERF_TYPE_RAW;
    uint64_t config = 0;
    size_t first_modifier = 0;
    if (spec->table.text)
        return MATCH_NONE;
    if (spec->parts.count && parse_number(head, &type) && type <= UINT32_MAX &&
        parse_number(spec->parts.items[0].text, &config))
        first_modifier = 1;
    else if (!starts_with(head, "r") || !parse_hex(head + 1, &config))
        return MATCH_NONE;

    struct term term = {0};
    struct encoding encoding = encoding_of_type(lookup->machine, (uint32_t)type, config);
    if (!settings_apply(lookup, &spec->settings, &term, &encoding))
        return MATCH_FAILED;
    return lookup_add(lookup, term, &encoding, first_modifier);
}
