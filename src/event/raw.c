/* Events given by number: a raw code (r1a8) or a type and a config (1:2). */
#include <linux/perf_event.h>

#include "event/terms.h"

enum match raw_find(struct lookup *lookup)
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
    else if (!text_starts_with_nocase(head, "r") || !parse_hex(head + 1, &config))
        return MATCH_NONE;

    struct evsel evsel = {0};
    struct encoding encoding = encoding_of_type(lookup->machine, (uint32_t)type, config);
    if (!terms_apply(lookup, &spec->terms, &evsel, &encoding))
        return MATCH_FAILED;
    return lookup_add(lookup, evsel, &encoding, first_modifier);
}
