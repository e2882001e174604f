/* The table and the sentences of a trend, which the formats for people share. */
#pragma once

#include "print/columns.h"
#include "result/statistics.h"
#include "result/trend.h"

/* Says how many reports there are, of what command, and which are the first and the last. */
const char *trend_title(struct arena *arena, const struct trend *trend);
const char *trend_scope_text(struct arena *arena, const struct trend_series *series);
/* The values that a chart spans: those of the series, and with no shift at least 10% of them. */
struct value_range trend_extent(const struct trend_series *series);
/* Tabulates the series, each with a sparkline. With must_fit, long names are shortened. */
struct columns trend_columns(const struct writer *writer, const struct trend *trend, bool must_fit,
                             string_list *notes);
/* Says how to read the sparklines. */
const char *trend_legend(struct arena *arena, const struct trend *trend);
/* Returns the marks of the footnotes on a series' gaps and estimates. */
const char *trend_marks(struct arena *arena, const struct trend_series *series, string_list *notes);
/* Gives a shift's size, as "+3.00%". */
const char *trend_shift_size(struct arena *arena, const struct shift *shift);

/* Sentences under a heading, such as those on the steps. They are not yet escaped. */
struct trend_passage {
    const char *heading;
    string_list lines;
};

typedef ARRAY(struct trend_passage) trend_passage_list;

/* Tells of the steps, and of any drifts, outliers, breaks and gaps. */
trend_passage_list trend_passages(struct arena *arena, const struct trend *trend);
