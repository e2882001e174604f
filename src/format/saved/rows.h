/* Reading the rows and scopes of a saved report, as format/json.c writes them. */
#pragma once

#include "format/saved/reader.h"
#include "result/report.h"

struct saved_shadow {
    struct shadow_metric metric;
    size_t row;      /* the index of its count */
    size_t position; /* its own index in "metrics", for messages */
};

/* Gathers the "counts" and "metrics" of one object, which may come in either order. */
struct saved_rows {
    row_list counts, metrics;
    ARRAY(struct saved_shadow) shadows;

    /* A lone run repeats its report's counts. Rows are not stored while they match the original. */
    const row_list *original; /* may be NULL */
    size_t repeated;

    bool is_wanted_only_of_rank; /* the object is a run, whose rows are otherwise passed over */
};

struct scope saved_scope(struct fields *fields, json_t *object);
/* Reads the scope under the key, which must name a host or a rank of a merged report. */
struct scope saved_rank(struct fields *fields, const json_t *object, const char *key);
/* Reads the figures over ranks under a key, or gives NULL if the key is absent. */
const struct over_ranks *saved_over_ranks(struct fields *fields, const json_t *row,
                                          const char *key);

/* Reads the value that follows the key: into rows if it is an array of them, or else into members.
 */
void saved_rows_member(struct reader *reader, json_t *members, const char *key,
                       struct saved_rows *rows);
/* Reads an object that has rows. Returns its other members, or whatever value is in its place. */
json_t *saved_rows_object(struct reader *reader, struct saved_rows *rows);
/* Whether the rows were all those of the original and no more, so that they need no finishing. */
bool saved_rows_are_repeated(const struct saved_rows *rows);
/* Returns the counts with their shadow metrics, followed by the other metrics. */
row_list saved_rows_finish(struct fields *fields, const json_t *members, struct saved_rows *rows);
