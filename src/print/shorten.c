#include "print/shorten.h"

#include <ctype.h>
#include <string.h>

#include "print/escape.h"

#define GAP "..."
#define ANONYMOUS "(anonymous namespace)"

/* How much of a name's brackets is kept. */
struct detail {
    int template_depth; /* template arguments that are nested deeper become a gap */
    enum { PARAMETERS_KEPT, PARAMETERS_AS_GAP, PARAMETERS_DROPPED } parameters;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Returns the length of the word or sign at text. No bracket within it opens or closes a list. */
static size_t token_length(const char *text)
{
    if (starts_with(text, ANONYMOUS))
        return strlen(ANONYMOUS);
    if (starts_with(text, "->") || starts_with(text, "::"))
        return 2;
    size_t length = 0;
    while (is_word_character(text[length]))
        length++;
    if (length != strlen("operator") || !starts_with(text, "operator"))
        return length ? length : 1;
    if (starts_with(text + length, "()"))
        return length + 2;
    /* The demangler puts a space between operator< and its template arguments, and no other. */
    if (text[length] == '<')
        return length + strspn(text + length, "<=>");
    return length + strspn(text + length, "->= ");
}

/* Returns the end of the list whose bracket is at text, or that of the name if it never closes. */
static const char *skip_list(const char *text)
{
    const char opening = *text;
    const char closing = opening == '<' ? '>' : ')';
    size_t depth = 0;
    do {
        const size_t length = token_length(text);
        depth += length == 1 && *text == opening;
        depth -= length == 1 && *text == closing;
        text += length;
    } while (depth && *text);
    return text;
}

/* Rust's <Type as Trait>::method begins a name, and is not a list of template arguments. */
static bool opens_template(const char *name, const char *at)
{
    return *at == '<' && at > name;
}

static const char *with_detail(struct arena *arena, const char *name, struct detail detail)
{
    char *copy = NEW(arena, char, strlen(name) + 1); /* a gap only replaces a longer list */
    char *end = copy;
    int depth = 0;
    for (const char *at = name; copy && *at;) {
        const size_t length = token_length(at);
        const bool hides_arguments = opens_template(name, at) && depth >= detail.template_depth;
        const bool hides_parameters =
            *at == '(' && length == 1 && at > name && detail.parameters != PARAMETERS_KEPT;
        if (!hides_arguments && !hides_parameters) {
            depth += opens_template(name, at);
            depth -= *at == '>' && depth > 0;
            end = mempcpy(end, at, length);
            at += length;
            continue;
        }
        const char *after = skip_list(at);
        if (hides_parameters && detail.parameters == PARAMETERS_DROPPED)
            after += starts_with(after, " const") ? strlen(" const") : 0;
        else if ((size_t)(after - at) <= strlen("<" GAP ">"))
            end = mempcpy(end, at, (size_t)(after - at));
        else
            end = stpcpy(end, hides_arguments ? "<" GAP ">" : "(" GAP ")");
        at = after;
    }
    return copy ? copy : "";
}

/* A lambda is known by the function that it is in, so its operator() says nothing. */
static const char *without_call_operator(struct arena *arena, const char *name)
{
    const char *call = strstr(name, "}::operator()");
    return call ? arena_slice(arena, name, (size_t)(call + 1 - name)) : name;
}

/* Drops the return type and then namespaces and classes from the left, until the rest fits. */
static const char *without_outer_scopes(struct arena *arena, const char *name, int width)
{
    const char *rest = name;
    bool is_in_scope = false;
    for (const char *at = name; *at && !starts_with(at, "operator ");) {
        const bool is_colons = starts_with(at, "::");
        const bool is_boundary = is_colons || *at == ' ';
        at = opens_template(name, at) ? skip_list(at) : at + token_length(at);
        if (!is_boundary || *at == '{' || !*at)
            continue;
        rest = at;
        is_in_scope = is_colons;
        if (text_width(rest) + (is_in_scope ? (int)strlen(GAP) : 0) <= width)
            break;
    }
    return is_in_scope ? arena_printf(arena, GAP "%s", rest) : rest;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* No character takes more columns than it has bytes, so the cut can go by bytes. */
static const char *without_middle(struct arena *arena, const char *name, int width)
{
    const size_t room = (size_t)width - strlen(GAP);
    size_t head = room - room / 3;
    const char *tail = strchr(name, '\0') - room / 3;
    while (head && continues_character(name[head]))
        head--;
    while (continues_character(*tail))
        tail++;
    return arena_printf(arena, "%.*s" GAP "%s", (int)head, name, tail);
}

const char *function_name_fit(struct arena *arena, const char *name, int width)
{
    static const struct detail details[] = {{2, PARAMETERS_KEPT},   {1, PARAMETERS_KEPT},
                                            {0, PARAMETERS_KEPT},   {1, PARAMETERS_AS_GAP},
                                            {0, PARAMETERS_AS_GAP}, {0, PARAMETERS_DROPPED}};
    name = escape(arena, name, ESCAPE_CONTROLS);
    const char *shorter = name;
    for (size_t i = 0; i < LENGTH(details) && text_width(shorter) > width; i++)
        shorter = with_detail(arena, name, details[i]);
    if (text_width(shorter) > width)
        shorter = without_call_operator(arena, shorter);
    if (text_width(shorter) > width && strstr(shorter, "::"))
        shorter = without_outer_scopes(arena, shorter, width);
    return text_width(shorter) > width ? without_middle(arena, shorter, width) : shorter;
}
