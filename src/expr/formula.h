/*
 * The formula language of presets, metrics and users' own events, as ctrstat-events(7) describes
 * it. This layer knows nothing of events or machines: an operand is a name, and later an index.
 */
#pragma once

#include "base/arena.h"
#include "base/count.h"
#include "base/error.h"

enum { FORMULA_NESTING_LIMIT = 64, FORMULA_STEP_LIMIT = 2048 };

enum operation {
    OP_NUMBER,
    OP_EVENT,
    OP_UNDEFINED, /* replaces an OP_EVENT whose name has no definition for this CPU */
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
};

struct step {
    enum operation operation;
    value_t number;      /* OP_NUMBER */
    struct word name;    /* OP_EVENT, as parsed */
    size_t operand;      /* OP_EVENT, once resolved: an index into the event's operands */
    const char *on_zero; /* OP_DIVIDE: the reason to give when the divisor is 0 */
};

/* A formula's steps, in postfix order. */
typedef ARRAY(struct step) formula;

/* Tells whether a word with hyphens, such as page-faults, is one name and not a subtraction. */
typedef bool hyphenated_name_test(const char *word);

/* Parses the text of source from its offset on. */
bool formula_parse(struct arena *arena, struct source_location source,
                   hyphenated_name_test *is_name, formula *steps, struct error *error);

/* Spells an event's name for a formula: in brackets, if it would not parse as one operand. */
const char *formula_quote(struct arena *arena, const char *name, hyphenated_name_test *is_name);

/* Whether a definition may have this name: a letter or '_', then those, digits and dots. */
bool formula_is_identifier(const char *name);

typedef struct count_value operand_reader(size_t operand, const void *context);

/*
 * Evaluates a formula that has at least one step. The result has the weakest status of the
 * operands, and the times of the operand that was on a counter for the least share of its time.
 */
struct count_value formula_evaluate(const formula *steps, operand_reader *read,
                                    const void *context);

/*
 * Whether the formula's values over parts fail to add up to its value over the whole. That is so if
 * it divides by a count, multiplies two counts, chooses between them, or adds a number to one.
 * is_constant is NULL, or marks the operands that are the same in every part.
 */
bool formula_is_ratio(const formula *steps, const bool *is_constant);

/* Whether the formula subtracts, so that its value can fall while its operands rise. */
bool formula_subtracts(const formula *steps);
