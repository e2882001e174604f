/* The letters after an event's name, which say when it counts and how it is scheduled. */
#pragma once

#include "event/spec.h"

struct modifiers {
    unsigned domain; /* enum domain bits, or 0 when none was named */
    bool no_idle;
    bool guest, host;
    bool pinned, exclusive;
    bool weak; /* its group may be split */
};

bool is_modifier_text(const char *text);
/* Adds the letters of a word, which may be absent. */
bool modifiers_add(struct modifiers *modifiers, const struct word *word, struct error *error);
/* Adds the spec's parts from the given one on. */
bool modifiers_add_parts(struct modifiers *modifiers, const struct spec *spec, size_t first,
                         struct error *error);
/* Reads a list of names such as "user,kernel" or "all". */
bool domain_parse(struct source_location source, unsigned *domain, struct error *error);
/* Adds those of the name that a term is part of. A domain of the term's own stays. */
void modifiers_inherit(struct modifiers *modifiers, const struct modifiers *outer);
/* Whether both count under the same conditions, however they are scheduled. */
bool modifiers_count_alike(const struct modifiers *a, const struct modifiers *b);
bool modifiers_equal(const struct modifiers *a, const struct modifiers *b);
