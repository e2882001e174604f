#include "result/limit.h"

#include <string.h>

#include "base/function_spelling.h"
#include "base/text.h"

static const struct part_kind {
    enum scope_key key;
    char option[20];
} part_kinds[] = {{SCOPE_FUNCTION, "--per-function"},
                  {SCOPE_REGION, "--regions"},
                  {SCOPE_COMM, "--per-command"},
                  {SCOPE_CGROUP, "--for-each-cgroup"}};

static const struct part_kind *find_part_kind(const char *word)
{
    for (const struct part_kind *kind = part_kinds; kind < part_kinds + LENGTH(part_kinds); kind++)
        if (text_equal_nocase(word, scope_columns[kind->key].name) ||
            text_equal_nocase(word, scope_noun(kind->key)))
            return kind;
    return NULL;
}

const char *limit_split_option(const struct limit *limit)
{
    return find_part_kind(scope_columns[limit->key].name)->option;
}

static bool refuse_part(struct error *error, const char *text, const char *at, const char *message)
{
    return fail_at(error, ((struct source_location){"--limit", text, (size_t)(at - text)}), "%s",
                   message) ||
           with_hint(error, "as in 'instructions[function:solve*]=+1%%'");
}

/* Takes [KEY:GLOB] off the event. The glob runs to the last bracket, so it may hold any text. */
static bool parse_part(struct arena *arena, const char *text, const char *equals,
                       struct limit *limit, struct error *error)
{
    const char *opening = memchr(text, '[', (size_t)(equals - text));
    const char *colon = opening ? memchr(opening, ':', (size_t)(equals - opening)) : NULL;
    if (!colon)
        return true;
    const char *closing = memrchr(colon, ']', (size_t)(equals - colon));
    if (!closing || skip_space(closing + 1) != equals)
        return refuse_part(error, text, equals, "']' must come before a limit's '='");
    const struct part_kind *kind =
        find_part_kind(text_trim(arena, opening + 1, (size_t)(colon - opening - 1)));
    if (!kind)
        return refuse_part(error, text, opening + 1,
                           "a limit can name a function, region, comm or cgroup");
    limit->key = kind->key;
    limit->event = text_trim(arena, text, (size_t)(opening - text));
    limit->glob = text_trim(arena, colon + 1, (size_t)(closing - colon - 1));
    if (!*limit->event)
        return refuse_part(error, text, text, "a limit starts with an event");
    return *limit->glob || refuse_part(error, text, closing, "a name or a glob must follow ':'");
}

bool limit_parse(struct arena *arena, const char *text, struct limit *limit, struct error *error)
{
    const char *equals = strrchr(text, '=');
    const char *sign = equals ? skip_space(equals + 1) : strchr(text, '\0');
    const char *digits = skip_space(sign + (*sign == '+' || *sign == '-'));
    const char *end = digits + strspn(digits, "0123456789.");
    char *parsed = NULL;
    *limit = (struct limit){.text = text_trimmed(arena, text),
                            .event = text_trim(arena, text, equals ? (size_t)(equals - text) : 0),
                            .percent = strtold(digits, &parsed),
                            .is_floor = *sign == '-'};
    const char *unit = skip_space(end);
    const bool has_percent = end > digits && parsed == end && *unit == '%';
    if (equals && *limit->event && has_percent && !*skip_space(unit + 1))
        return parse_part(arena, text, equals, limit, error);
    const char *fault = parsed != end ? digits : end;
    const size_t offset = *limit->event ? (size_t)(fault - text) : 0;
    return fail_at(error, ((struct source_location){"--limit", text, offset}),
                   "a limit is an event, '=' and a percentage") ||
           with_hint(error, "as in instructions=+1%% or ipc=-0.5%%");
}

/* Names may hold commas, so only one after a percent sign and outside brackets ends a limit. */
static const char *find_limit_end(const char *text)
{
    int depth = 0;
    for (; *text; text++) {
        depth += (*text == '[') - (*text == ']');
        if (*text == '%' && depth <= 0 && *skip_space(text + 1) == ',')
            return text + 1;
    }
    return text;
}

bool limits_parse(struct arena *arena, const char *text, limit_list *limits, struct error *error)
{
    for (;;) {
        const char *end = find_limit_end(text);
        struct limit limit;
        if (!limit_parse(arena, text_trim(arena, text, (size_t)(end - text)), &limit, error))
            return false;
        APPEND(arena, *limits, limit);
        if (!*end)
            return true;
        text = skip_space(end) + 1;
    }
}

/* A C++ name has brackets of its own, as in operator[], so the glob's may stand for themselves. */
static bool name_matches(struct arena *arena, const char *glob, const char *name)
{
    if (fnmatch(glob, name, 0) == 0 || strcmp(glob, name) == 0)
        return true;
    return strchr(glob, '[') && fnmatch(text_replace_all(arena, glob, "[", "\\["), name, 0) == 0;
}

bool limit_suits_part(const struct limit *limit, const struct row *row)
{
    return scope_has(&row->scope, limit->key) && text_equal_nocase(row->event, limit->event);
}

bool limit_names_part(const struct limit *limit, const struct row *row)
{
    if (!limit_suits_part(limit, row))
        return false;
    const char *name = row->scope.values[limit->key].text;
    if (strcmp(name, ROW_UNATTRIBUTED_NAME) == 0)
        return strcmp(name, limit->glob) == 0;
    SCOPED_ARENA scratch = {0};
    if (limit->key != SCOPE_FUNCTION)
        return name_matches(&scratch, limit->glob, name);
    const string_list spellings = function_spellings(&scratch, name);
    return FIND(spelling, spellings, name_matches(&scratch, limit->glob, *spelling)) != NULL;
}
