#include "event/spec.h"

#include <ctype.h>
#include <string.h>

#include "base/count.h"
#include "base/text.h"

struct spec_parser {
    struct arena *arena;
    struct source_location source;
    const char *at;
    const char *taken; /* the end of the last thing taken, before any spaces */
    struct error *error;
};

#define here(parser) location_at((parser)->source, (parser)->at)

/* Moves past what was taken and any spaces. A line's end is left, as it separates events. */
static void advance(struct spec_parser *parser, size_t length)
{
    parser->taken = parser->at + length;
    parser->at = parser->taken + strspn(parser->taken, " \t\r");
}

static bool take(struct spec_parser *parser, const char *token)
{
    if (!text_starts_with_nocase(parser->at, token))
        return false;
    advance(parser, strlen(token));
    return true;
}

static bool unexpected(const struct spec_parser *parser, const char *wanted)
{
    return fail_at(parser->error, here(parser), "expected %s", wanted);
}

/* Takes the text up to a space, a comma, a brace or one of the characters in stops. */
static bool take_word(struct spec_parser *parser, const char *stops, const char *wanted,
                      struct word *word)
{
    const char *end = parser->at;
    while (*end && !isspace((unsigned char)*end) && !strchr(",{}", *end) && !strchr(stops, *end))
        end++;
    const size_t length = (size_t)(end - parser->at);
    if (length == 0)
        return unexpected(parser, wanted);
    *word = (struct word){arena_slice(parser->arena, parser->at, length), here(parser)};
    advance(parser, length);
    return glob_check(word->text, parser->error);
}

static bool take_value(struct spec_parser *parser, struct word *value)
{
    const char quote = *parser->at;
    if (quote != '\'' && quote != '"')
        return take_word(parser, "/", "a value after '='", value);
    const char *end = strchr(parser->at + 1, quote);
    if (!end)
        return fail_at(parser->error, here(parser), "this quote is never closed");
    const size_t length = (size_t)(end - parser->at) - 1;
    *value = (struct word){arena_slice(parser->arena, parser->at + 1, length), here(parser)};
    advance(parser, length + 2);
    return true;
}

/* In perf, event=NAME is NAME. A value such as c0 is likelier a code that lacks its 0x. */
static bool names_event(const struct term *term)
{
    uint64_t code = 0;
    const char *value = term->value.text;
    return value && text_equal_nocase(term->key.text, "event") && isalpha((unsigned char)*value) &&
           !parse_hex(value, &code);
}

static bool take_terms(struct spec_parser *parser, term_list *terms)
{
    do {
        struct term term = {0};
        parser->at = skip_space(parser->at);
        if (!take_word(parser, "/=", "a term, such as event=0x3c", &term.key))
            return false;
        if (take(parser, "=") && !take_value(parser, &term.value))
            return false;
        if (names_event(&term))
            term = (struct term){.key = term.value};
        APPEND(parser->arena, *terms, term);
    } while (take(parser, ","));
    return true;
}

static bool take_part(struct spec_parser *parser, const char *stops, struct spec *spec)
{
    struct word part;
    if (!take_word(parser, stops, "a modifier or a name after ':'", &part))
        return false;
    APPEND(parser->arena, spec->parts, part);
    return true;
}

/* Takes the ADDRESS or SYMBOL after mem:, with its /LENGTH. A C++ name has "::" and brackets. */
static bool take_watched(struct spec_parser *parser, struct spec *spec)
{
    const char *end = parser->at;
    for (int depth = 0; *end && *end != '\n'; end++) {
        if (end[0] == ':' && end[1] == ':')
            end++;
        else if (text_starts_with_nocase(end, "[abi:"))
            end += strlen("[abi");
        else if (text_starts_with_nocase(end, " const") && end[-1] == ')')
            continue;
        else if (*end == ':' || (depth <= 0 && strchr(",{} \t\r", *end)))
            break;
        depth += (*end == '(' || *end == '<') - (*end == ')' || *end == '>');
    }
    const size_t length = (size_t)(end - parser->at);
    if (length == 0)
        return unexpected(parser, "an address or a symbol after 'mem:'");
    const struct word watched = {arena_slice(parser->arena, parser->at, length), here(parser)};
    APPEND(parser->arena, spec->parts, watched);
    advance(parser, length);
    return glob_check(watched.text, parser->error);
}

/* Takes what follows the first slash of head/terms/modifiers. */
static bool take_slashed(struct spec_parser *parser, struct source_location slash,
                         struct spec *spec)
{
    spec->has_terms = true;
    if (*parser->at && *parser->at != '/' && !take_terms(parser, &spec->terms))
        return false;
    parser->at = skip_space(parser->at);
    const size_t length = strcspn(parser->at, "/,}");
    if (length && parser->at[length] == '/')
        return unexpected(parser, "a comma between terms");
    if (!take(parser, "/"))
        return fail_at(parser->error, slash, "this '/' is never closed") ||
               with_hint(parser->error, "write pmu/term=value,.../");
    if (take(parser, ":") || isalpha((unsigned char)*parser->taken))
        return take_part(parser, ":/", spec);
    return true;
}

bool spec_parse_period(const struct word *value, uint64_t *period, struct error *error)
{
    return (parse_number(value->text, period) && *period <= INT64_MAX / 2) ||
           fail_at(error, value->location,
                   "'period' is the number of events between two samples, below 2^62");
}

/* Takes the rest of /period=N/, as in syscalls:sys_enter_read/period=100/. */
static bool take_period(struct spec_parser *parser, struct spec *spec)
{
    struct word value;
    if (!take_value(parser, &value) ||
        !spec_parse_period(&value, &spec->sample_period, parser->error))
        return false;
    return take(parser, "/") || unexpected(parser, "'/', as only period= can follow this event");
}

static bool take_event(struct spec_parser *parser, int group, struct spec_list *list)
{
    struct spec spec = {.group = group};
    const char *start = parser->at;
    if (!take_word(parser, ":/", "an event name", &spec.head))
        return false;
    if (take(parser, "::")) {
        spec.table = spec.head;
        if (*parser->at == ':')
            return fail_at(parser->error, spec.head.location, "ctrstat has no PAPI component '%s'",
                           spec.head.text) ||
                   with_hint(parser->error, "name the event without it, as ctrlist shows it");
        if (!take_word(parser, ":/", "an event name after '::'", &spec.head))
            return false;
    }
    const struct source_location slash = here(parser);
    if (take(parser, "/")) {
        if (!take_slashed(parser, slash, &spec))
            return false;
    } else {
        if (text_equal_nocase(spec.head.text, "mem") && take(parser, ":") &&
            !take_watched(parser, &spec))
            return false;
        while (take(parser, ":"))
            if (!take_part(parser, ":/", &spec))
                return false;
        if (take(parser, "/period=") && !take_period(parser, &spec))
            return false;
    }
    spec.whole = (struct word){arena_slice(parser->arena, start, (size_t)(parser->taken - start)),
                               location_at(parser->source, start)};
    if (list->specs.count >= EVENT_LIMIT)
        return fail(parser->error, ERROR_INVALID, "more than %d events", EVENT_LIMIT);
    APPEND(parser->arena, list->specs, spec);
    return true;
}

/* Takes a comma, or a newline that another event follows. */
static bool take_separator(struct spec_parser *parser)
{
    const char *next = skip_space(parser->at);
    const bool found = *next == ',' || (next != parser->at && *next && *next != '}');
    parser->at = *next == ',' ? skip_space(next + 1) : next;
    return found;
}

static bool take_group(struct spec_parser *parser, struct spec_list *list)
{
    const struct source_location brace = here(parser);
    const size_t first = list->specs.count;
    const int group = list->groups++;
    parser->at = skip_space(parser->at + 1);
    do {
        if (*parser->at == '{')
            return fail_at(parser->error, here(parser), "groups cannot be nested");
        if (!take_event(parser, group, list))
            return false;
    } while (take_separator(parser));
    if (!*parser->at)
        return fail_at(parser->error, brace, "this '{' is never closed") ||
               with_hint(parser->error, "end the group with '}'");
    if (!take(parser, "}"))
        return unexpected(parser, "',' or '}'");

    struct word modifiers = {0};
    if (take(parser, ":") && !take_word(parser, ":/", "a modifier after ':'", &modifiers))
        return false;
    for (size_t i = first; i < list->specs.count; i++)
        list->specs.items[i].group_modifiers = modifiers;
    return true;
}

static bool take_item(struct spec_parser *parser, struct spec_list *list)
{
    /* perf allows a label in front of a group, and ignores it. */
    const char *after_label = parser->at + strcspn(parser->at, "{},:/ \t\r\n");
    if (*after_label != '{')
        return take_event(parser, NO_GROUP, list);
    parser->at = after_label;
    return take_group(parser, list);
}

bool spec_parse(struct arena *arena, struct source_location source, struct spec_list *list,
                struct error *error)
{
    struct spec_parser parser = {
        .arena = arena, .source = source, .at = skip_space(skip_bom(source.text)), .error = error};
    if (!*parser.at)
        return fail_at(error, source, "the event list is empty") ||
               with_hint(error, "name an event, such as page-faults");
    do {
        if (!take_item(&parser, list))
            return false;
    } while (take_separator(&parser));
    if (*parser.at == '}')
        return fail_at(error, here(&parser), "this '}' closes no group");
    return *parser.at ? unexpected(&parser, "a comma between events") : arena_ok(arena, error);
}

bool spec_parse_terms(struct arena *arena, struct source_location source, term_list *terms,
                      struct error *error)
{
    struct spec_parser parser = {
        .arena = arena, .source = source, .at = source.text, .error = error};
    if (!take_terms(&parser, terms))
        return false;
    return *parser.at ? unexpected(&parser, "a comma between terms") : arena_ok(arena, error);
}

static bool add_letter(struct modifiers *modifiers, char letter)
{
    /* Only h (hypervisor) and H (host) differ by case. */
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

bool is_level_text(const char *text)
{
    return *text && strchr("ukhUK", *text) && text[1] == '=' &&
           (text[2] == '0' || text[2] == '1') && !text[3];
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
    const struct word *level = NULL;
    for (size_t i = first; i < spec->parts.count; i++) {
        const struct word *part = &spec->parts.items[i];
        if (is_level_text(part->text))
            level = part;
        if (level == part && part->text[2] == '1')
            add_letter(modifiers, *part->text);
        else if (level != part && !modifiers_add(modifiers, part, error))
            return false;
    }
    /* In libpfm4, naming one level turns off those that are not named. */
    return !level || modifiers->domain ||
           fail_at(error, level->location, "u= and k= leave no mode to count in; write :u or :k");
}

static unsigned domain_named(const char *name)
{
    for (unsigned bit = DOMAIN_USER; bit & DOMAIN_ALL; bit <<= 1)
        if (text_equal_nocase(name, domain_text(bit)))
            return bit;
    if (text_equal_nocase(name, "all"))
        return DOMAIN_ALL;
    return text_equal_nocase(name, "hv") ? DOMAIN_HYPERVISOR : 0;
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
    return fail_at(error, location_at(source, strstr(source.text, wrong)), "unknown domain '%s'",
                   wrong) ||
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
