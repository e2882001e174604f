#include "explain/encoding.h"

#include <inttypes.h>

#include "print/json_util.h"

string_list encoding_words(struct arena *arena, const struct encoding *encoding)
{
    string_list words = {0};
    for (size_t i = 0; i < CONFIG_WORDS; i++)
        if (i == 0 || encoding->config[i])
            APPEND(arena, words,
                   arena_printf(arena, "%s=0x%" PRIx64, config_names[i], encoding->config[i]));
    return words;
}

void json_put_encoding(struct arena *arena, json_t **object, const struct encoding *encoding)
{
    json_put_text(arena, object, "pmu", encoding->pmu_name);
    json_put(object, "type", json_integer(encoding->type));
    for (size_t i = 0; i < CONFIG_WORDS; i++)
        if (i < 2 || encoding->config[i])
            json_put(object, config_names[i], json_hex(encoding->config[i]));
}
