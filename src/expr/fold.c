#include "expr/fold.h"

#include <string.h>
#include <sys/param.h>

/* Folding leaves unused numbers behind, and a graph also holds a metric's threshold. */
enum { GRAPH_STEP_LIMIT = 4 * FORMULA_STEP_LIMIT, NO_STEP = GRAPH_STEP_LIMIT };

static bool fail_too_long(const struct graph *graph)
{
    return fail(graph->error, ERROR_INVALID,
                "with the definitions that it uses, a formula has more than %d steps",
                FORMULA_STEP_LIMIT);
}

bool graph_is_crowded(const struct graph *graph)
{
    return graph->steps.count > GRAPH_STEP_LIMIT / 4;
}

static bool is_number(const struct graph *graph, uint32_t index)
{
    return graph->steps.items[index].operation == OP_NUMBER;
}

/* Whether the input is a number that gives a logical operation its value, whatever the other is. */
static bool settles(const struct graph *graph, enum operation operation, uint32_t input)
{
    return is_number(graph, input) &&
           operation == (graph->steps.items[input].number != 0 ? OP_OR : OP_AND);
}

/* Returns a number in place of a step whose value is constant. A division by zero stays a step. */
static struct step folded(const struct graph *graph, struct step step)
{
    struct count_value values[STEP_INPUTS] = {0};
    const size_t count = operation_inputs(step.operation);
    size_t numbers = 0;
    for (size_t i = 0; i < count; i++) {
        const struct step *input = &graph->steps.items[step.inputs[i]];
        if (settles(graph, step.operation, step.inputs[i]))
            return (struct step){OP_NUMBER, .number = step.operation == OP_OR};
        numbers += input->operation == OP_NUMBER;
        values[i].value = input->number;
        step.status = status_weaker(step.status, input->status);
    }
    if (!count || numbers < count)
        return step;
    const struct count_value *const inputs[STEP_INPUTS] = {&values[0], &values[1], &values[2]};
    const struct count_value result = step_apply(&step, inputs);
    return result.status.code == STATUS_COUNTED ? (struct step){OP_NUMBER, .number = result.value}
                                                : step;
}

static bool steps_equal(const struct step *a, const struct step *b)
{
    return a->operation == b->operation && memcmp(a->inputs, b->inputs, sizeof a->inputs) == 0 &&
           a->operand == b->operand && a->number == b->number &&
           a->status.reason == b->status.reason;
}

bool graph_add(struct graph *graph, struct step step, uint32_t *index)
{
    step = folded(graph, step);
    /* An equal step can only come after the inputs. */
    uint32_t at = MAX(step.inputs[0], MAX(step.inputs[1], step.inputs[2]));
    while (at < graph->steps.count && !steps_equal(&graph->steps.items[at], &step))
        at++;
    *index = at;
    if (at < graph->steps.count)
        return true;
    if (at >= GRAPH_STEP_LIMIT)
        return fail_too_long(graph);
    return APPEND(graph->arena, graph->steps, step) || fail_memory(graph->error);
}

bool graph_add_number(struct graph *graph, value_t number, uint32_t *index)
{
    return graph_add(graph, (struct step){OP_NUMBER, .number = number}, index);
}

bool graph_apply(struct graph *graph, enum operation operation, value_t number, uint32_t *index)
{
    struct step step = {operation, .inputs = {*index}};
    return graph_add_number(graph, number, &step.inputs[1]) && graph_add(graph, step, index);
}

/* If a constant first input leaves only one input that matters, returns that one; else NO_STEP. */
static uint32_t deciding_input(const struct graph *graph, const struct step *step,
                               const uint32_t *added)
{
    const uint32_t first = operation_inputs(step->operation) ? added[step->inputs[0]] : NO_STEP;
    if (first == NO_STEP || !is_number(graph, first))
        return NO_STEP;
    if (step->operation == OP_IF)
        return step->inputs[graph->steps.items[first].number != 0 ? 1 : 2];
    return settles(graph, step->operation, first) ? step->inputs[0] : NO_STEP;
}

/* Returns an input that the step needs and that is not in the graph yet, or NO_STEP. */
static uint32_t missing_input(const struct graph *graph, const struct step *step,
                              const uint32_t *added)
{
    const uint32_t deciding = deciding_input(graph, step, added);
    if (deciding != NO_STEP)
        return added[deciding] == NO_STEP ? deciding : NO_STEP;
    for (size_t i = 0; i < operation_inputs(step->operation); i++)
        if (added[step->inputs[i]] == NO_STEP)
            return step->inputs[i];
    return NO_STEP;
}

static bool add_parsed(struct graph *graph, struct step step, const uint32_t *added,
                       uint32_t *index)
{
    const uint32_t deciding = deciding_input(graph, &step, added);
    if (deciding != NO_STEP && step.operation == OP_IF) {
        *index = added[deciding];
        return true;
    }
    for (size_t i = 0; i < operation_inputs(step.operation); i++)
        step.inputs[i] = added[deciding == NO_STEP ? step.inputs[i] : deciding];
    return graph_add(graph, step, index);
}

/* The walk keeps its own stack, since a long sum is as deep as it is long. */
bool graph_fold(struct graph *graph, const formula *parsed, leaf_resolver *resolve, void *context,
                uint32_t *index)
{
    uint32_t *added = NEW(graph->arena, uint32_t, parsed->count);
    uint32_t *stack = NEW(graph->arena, uint32_t, parsed->count);
    if (!added || !stack)
        return fail_memory(graph->error);
    for (size_t i = 0; i < parsed->count; i++)
        added[i] = NO_STEP;
    stack[0] = (uint32_t)parsed->count - 1;
    for (size_t depth = 1; depth > 0;) {
        const uint32_t top = stack[depth - 1];
        const struct step *step = &parsed->items[top];
        const uint32_t missing = missing_input(graph, step, added);
        if (missing != NO_STEP) {
            stack[depth++] = missing;
            continue;
        }
        const bool is_named = step->operation == OP_EVENT || step->operation == OP_QUERY;
        const bool valid =
            is_named ? resolve(step, context, index) : add_parsed(graph, *step, added, index);
        if (!valid)
            return false;
        added[top] = *index;
        depth--;
    }
    return true;
}

bool graph_extract(const struct graph *graph, uint32_t index, formula *steps)
{
    bool *is_used = NEW(graph->arena, bool, index + 1);
    uint32_t *moved_to = NEW(graph->arena, uint32_t, index + 1);
    if (!is_used || !moved_to)
        return fail_memory(graph->error);
    size_t count = 0;
    is_used[index] = true;
    for (uint32_t at = index + 1; at-- > 0;) {
        const struct step *step = &graph->steps.items[at];
        count += is_used[at];
        for (size_t i = 0; is_used[at] && i < operation_inputs(step->operation); i++)
            is_used[step->inputs[i]] = true;
    }
    if (count > FORMULA_STEP_LIMIT)
        return fail_too_long(graph);
    *steps = (formula){NEW(graph->arena, struct step, count), 0, count};
    if (!steps->items)
        return fail_memory(graph->error);
    for (uint32_t at = 0; at <= index; at++) {
        if (!is_used[at])
            continue;
        struct step step = graph->steps.items[at];
        for (size_t i = 0; i < operation_inputs(step.operation); i++)
            step.inputs[i] = moved_to[step.inputs[i]];
        moved_to[at] = (uint32_t)steps->count;
        steps->items[steps->count++] = step;
    }
    return true;
}
