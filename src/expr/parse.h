/* The one formula language of presets, metrics and users' own events. ctrstat-events(7) has it. */
#pragma once

#include "event/spec.h"

enum { FORMULA_NESTING_LIMIT = 64, FORMULA_STEP_LIMIT = 2048 };

enum operation {
    OP_NUMBER,
    OP_EVENT,
    OP_UNDEFINED, /* in place of an OP_EVENT whose name has no definition for this CPU */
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
    long double number;
    struct word name;    /* OP_EVENT, as parsed */
    size_t operand;      /* OP_EVENT, once resolved: an index into the event's operands */
    const char *on_zero; /* OP_DIVIDE: the reason to give when the divisor is 0 */
};

/* In postfix order. */
typedef ARRAY(struct step) formula;

/* Parses the text from source's offset on. */
bool formula_parse(struct arena *arena, struct source_location source, formula *steps,
                   struct error *error);
/* An event's name as a formula must spell it: in brackets, if it could be taken for more. */
const char *formula_quote(struct arena *arena, const char *name);
/* Whether a definition may have this name: a letter or '_', then those, digits and dots. */
bool formula_is_identifier(const char *name);
