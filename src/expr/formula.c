/* The parser is recursive descent. Each walk of a formula starts at its root, the last step. */
#include "expr/formula.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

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

static bool emit(struct formula_parser *parser, struct step step)
{
    if (parser->steps->count >= FORMULA_STEP_LIMIT)
        return fail_at(parser->error, here(parser),
                       "a formula has at most %d names, numbers and operators", FORMULA_STEP_LIMIT);
    return APPEND(parser->arena, *parser->steps, step) || fail_memory(parser->error);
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

/* A hyphen is a minus, except inside the name of a generic event such as page-faults. */
static size_t name_length(struct arena *arena, const char *text, hyphenated_name_test *is_name)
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

static bool take_quoted_name(struct formula_parser *parser)
{
    const char *end = strchr(parser->at + 1, *parser->at == '[' ? ']' : *parser->at);
    if (!end)
        return fail_at(parser->error, here(parser), "this %c is never closed", *parser->at);
    parser->at++;
    const struct word name = {arena_slice(parser->arena, parser->at, (size_t)(end - parser->at)),
                              here(parser)};
    parser->at = skip_space(end + 1);
    return emit(parser, (struct step){.operation = OP_EVENT, .name = name});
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

static bool take_sum(struct formula_parser *parser);

static bool take_sum_until(struct formula_parser *parser, char token)
{
    if (!take_sum(parser))
        return false;
    return take(parser, token) || fail_at(parser->error, here(parser), "expected '%c'", token);
}

static bool take_name_or_call(struct formula_parser *parser)
{
    const size_t length = name_length(parser->arena, parser->at, parser->is_name);
    const struct word name = {arena_slice(parser->arena, parser->at, length), here(parser)};
    parser->at = skip_space(parser->at + length);
    if (!take(parser, '('))
        return emit(parser, (struct step){.operation = OP_EVENT, .name = name});
    if (!text_equal_nocase(name.text, "min") && !text_equal_nocase(name.text, "max"))
        return fail_at(parser->error, name.location, "unknown function '%s'", name.text) ||
               with_hint(parser->error, "there are min(a, b) and max(a, b)");
    if (!take_sum_until(parser, ',') || !take_sum_until(parser, ')'))
        return false;
    return emit(parser,
                (struct step){.operation = text_equal_nocase(name.text, "min") ? OP_MIN : OP_MAX});
}

static bool take_factor(struct formula_parser *parser)
{
    if (++parser->depth > FORMULA_NESTING_LIMIT)
        return fail_at(parser->error, here(parser), "a formula nests at most %d deep",
                       FORMULA_NESTING_LIMIT);
    const char first = *parser->at;
    bool valid = false;
    if (take(parser, '-'))
        valid = take_factor(parser) && emit(parser, (struct step){.operation = OP_NEGATE});
    else if (take(parser, '('))
        valid = take_sum_until(parser, ')');
    else if (first && strchr("['\"", first))
        valid = take_quoted_name(parser);
    else if (isdigit((unsigned char)first) || first == '.')
        valid = take_number(parser);
    else if (starts_name(first))
        valid = take_name_or_call(parser);
    else {
        (void)fail_at(parser->error, here(parser), "expected an event, a number or '('");
        if (strchr(parser->source.text, '/'))
            error_hint(parser->error, "a name with '/' goes in brackets: [msr/tsc/]");
    }
    parser->depth--;
    return valid;
}

static bool take_product(struct formula_parser *parser)
{
    if (!take_factor(parser))
        return false;
    for (char sign = *parser->at; take(parser, '*') || take(parser, '/'); sign = *parser->at) {
        const char *start = parser->at;
        struct step step = {.operation = sign == '*' ? OP_MULTIPLY : OP_DIVIDE};
        if (!take_factor(parser))
            return false;
        if (sign == '/')
            step.on_zero =
                arena_printf(parser->arena, "division by zero: %s is 0",
                             text_trim(parser->arena, start, (size_t)(parser->at - start)));
        if (!emit(parser, step))
            return false;
    }
    return true;
}

static bool take_sum(struct formula_parser *parser)
{
    if (!take_product(parser))
        return false;
    for (char sign = *parser->at; take(parser, '+') || take(parser, '-'); sign = *parser->at)
        if (!take_product(parser) ||
            !emit(parser, (struct step){.operation = sign == '+' ? OP_ADD : OP_SUBTRACT}))
            return false;
    return true;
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
    if (!take_sum(&parser))
        return false;
    if (*parser.at)
        return fail_at(error, here(&parser), "expected an operator: + - * or /") ||
               with_hint(error, "a name with punctuation goes in brackets: [cpu/event=0x3c/]");
    return arena_ok(arena, error);
}

const char *formula_quote(struct arena *arena, const char *name, hyphenated_name_test *is_name)
{
    const bool bare = starts_name(*name) && !name[name_length(arena, name, is_name)];
    return bare ? name : arena_printf(arena, "[%s]", name);
}

bool formula_is_identifier(const char *name)
{
    return starts_name(*name) && !name[span(name, "_.")];
}

static const struct count_status too_large = {
    .code = STATUS_NOT_COUNTED, .reason = "the formula's value is too large to be a number"};
static const struct count_status undefined = {
    .code = STATUS_UNSUPPORTED, .reason = "a name in the formula is not defined for this CPU"};

/* A negation is a subtraction from an a of 0. */
static value_t apply(enum operation operation, value_t a, value_t b)
{
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_NEGATE:
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b == 0 ? 0 : a / b;
    case OP_MIN:
        return MIN(a, b);
    case OP_MAX:
        return MAX(a, b);
    case OP_NUMBER:
    case OP_EVENT:
    case OP_UNDEFINED:
        break;
    }
    return 0;
}

/* Whether a was on a counter for a smaller share of its time than b, or b has no time at all. */
static bool ran_less(const struct count_value *a, const struct count_value *b)
{
    return !b->enabled_ns ||
           (value_t)a->running_ns * b->enabled_ns < (value_t)b->running_ns * a->enabled_ns;
}

/* Evaluates the subexpression that ends before *end, and moves *end to its start. */
static struct count_value evaluate(const struct step **end, operand_reader *read,
                                   const void *context)
{
    const struct step *step = --*end;
    if (step->operation == OP_NUMBER)
        return (struct count_value){.value = step->number, .raw = step->number};
    if (step->operation == OP_EVENT)
        return read(step->operand, context);
    if (step->operation == OP_UNDEFINED)
        return (struct count_value){.status = undefined};

    const struct count_value b = evaluate(end, read, context);
    const struct count_value a =
        step->operation == OP_NEGATE ? (struct count_value){0} : evaluate(end, read, context);
    struct count_value result = ran_less(&b, &a) ? b : a;
    result.value = apply(step->operation, a.value, b.value);
    result.raw = apply(step->operation, a.raw, b.raw);
    result.status = status_weaker(a.status, b.status);
    if (step->operation == OP_DIVIDE && b.value == 0)
        result.status = status_weaker(result.status, status_new(STATUS_NOT_COUNTED, step->on_zero));
    if (!(MAX(result.value, result.raw) <= DBL_MAX && MIN(result.value, result.raw) >= -DBL_MAX))
        result.status = status_weaker(result.status, too_large);
    return result;
}

struct count_value formula_evaluate(const formula *steps, operand_reader *read, const void *context)
{
    const struct step *end = steps->items + steps->count;
    return evaluate(&end, read, context);
}

enum shape { SHAPE_CONSTANT, SHAPE_SUM, SHAPE_RATIO };

/* Classifies the subexpression that ends before *end, and moves *end to its start. */
static enum shape shape_of(const struct step **end, const bool *is_constant)
{
    const struct step *step = --*end;
    if (step->operation == OP_NUMBER)
        return SHAPE_CONSTANT;
    if (step->operation == OP_EVENT && is_constant && is_constant[step->operand])
        return SHAPE_CONSTANT;
    if (step->operation == OP_EVENT || step->operation == OP_UNDEFINED)
        return SHAPE_SUM;
    const enum shape b = shape_of(end, is_constant);
    if (step->operation == OP_NEGATE)
        return b;
    const enum shape a = shape_of(end, is_constant);
    /* A constant that is added to a count would be added again for each part. */
    if (step->operation == OP_ADD || step->operation == OP_SUBTRACT)
        return a == b ? a : SHAPE_RATIO;
    if (step->operation == OP_MULTIPLY && MIN(a, b) == SHAPE_CONSTANT)
        return MAX(a, b);
    if (step->operation == OP_DIVIDE && b == SHAPE_CONSTANT)
        return a;
    return MAX(a, b) == SHAPE_CONSTANT ? SHAPE_CONSTANT : SHAPE_RATIO;
}

bool formula_is_ratio(const formula *steps, const bool *is_constant)
{
    if (!steps->count)
        return false;
    const struct step *end = steps->items + steps->count;
    return shape_of(&end, is_constant) == SHAPE_RATIO;
}

bool formula_subtracts(const formula *steps)
{
    return FIND(step, *steps, step->operation == OP_SUBTRACT || step->operation == OP_NEGATE) !=
           NULL;
}
