#include "event/vendor_words.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* A term that a kind of PMU lacks is empty. */
static const struct hardware_modifier {
    char word[12];
    char core_term[12], uncore_term[8];
    bool needs_value;
} hardware_modifiers[] = {
    {"c", "cmask", "thresh", true},  {"cmask", "cmask", "cmask", true},
    {"t", "any", "thresh", false},   {"any", "any", "", false},
    {"thresh", "", "thresh", true},  {"i", "inv", "inv", false},
    {"inv", "inv", "inv", false},    {"e", "edge", "edge", false},
    {"edge", "edge", "edge", false}, {"eq", "eq", "", false},
    {"intx", "in_tx", "", false},    {"intxcp", "in_tx_cp", "", false},
    {"ldlat", "ldlat", "", true},
};

/* libpfm4 writes c=1, and Intel's metrics write c1. Alone, I and E are perf's letters. */
static bool as_term(struct arena *arena, const struct word *word, bool is_core, struct term *term)
{
    const size_t length = strcspn(word->text, "=0123456789");
    const char *key = arena_slice(arena, word->text, length);
    const char *value =
        word->text[length] ? word->text + length + (word->text[length] == '=') : NULL;
    if (!value && is_modifier_text(key) && !(length == 1 && islower((unsigned char)*key)))
        return false;
    for (size_t i = 0; i < LENGTH(hardware_modifiers); i++) {
        const struct hardware_modifier *modifier = &hardware_modifiers[i];
        const char *name = is_core ? modifier->core_term : modifier->uncore_term;
        if (!text_equal_nocase(key, modifier->word) || !*name)
            continue;
        *term = (struct term){{name, word->location}, {value, word->location}};
        /* ANY is also a common unit mask, so only any=1 is the modifier. */
        return value || !(modifier->needs_value || text_equal_nocase(key, "any"));
    }
    return false;
}

struct vendor_words vendor_words_sort(struct arena *arena, const struct spec *spec, size_t first,
                                      bool is_x86, bool is_core)
{
    struct vendor_words words = {0};
    for (size_t i = first; i < spec->parts.count && !words.unknown; i++) {
        const struct word *word = &spec->parts.items[i];
        struct term term;
        if (is_x86 && as_term(arena, word, is_core, &term))
            APPEND(arena, words.terms, term);
        else if (is_x86 && glob_matches_nocase("@(sup|user)", word->text)) /* Intel's metrics */
            APPEND(arena, words.modifiers,
                   (struct word){text_equal_nocase(word->text, "sup") ? "k" : "u", word->location});
        else if (is_modifier_text(word->text) || is_level_text(word->text))
            APPEND(arena, words.modifiers, *word);
        else
            words.unknown = word;
    }
    return words;
}
