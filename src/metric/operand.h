/* The leaves of a formula's graph: events, and the queries that ask about them or the machine. */
#pragma once

#include "metric/expand.h"

/* Each sets *index to the step that it adds. */

/* Adds a step with no value. The reason gets "needs NAME" before it, inside another formula. */
bool operand_add_undefined(struct expansion *self, const char *name, struct count_status status,
                           uint32_t *index);
/* Adds the event that the spec names, or the sum of those that its glob matches. */
bool operand_add_event(struct expansion *self, const struct spec *spec,
                       const struct inherited *context, uint32_t *index);
/* Adds the value of an OP_QUERY. */
bool operand_add_query(struct expansion *self, const struct step *query,
                       const struct inherited *context, uint32_t *index);

/* Finds a count in the resolver's file, if it has one, that goes by the spec's name alone. */
bool operand_find_recorded(const struct expansion *self, const struct spec *spec,
                           const struct inherited *context, struct evsel *evsel);

/* Parses a name in a formula as one event. */
bool operand_parse(struct expansion *self, const struct word *word, const struct inherited *context,
                   struct spec *spec);
/* Makes an error that points into the word's own text point into the formula around it. */
void operand_locate_error(const struct word *word, struct error *error);
/* Adds the sum of a built-in formula's event that has chip=?, over the chips of a POWER machine. */
bool operand_add_all_chips(struct expansion *self, const struct word *word,
                           struct inherited context, uint32_t *index);
