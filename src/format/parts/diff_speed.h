/* Words a speed-up, and tabulates how a sweep scales, for the table, Markdown and HTML formats. */
#pragma once

#include "print/columns.h"
#include "result/scaling.h"

struct speed_words {
    const char *claim;    /* "2.3 times faster", or NULL if no difference in time was shown */
    const char *interval; /* of that factor: "2.1 to 2.5" */
};

struct speed_words speed_words(struct arena *arena, const struct change *change);
/* Says how much faster or slower the second of only two reports is, or gives NULL. */
const char *speed_sentence(struct arena *arena, const struct comparison *comparison);

/* Tells a series from the others of its sweep. It is "" for the only one. */
const char *scaling_series_name(struct arena *arena, const struct comparison *comparison,
                                const struct scaling *scaling, const struct scaling_series *series);
const char *scaling_title(struct arena *arena, const struct scaling *scaling);
/* Tabulates each value's time and speed-up. There are no cells if the runs were not timed. */
struct columns scaling_columns(const struct writer *writer, const struct comparison *comparison,
                               const struct scaling *scaling);
