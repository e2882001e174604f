/* The syntax of event lists and their modifiers. Parsing needs no knowledge of any machine. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum { EVENT_LIMIT = 16384, NO_GROUP = -1 };

/* One "key" or "key=value" between slashes. */
struct term {
    struct word key;
    struct word value;
};

typedef ARRAY(struct word) word_list;
typedef ARRAY(struct term) term_list;

/* One event as typed: [table::]head[:part...] or head/terms/[part] */
struct spec {
    struct word whole;
    struct word table;
    struct word head;
    word_list parts; /* unit masks, a tracepoint's name or modifiers: only resolving can tell */
    bool has_terms;
    term_list terms;
    uint64_t sample_period; /* from /period=N/ after its parts, where no other term may be; or 0 */
    int group;              /* shared by the members of one {group}, or NO_GROUP */
    struct word group_modifiers;
    const struct cgroup *cgroup; /* from -G, or NULL */
    const char *filter;          /* from --filter, or NULL */
};

struct spec_list {
    ARRAY(struct spec) specs;
    int groups;
};

struct modifiers {
    unsigned domain; /* enum domain bits, or 0 when none was named */
    bool no_idle;
    bool guest, host;
    bool pinned, exclusive;
    bool weak; /* its group may be split */
};

/* Adds the events of one list, such as the argument of -e. */
bool spec_parse(struct arena *arena, struct source_location source, struct spec_list *list,
                struct error *error);
/* Parses "key=value,..." alone, as sysfs describes an event. */
bool spec_parse_terms(struct arena *arena, struct source_location source, term_list *terms,
                      struct error *error);

/* Reads the value of a period= term. */
bool spec_parse_period(const struct word *value, uint64_t *period, struct error *error);

bool is_modifier_text(const char *text);
/* Whether the text turns a privilege level on or off as libpfm4 does: u=1, k=0. */
bool is_level_text(const char *text);
/* Adds the letters of a word, which may be absent. */
bool modifiers_add(struct modifiers *modifiers, const struct word *word, struct error *error);
/* Adds the spec's parts as modifiers, from the one at index first on. */
bool modifiers_add_parts(struct modifiers *modifiers, const struct spec *spec, size_t first,
                         struct error *error);
/* Reads a list of names such as "user,kernel" or "all". */
bool domain_parse(struct source_location source, unsigned *domain, struct error *error);
/* Adds the modifiers of the defined name that an evsel belongs to. Its own domain wins. */
void modifiers_inherit(struct modifiers *modifiers, const struct modifiers *outer);
/* Whether both count under the same conditions, however they are scheduled. */
bool modifiers_count_alike(const struct modifiers *a, const struct modifiers *b);
bool modifiers_equal(const struct modifiers *a, const struct modifiers *b);
