/* The events that a file has counts of, and which of them make up an operand of a metric. */
#pragma once

#include "metric/resolver.h"
#include "result/report.h"

/* All the rows that have one name, box and domain. */
struct recorded_event {
    struct row row;     /* what those rows have in common, with no numbers */
    const char *name;   /* without its modifiers */
    const char *box;    /* the one box or kind of core that it counted on, or NULL for all */
    bool has_named_box; /* its name gives the box, so the other boxes may have been left out */
    bool is_renamed;    /* by a definition or a name= term */
    bool is_decoded;    /* otherwise only its name finds it, and its encoding is made up */
    struct evsel evsel;
};

struct recording {
    struct arena *arena;
    struct catalog *catalog;
    ARRAY(struct recorded_event) events;
};

/* Decodes the names of the counts on the resolver's machine, and adds those that are new. */
void recording_add(struct recording *recording, const struct resolver *resolver,
                   const row_list *rows);
/* Returns the row's event, or NULL. The search starts at near, which may be NULL. */
const struct recorded_event *recording_event_of(const struct recording *recording,
                                                const struct row *row,
                                                const struct recorded_event *near);
/* Finds an event by a name that has no encoding, such as that of a formula or a tracepoint. */
bool recording_find_name(const struct recording *recording, const char *name, struct evsel *evsel);

/* The indexes of recorded events that counted the same, so that any one of them will do. */
struct addend {
    index_list events;
};

typedef ARRAY(struct addend) addend_list;

/* Returns what adds up to the evsel's count, or an empty list if the file lacks some of that. */
addend_list recording_match(const struct recording *recording, const struct evsel *evsel);
