/*
 * The formula language of presets, metrics and users' own events, as ctrstat-events(7) describes
 * it. This layer knows nothing of events or machines: an operand is a name, and later an index.
 */
#pragma once

#include "base/arena.h"
#include "base/count.h"
#include "base/error.h"

enum { FORMULA_NESTING_LIMIT = 64, FORMULA_STEP_LIMIT = 2048, STEP_INPUTS = 3 };

enum operation {
    OP_NUMBER,
    OP_NAN,
    OP_EVENT,
    OP_QUERY,     /* a constant of the machine, which folding replaces by its value */
    OP_UNDEFINED, /* replaces a name or a query that has no meaning on this machine */
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_RATIO_OR_ZERO, /* d_ratio() */
    OP_MIN,
    OP_MAX,
    OP_LESS,
    OP_GREATER,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_IF, /* its inputs are the condition, the value if that holds, and the value if not */
};

enum query_kind {
    QUERY_LITERAL, /* #name */
    QUERY_HAS_EVENT,
    QUERY_SOURCE_COUNT,
    QUERY_AGGREGATE_COUNT,
    QUERY_CPU_MATCHES,
};

struct step {
    enum operation operation;
    uint32_t inputs[STEP_INPUTS]; /* the indexes of earlier steps */
    value_t number;               /* OP_NUMBER */
    struct word name;             /* OP_EVENT and OP_QUERY, as parsed */
    enum query_kind query;        /* OP_QUERY */
    size_t operand;               /* OP_EVENT, once resolved: an index into the event's operands */
    const char *on_zero;          /* a division's reason to give when the divisor is 0 */
    struct count_status status;   /* once folded: what is known before anything is counted */
};

/*
 * A formula is a graph. Each step comes after its inputs, and the last gives the result. Once the
 * formula is folded, a step may be the input of many, and is still evaluated once.
 */
typedef ARRAY(struct step) formula;

size_t operation_inputs(enum operation operation);

/* Tells whether a word with hyphens, such as page-faults, is one name and not a subtraction. */
typedef bool hyphenated_name_test(const char *word);

/* Parses the text of source from its offset on. A name in perf's spelling, a@b\,c@, becomes a/b,c/.
 */
bool formula_parse(struct arena *arena, struct source_location source,
                   hyphenated_name_test *is_name, formula *steps, struct error *error);

/* Spells an event's name for a formula: in brackets, if it would not parse as one operand. */
const char *formula_quote(struct arena *arena, const char *name, hyphenated_name_test *is_name);

/* Whether a definition may have this name: a letter or '_', then those, digits and dots. */
bool formula_is_identifier(const char *name);

typedef struct count_value operand_reader(size_t operand, const void *context);

/*
 * Evaluates a formula that has at least one step. The result has the weakest status of the operands
 * that it depends on, and the times of the one that was on a counter for the least share of its
 * time.
 */
struct count_value formula_evaluate(const formula *steps, operand_reader *read,
                                    const void *context);
/* Evaluates a step that has inputs, given their values in order. */
struct count_value step_apply(const struct step *step, const struct count_value *const *inputs);

/*
 * Whether the formula's values over parts fail to add up to its value over the whole. That is so if
 * it divides by a count, multiplies two counts, chooses between them, or adds a number to one.
 * is_constant is NULL, or marks the operands that are the same in every part.
 */
bool formula_is_ratio(const formula *steps, const bool *is_constant);

/* Whether the formula subtracts, so that its value can fall while its operands rise. */
bool formula_subtracts(const formula *steps);
