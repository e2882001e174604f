#pragma once

#include "print/columns.h"
#include "print/writer.h"
#include "result/comparison.h"
#include "result/downsample.h"
#include "result/report.h"

/* Any bytes as text, safe in an element or in a quoted attribute. */
const char *html_text(const struct writer *writer, const char *text);
/* The same for text that is yet to be formatted. */
const char *html_textf(const struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* A margin such as "+-1%" with its proper sign; any other text as it is. */
const char *html_margin(const struct writer *writer, const char *text);
/* "1,234 runs" */
const char *html_many(const struct writer *writer, uint64_t count, const char *noun);

/* Says so if only the first of them were shown. */
void html_tell_of_limit(const struct writer *writer, size_t shown, size_t all, const char *noun);

void html_begin(const struct writer *writer, const char *kind, const char *title);
void html_end(const struct writer *writer);

/* One part of the page. Its heading is written with its first content, so an empty one is not. */
struct section {
    const struct writer *writer;
    const char *id, *heading;
    const char *guide; /* markup that says how to read it, or NULL */
    string_list notes;
    bool is_open, is_in_charts;
};

/* Call one before each piece of content: charts stand side by side, and the rest does not. */
void section_open(struct section *section);
void section_open_charts(struct section *section);
void section_close(struct section *section);

/* What a line of a table has beside its cells. */
struct trimming {
    size_t indent;
    const char *picture; /* markup, for a column after the first */
};

/* The first line is the heading. trimmings is NULL, or has one for each line. */
void html_table(const struct writer *writer, const char *name, const struct columns *columns,
                const struct trimming *trimmings);
/* Around a table, which scrolls by itself on a narrow screen. */
void html_table_begin(const struct writer *writer, const char *name, const char *class);
void html_table_end(const struct writer *writer);
const char *html_color(enum color color);

enum tone { TONE_GOOD, TONE_CAUTION, TONE_BAD };

void html_banner(const struct writer *writer, enum tone tone, const char *text);

#define SPLIT_GUIDE \
    "Imbalance is how far the greatest is above the mean. Hatching marks what was not measured."

/* What rows with such a scope are of, such as "CPU". */
const char *split_noun(const struct scope *scope);
/* Writes nothing if no row has a value. */
void split_write(struct section *section, const row_list *rows);

/* A line for each event, with its status. Gives the notes that it showed. */
string_list html_counts(const struct writer *writer, const struct report *report);
void html_timeline(const struct writer *writer, const struct downsampler *downsampler);
/* The repeats of one report, or of several side by side. */
void html_runs(const struct writer *writer, const struct report *reports, size_t count);
void html_boxes(const struct writer *writer, const struct report *report);
/* Whether html_boxes() has a map of that event. */
bool html_boxes_show(const row_list *event);
void html_tasks(const struct writer *writer, const struct report *report);
/* Events that are split in any other way: by CPU, socket, cgroup and the like. */
void html_scopes(const struct writer *writer, const struct report *report);
void html_regions(const struct writer *writer, const struct report *report);
void html_ranks(const struct writer *writer, const struct report *report);
/* Gives the notes of its first table. */
string_list html_diff(const struct writer *writer, const struct comparison *comparison);
