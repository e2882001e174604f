/* Evaluates and classifies formulas. Each does one pass over the steps, so a shared step costs
 * once. */
#include "expr/formula.h"

#include <alloca.h>
#include <float.h>
#include <math.h>
#include <sys/param.h>

static const struct count_status too_large = {
    .code = STATUS_NOT_COUNTED, .reason = "the formula's value is too large to be a number"};
static const struct count_status not_a_number = {
    .code = STATUS_NOT_COUNTED, .reason = "the formula gives NaN, which says that it has no value"};
static const struct count_status undefined = {
    .code = STATUS_UNSUPPORTED, .reason = "a name in the formula is not defined for this CPU"};

size_t operation_inputs(enum operation operation)
{
    if (operation < OP_NEGATE)
        return 0;
    if (operation == OP_IF)
        return 3;
    return operation == OP_NEGATE ? 1 : 2;
}

static bool fits_integer(value_t value)
{
    return value > INT64_MIN && value < INT64_MAX;
}

/* Whether the step's result is undefined with that divisor. A remainder is one of whole numbers. */
static bool divides_by_zero(enum operation operation, value_t divisor)
{
    return (operation == OP_DIVIDE && divisor == 0) ||
           (operation == OP_REMAINDER && divisor > -1 && divisor < 1);
}

static value_t apply(enum operation operation, value_t a, value_t b)
{
    if (divides_by_zero(operation, b))
        return 0;
    switch (operation) {
    case OP_NEGATE:
        return 0 - a;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_REMAINDER:
        return fits_integer(a) && fits_integer(b) ? (value_t)((int64_t)a % (int64_t)b) : HUGE_VALL;
    case OP_RATIO_OR_ZERO:
        return b == 0 ? 0 : a / b;
    case OP_MIN:
        return MIN(a, b);
    case OP_MAX:
        return MAX(a, b);
    case OP_LESS:
        return a < b;
    case OP_GREATER:
        return a > b;
    case OP_AND:
        return a != 0 && b != 0;
    case OP_OR:
        return a != 0 || b != 0;
    case OP_XOR:
        return (a != 0) != (b != 0);
    case OP_IF: /* b is the branch that a has chosen */
        return b;
    case OP_NUMBER:
    case OP_NAN:
    case OP_EVENT:
    case OP_QUERY:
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

/* Whether one input settles a logical operation, whatever the other is. */
static bool settles(enum operation operation, const struct count_value *input)
{
    return status_has_value(input->status.code) && ((operation == OP_AND && input->value == 0) ||
                                                    (operation == OP_OR && input->value != 0));
}

struct count_value step_apply(const struct step *step, const struct count_value *const *inputs)
{
    const enum operation operation = step->operation;
    const struct count_value *a = inputs[0];
    const struct count_value *b = operation == OP_NEGATE ? a : inputs[1];
    if (operation == OP_IF && a->value == 0)
        b = inputs[2];
    if (settles(operation, a) && !status_has_value(b->status.code))
        b = a;
    if (settles(operation, b) && !status_has_value(a->status.code))
        a = b;

    struct count_value result = ran_less(b, a) ? *b : *a;
    result.value = apply(operation, a->value, b->value);
    result.raw = apply(operation, a->raw, b->raw);
    result.status = status_weaker(a->status, b->status);
    if (divides_by_zero(operation, b->value))
        result.status = status_weaker(result.status, status_new(STATUS_NOT_COUNTED, step->on_zero));
    if (!(MAX(result.value, result.raw) <= DBL_MAX && MIN(result.value, result.raw) >= -DBL_MAX))
        result.status = status_weaker(result.status, too_large);
    return result;
}

static struct count_value evaluate(const struct step *step, const struct count_value *values,
                                   operand_reader *read, const void *context)
{
    if (step->operation == OP_NUMBER)
        return (struct count_value){.value = step->number, .raw = step->number};
    if (step->operation == OP_EVENT)
        return read(step->operand, context);
    if (operation_inputs(step->operation) == 0)
        return (struct count_value){.status = step->operation == OP_NAN ? not_a_number : undefined};
    const struct count_value *const inputs[STEP_INPUTS] = {
        &values[step->inputs[0]], &values[step->inputs[1]], &values[step->inputs[2]]};
    return step_apply(step, inputs);
}

struct count_value formula_evaluate(const formula *steps, operand_reader *read, const void *context)
{
    /* The values are on the stack, because reading counters must not allocate. */
    struct count_value *values = alloca(steps->count * sizeof *values);
    for (size_t i = 0; i < steps->count; i++)
        values[i] = evaluate(&steps->items[i], values, read, context);
    return values[steps->count - 1];
}

/* It is packed because a shape for each step goes on the stack, where every page is a fault. */
enum __attribute__((packed)) shape { SHAPE_CONSTANT, SHAPE_SUM, SHAPE_RATIO };

static enum shape shape_of(const struct step *step, const enum shape *shapes,
                           const bool *is_constant)
{
    const enum operation operation = step->operation;
    if (operation == OP_EVENT)
        return is_constant && is_constant[step->operand] ? SHAPE_CONSTANT : SHAPE_SUM;
    if (operation_inputs(operation) == 0)
        return operation == OP_UNDEFINED ? SHAPE_SUM : SHAPE_CONSTANT;
    const enum shape a = shapes[step->inputs[0]];
    if (operation == OP_NEGATE)
        return a;
    const enum shape b = shapes[step->inputs[1]];
    if (operation == OP_IF)
        return a == SHAPE_CONSTANT && b == shapes[step->inputs[2]] ? b : SHAPE_RATIO;
    /* A constant that is added to a count would be added again for each part. */
    if (operation == OP_ADD || operation == OP_SUBTRACT)
        return a == b ? a : SHAPE_RATIO;
    if (operation == OP_MULTIPLY && MIN(a, b) == SHAPE_CONSTANT)
        return MAX(a, b);
    if ((operation == OP_DIVIDE || operation == OP_RATIO_OR_ZERO) && b == SHAPE_CONSTANT)
        return a;
    return MAX(a, b) == SHAPE_CONSTANT ? SHAPE_CONSTANT : SHAPE_RATIO;
}

bool formula_is_ratio(const formula *steps, const bool *is_constant)
{
    if (!steps->count)
        return false;
    enum shape shapes[FORMULA_STEP_LIMIT];
    for (size_t i = 0; i < steps->count; i++)
        shapes[i] = shape_of(&steps->items[i], shapes, is_constant);
    return shapes[steps->count - 1] == SHAPE_RATIO;
}

bool formula_subtracts(const formula *steps)
{
    return FIND(step, *steps, step->operation == OP_SUBTRACT || step->operation == OP_NEGATE) !=
           NULL;
}
