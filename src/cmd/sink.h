/* Choosing a report's format, and the sinks that it is written to, for ctrstat and ctrreport. */
#pragma once

#include <limits.h>

#include "format/format.h"
#include "print/output.h"

struct sink {
    const struct format *format; /* NULL if the sink was never opened */
    struct output output;
    size_t csv_columns; /* if the file that is appended to has fewer than a row; else 0 */
    bool has_failed;
};

bool sink_open(struct sink *sink, struct arena *arena, const struct format *format,
               struct style style, struct destination destination, struct error *error);

/* These return true if they wrote. They fail if the arena that holds the report has failed. */
bool sink_write_interval(struct sink *sink, const struct arena *arena, const struct report *report,
                         const struct interval *interval);
bool sink_write_report(struct sink *sink, const struct arena *arena, const struct report *report);
bool sink_write_comparison(struct sink *sink, const struct arena *arena,
                           const struct comparison *comparison);
bool sink_write_trend(struct sink *sink, const struct arena *arena, const struct trend *trend);

#define FORMAT_CHOICES "table (the default), json, csv, gnuplot, html, markdown or prometheus"

#define MAX_FUNCTIONS_OPTION                                                 \
    {                                                                        \
        "max-functions", KEY_MAX_FUNCTIONS, "N", 0,                          \
            "List N functions, or all, and fold the others into one line", 0 \
    }

/* The argp keys that both programs have. A program's own keys start at FIRST_OWN_KEY. */
enum { KEY_FORMAT = UCHAR_MAX + 1, KEY_JSON, KEY_CSV, KEY_MAX_FUNCTIONS, FIRST_OWN_KEY };

/* Carries out those options, -j and -x. For any other key it returns false. */
bool options_choose_format(int key, const char *arg, const struct format **chosen,
                           struct style *style);
