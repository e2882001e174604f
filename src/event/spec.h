/* Event lists as typed, cut into their parts. This step knows nothing of any machine. */
#pragma once

#include "base/arena.h"

enum { EVENT_LIMIT = 16384, NO_GROUP = -1 };

/* One "key" or "key=value" between slashes. */
struct term {
    struct word key;
    struct word value;
};

typedef ARRAY(struct word) word_list;
typedef ARRAY(struct term) term_list;

/* [table::]head[:part...]   or   head/settings/[part] */
struct spec {
    struct word whole;
    struct word table;
    struct word head;
    word_list parts; /* unit masks, a tracepoint's name or modifiers: only resolving can tell */
    bool has_terms;
    term_list terms;
    int group; /* shared by the members of one {group}, or NO_GROUP */
    struct word group_modifiers;
    const struct cgroup *cgroup; /* the one that -G gives it, or NULL */
    const char *filter;          /* given beside its list, or NULL */
};

struct spec_list {
    ARRAY(struct spec) specs;
    int groups;
};

/* Adds the events of one list, such as the argument of -e. */
bool spec_parse(struct arena *arena, struct source_location source, struct spec_list *list,
                struct error *error);
/* Parses "key=value,..." alone, as sysfs describes an event. */
bool spec_parse_terms(struct arena *arena, struct source_location source, term_list *terms,
                      struct error *error);
