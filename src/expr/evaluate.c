/* Evaluates a formula, and classifies it. Each walk starts at the last step, which is the root. */
#include "expr/formula.h"

#include <float.h>
#include <sys/param.h>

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
    EACH (step, *steps)
        if (step->operation == OP_SUBTRACT || step->operation == OP_NEGATE)
            return true;
    return false;
}
