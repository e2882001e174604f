#include "event/modifiers.h"

#include <ctype.h>
#include <string.h>

#include "base/count.h"
#include "base/text.h"

static bool add_letter(struct modifiers *modifiers, char letter)
{
    /* Case matters only where both are letters of their own. */
    switch (letter == 'H' ? letter : tolower((unsigned char)letter)) {
    case 'u':
        modifiers->domain |= DOMAIN_USER;
        return true;
    case 'k':
        modifiers->domain |= DOMAIN_KERNEL;
        return true;
    case 'h':
        modifiers->domain |= DOMAIN_HYPERVISOR;
        return true;
    case 'i':
        return modifiers->no_idle = true;
    case 'g':
        return modifiers->guest = true;
    case 'H':
        return modifiers->host = true;
    case 'd':
        return modifiers->pinned = true;
    case 'e':
        return modifiers->exclusive = true;
    case 'w':
        return modifiers->weak = true;
    default: /* perf's letters for sampling, BPF and regrouping change no count */
        return strchr("pPSbX", letter) != NULL;
    }
}

bool is_modifier_text(const char *text)
{
    struct modifiers ignored = {0};
    while (*text && add_letter(&ignored, *text))
        text++;
    return *text == '\0';
}

bool modifiers_add(struct modifiers *modifiers, const struct word *word, struct error *error)
{
    for (size_t i = 0; word->text && word->text[i]; i++) {
        if (add_letter(modifiers, word->text[i]))
            continue;
        struct source_location location = word->location;
        location.offset += i;
        return fail_at(error, location, "unknown modifier in '%s'", word->text) ||
               with_hint(error, "the modifiers are u k h I G H D e W");
    }
    return true;
}

bool modifiers_add_parts(struct modifiers *modifiers, const struct spec *spec, size_t first,
                         struct error *error)
{
    for (size_t i = first; i < spec->parts.count; i++)
        if (!modifiers_add(modifiers, &spec->parts.items[i], error))
            return false;
    return true;
}

static unsigned domain_named(const char *name)
{
    for (unsigned bit = DOMAIN_USER; bit & DOMAIN_ALL; bit <<= 1)
        if (text_equal_nocase(name, domain_text(bit)))
            return bit;
    return text_equal_nocase(name, "all")  ? DOMAIN_ALL
           : text_equal_nocase(name, "hv") ? DOMAIN_HYPERVISOR
                                           : 0;
}

bool domain_parse(struct source_location source, unsigned *domain, struct error *error)
{
    SCOPED_ARENA arena = {0};
    const string_list names = text_split(&arena, source.text, ",+");
    const char *wrong = names.count ? NULL : "";
    *domain = 0;
    EACH (name, names) {
        *domain |= domain_named(*name);
        if (!wrong && !domain_named(*name))
            wrong = *name;
    }
    if (!arena_ok(&arena, error))
        return false;
    if (!wrong)
        return true;
    source.offset = (size_t)(strstr(source.text, wrong) - source.text);
    return fail_at(error, source, "unknown domain '%s'", wrong) ||
           with_hint(error, "use user, kernel, hypervisor or all");
}

void modifiers_inherit(struct modifiers *modifiers, const struct modifiers *outer)
{
    if (!modifiers->domain)
        modifiers->domain = outer->domain;
    modifiers->no_idle |= outer->no_idle;
    modifiers->guest |= outer->guest;
    modifiers->host |= outer->host;
    modifiers->pinned |= outer->pinned;
    modifiers->exclusive |= outer->exclusive;
    modifiers->weak |= outer->weak;
}

bool modifiers_count_alike(const struct modifiers *a, const struct modifiers *b)
{
    return a->domain == b->domain && a->no_idle == b->no_idle && a->guest == b->guest &&
           a->host == b->host;
}

bool modifiers_equal(const struct modifiers *a, const struct modifiers *b)
{
    return modifiers_count_alike(a, b) && a->pinned == b->pinned && a->exclusive == b->exclusive;
}
