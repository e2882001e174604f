/* The grammar is that of perf's metrics, with quoted names. The parser is recursive descent. */
#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "expr/formula.h"

/* A higher level binds more tightly. Only "if" is looser than all of these. */
static const struct binary_operator {
    char sign;
    int level;
    enum operation operation;
} binary_operators[] = {
    {'|', 1, OP_OR},      {'^', 2, OP_XOR},       {'&', 3, OP_AND},      {'<', 4, OP_LESS},
    {'>', 4, OP_GREATER}, {'+', 5, OP_ADD},       {'-', 5, OP_SUBTRACT}, {'*', 6, OP_MULTIPLY},
    {'/', 6, OP_DIVIDE},  {'%', 6, OP_REMAINDER},
};

/* A query takes one name, and any other function takes two values. */
static const struct function {
    char name[20];
    enum operation operation;
    enum query_kind query;
} functions[] = {
    {"min", .operation = OP_MIN},
    {"max", .operation = OP_MAX},
    {"d_ratio", .operation = OP_RATIO_OR_ZERO},
    {"has_event", OP_QUERY, QUERY_HAS_EVENT},
    {"source_count", OP_QUERY, QUERY_SOURCE_COUNT},
    {"aggr_nr", OP_QUERY, QUERY_AGGREGATE_COUNT},
    {"strcmp_cpuid_str", OP_QUERY, QUERY_CPU_MATCHES},
};

struct formula_parser {
    struct arena *arena;
    struct source_location source;
    const char *at;
    int depth;
    hyphenated_name_test *is_name;
    formula *steps;
    struct error *error;
};

#define here(parser) location_at((parser)->source, (parser)->at)

static bool take(struct formula_parser *parser, char token)
{
    if (*parser->at != token)
        return false;
    parser->at = skip_space(parser->at + 1);
    return true;
}

static bool expect(struct formula_parser *parser, char token)
{
    return take(parser, token) || fail_at(parser->error, here(parser), "expected '%c'", token);
}

static bool emit(struct formula_parser *parser, struct step step)
{
    if (parser->steps->count >= FORMULA_STEP_LIMIT)
        return fail_at(parser->error, here(parser),
                       "a formula has at most %d names, numbers and operators", FORMULA_STEP_LIMIT);
    return APPEND(parser->arena, *parser->steps, step) || fail_memory(parser->error);
}

/* The index of the step that gives the value of what was parsed last. */
static uint32_t latest(const struct formula_parser *parser)
{
    return (uint32_t)parser->steps->count - 1;
}

static bool starts_name(char c)
{
    return isalpha((unsigned char)c) || c == '_';
}

static size_t span(const char *text, const char *punctuation)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) ||
           (text[length] && strchr(punctuation, text[length])))
        length++;
    return length;
}

static bool take_keyword(struct formula_parser *parser, const char *keyword)
{
    const size_t length = strlen(keyword);
    if (!text_starts_with_nocase(parser->at, keyword) || span(parser->at, "_.") != length)
        return false;
    parser->at = skip_space(parser->at + length);
    return true;
}

/* A hyphen is a minus, except inside the name of a generic event such as page-faults. */
static size_t plain_name_length(struct arena *arena, const char *text,
                                hyphenated_name_test *is_name)
{
    enum { LONGEST_HYPHENATED = 32 };
    size_t length = 0;
    for (size_t end = span(text, "_"); end < LONGEST_HYPHENATED && text[end] == '-';) {
        end += 1 + span(text + end + 1, "_");
        if (is_name(arena_slice(arena, text, end)))
            length = end;
    }
    return length + span(text + length, "_.:=");
}

/* perf writes '@' for each slash of an event, and a backslash before a hyphen, comma or '='. */
static struct word take_bare_name(struct formula_parser *parser)
{
    const char *text = parser->at;
    const struct source_location location = here(parser);
    size_t length = plain_name_length(parser->arena, text, parser->is_name);
    for (bool is_in_terms = false;; length += span(text + length, "_.:=?")) {
        const size_t backslashes = strspn(text + length, "\\");
        const char next = text[length + backslashes];
        if (next == '@' && !backslashes)
            is_in_terms = !is_in_terms;
        else if (!next || !strchr("-,=", next) || (!backslashes && !is_in_terms))
            break;
        length += backslashes + 1;
    }
    parser->at = skip_space(text + length);
    char *name = NEW(parser->arena, char, length + 1);
    for (size_t from = 0, to = 0; name && from < length; from++)
        if (text[from] != '\\')
            name[to++] = (char)(text[from] == '@' ? '/' : text[from]);
    return (struct word){name ? name : "", location};
}

static bool starts_quote(char c)
{
    return c && strchr("['\"", c);
}

static bool take_quoted_name(struct formula_parser *parser, struct word *name)
{
    const char *end = strchr(parser->at + 1, *parser->at == '[' ? ']' : *parser->at);
    if (!end)
        return fail_at(parser->error, here(parser), "this %c is never closed", *parser->at);
    parser->at++;
    *name = (struct word){arena_slice(parser->arena, parser->at, (size_t)(end - parser->at)),
                          here(parser)};
    parser->at = skip_space(end + 1);
    return true;
}

static bool take_number(struct formula_parser *parser)
{
    char *end = NULL;
    const long double number = strtold(parser->at, &end);
    if (end == parser->at || span(end, "_.") || number > DBL_MAX)
        return fail_at(parser->error, here(parser), "this number is malformed or too large") ||
               with_hint(parser->error, "write numbers like 64, 0.5 or 1e9");
    parser->at = skip_space(end);
    return emit(parser, (struct step){.operation = OP_NUMBER, .number = number});
}

static bool take_literal(struct formula_parser *parser)
{
    const size_t length = span(parser->at + 1, "_");
    const struct word name = {arena_slice(parser->arena, parser->at + 1, length), here(parser)};
    if (!length)
        return fail_at(parser->error, here(parser), "expected a name after '#', as in #num_cpus");
    parser->at = skip_space(parser->at + 1 + length);
    return emit(parser, (struct step){.operation = OP_QUERY, .query = QUERY_LITERAL, .name = name});
}

static bool take_expression(struct formula_parser *parser);

static bool take_query(struct formula_parser *parser, const struct function *function)
{
    struct step step = {.operation = OP_QUERY, .query = function->query};
    if (!starts_quote(*parser->at))
        step.name = take_bare_name(parser);
    else if (!take_quoted_name(parser, &step.name))
        return false;
    if (!*step.name.text)
        return fail_at(parser->error, here(parser), "%s() takes a name", function->name);
    return expect(parser, ')') && emit(parser, step);
}

static bool take_call(struct formula_parser *parser, struct word name)
{
    const struct function *function = functions;
    while (function < functions + LENGTH(functions) &&
           !text_equal_nocase(name.text, function->name))
        function++;
    if (function == functions + LENGTH(functions))
        return fail_at(parser->error, name.location, "unknown function '%s'", name.text) ||
               with_hint(parser->error, "there are min(a, b), max(a, b), d_ratio(a, b), has_event, "
                                        "source_count, aggr_nr and strcmp_cpuid_str");
    if (function->operation == OP_QUERY)
        return take_query(parser, function);
    if (!take_expression(parser) || !expect(parser, ','))
        return false;
    const uint32_t first = latest(parser);
    if (!take_expression(parser) || !expect(parser, ')'))
        return false;
    return emit(parser, (struct step){function->operation, .inputs = {first, latest(parser)}});
}

static bool take_name_or_call(struct formula_parser *parser)
{
    const struct word name = take_bare_name(parser);
    if (take(parser, '('))
        return take_call(parser, name);
    if (strcmp(name.text, "NaN") == 0)
        return emit(parser, (struct step){.operation = OP_NAN});
    return emit(parser, (struct step){.operation = OP_EVENT, .name = name});
}

static bool descend(struct formula_parser *parser)
{
    return ++parser->depth <= FORMULA_NESTING_LIMIT ||
           fail_at(parser->error, here(parser), "a formula nests at most %d deep",
                   FORMULA_NESTING_LIMIT);
}

static bool take_factor(struct formula_parser *parser)
{
    if (!descend(parser))
        return false;
    const char first = *parser->at;
    struct step quoted = {.operation = OP_EVENT};
    bool valid = false;
    if (take(parser, '-'))
        valid = take_factor(parser) &&
                emit(parser, (struct step){OP_NEGATE, .inputs = {latest(parser)}});
    else if (take(parser, '('))
        valid = take_expression(parser) && expect(parser, ')');
    else if (starts_quote(first))
        valid = take_quoted_name(parser, &quoted.name) && emit(parser, quoted);
    else if (isdigit((unsigned char)first) || first == '.')
        valid = take_number(parser);
    else if (first == '#')
        valid = take_literal(parser);
    else if (starts_name(first))
        valid = take_name_or_call(parser);
    else {
        (void)fail_at(parser->error, here(parser), "expected an event, a number or '('");
        if (first == '=' || first == '!')
            error_hint(parser->error, "the only comparisons are < and >");
        else if (first == '&' || first == '|')
            error_hint(parser->error, "a single & or | is the logical operator");
        else if (strchr(parser->source.text, '/'))
            error_hint(parser->error, "a name with '/' goes in brackets: [msr/tsc/]");
    }
    parser->depth--;
    return valid;
}

static const struct binary_operator *take_operator(struct formula_parser *parser, int lowest_level)
{
    for (size_t i = 0; i < LENGTH(binary_operators); i++)
        if (binary_operators[i].level >= lowest_level && take(parser, binary_operators[i].sign))
            return &binary_operators[i];
    return NULL;
}

/* Takes factors that are joined by operators of at least that level. */
static bool take_chain(struct formula_parser *parser, int lowest_level)
{
    if (!take_factor(parser))
        return false;
    for (const struct binary_operator *found; (found = take_operator(parser, lowest_level));) {
        struct step step = {found->operation, .inputs = {latest(parser)}};
        const char *start = parser->at;
        if (!take_chain(parser, found->level + 1))
            return false;
        step.inputs[1] = latest(parser);
        if (step.operation == OP_DIVIDE || step.operation == OP_REMAINDER)
            step.on_zero =
                arena_printf(parser->arena, "division by zero: %s is 0",
                             text_trim(parser->arena, start, (size_t)(parser->at - start)));
        if (!emit(parser, step))
            return false;
    }
    return true;
}

static bool take_expression(struct formula_parser *parser)
{
    if (!take_chain(parser, 1))
        return false;
    if (!take_keyword(parser, "if"))
        return true;
    const uint32_t chosen = latest(parser);
    if (!take_chain(parser, 1))
        return false;
    const uint32_t condition = latest(parser);
    if (!take_keyword(parser, "else"))
        return fail_at(parser->error, here(parser), "expected 'else'") ||
               with_hint(parser->error, "a choice is written A if CONDITION else B");
    if (!descend(parser) || !take_expression(parser))
        return false;
    parser->depth--;
    return emit(parser, (struct step){OP_IF, .inputs = {condition, chosen, latest(parser)}});
}

bool formula_parse(struct arena *arena, struct source_location source,
                   hyphenated_name_test *is_name, formula *steps, struct error *error)
{
    struct formula_parser parser = {.arena = arena,
                                    .source = source,
                                    .at = skip_space(source.text + source.offset),
                                    .is_name = is_name,
                                    .steps = steps,
                                    .error = error};
    *steps = (formula){0};
    if (!take_expression(&parser))
        return false;
    if (*parser.at == '=' || *parser.at == '!')
        return fail_at(error, here(&parser), "expected an operator: + - * or /") ||
               with_hint(error, "the only comparisons are < and >");
    if (*parser.at)
        return fail_at(error, here(&parser), "expected an operator: + - * or /") ||
               with_hint(error, "a name with punctuation goes in brackets: [cpu/event=0x3c/]");
    return arena_ok(arena, error);
}

const char *formula_quote(struct arena *arena, const char *name, hyphenated_name_test *is_name)
{
    const bool bare = starts_name(*name) && !name[plain_name_length(arena, name, is_name)];
    return bare ? name : arena_printf(arena, "[%s]", name);
}

bool formula_is_identifier(const char *name)
{
    return starts_name(*name) && !name[span(name, "_.")];
}
