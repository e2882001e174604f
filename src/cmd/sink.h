/* Choosing a report's format, and the sinks that it is written to, for ctrstat and ctrreport. */
#pragma once

#include "format/format.h"
#include "print/output.h"

struct sink {
    const struct format *format; /* NULL if the sink was never opened */
    struct output output;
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

#define FORMAT_CHOICES "table (the default), json, csv, gnuplot, html, markdown or prometheus"

void options_choose_format(const struct format **chosen, const struct format *format);
void options_name_format(const struct format **chosen, const char *name);
/* Returns the separator for an argument of -x. As in perf, "\t" means a tab. */
const char *options_separator(const char *text);
