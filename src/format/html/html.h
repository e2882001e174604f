/* The markup that the HTML page is made of, and the sections of the page. */
#pragma once

#include "format/parts/regions.h"
#include "format/parts/topdown.h"
#include "print/columns.h"
#include "result/comparison.h"
#include "result/downsample.h"

/* Escapes any bytes, so that they are safe in an element or in a quoted attribute. */
const char *html_text(const struct writer *writer, const char *text);
/* Gives a margin such as "+-1%" its proper sign, and returns any other text as it is. */
const char *html_margin(const struct writer *writer, const char *text);
/* Returns a count with its noun, such as "1,234 runs". */
const char *html_plural(const struct writer *writer, uint64_t count, const char *noun);
/* Returns the CSS class of a color. */
const char *html_color(enum color color);

/* Writes the page as far as its title, and leaves <html> and <main> open. */
void html_begin(const struct writer *writer, const char *kind, const char *title);

enum tone { TONE_GOOD, TONE_CAUTION, TONE_BAD };

void html_banner(const struct writer *writer, enum tone tone, const char *text);

/* A section's heading is written with its first content, so an empty section leaves no trace. */
struct html_section {
    const struct writer *writer;
    const char *id, *heading;
    const char *guide; /* markup that says how to read the section, or NULL */
    string_list notes; /* the footnotes, which section_close() writes */
    bool is_open, is_in_charts;
};

struct html_section section_new(const struct writer *writer, const char *id, const char *heading,
                                const char *guide);
/* Call one of these before any content. Charts stand side by side; other content does not. */
void section_open(struct html_section *section);
void section_open_charts(struct html_section *section);
void section_close(struct html_section *section);
/* Tells the reader if only the first `shown` of `all` things were drawn. */
void section_limit_note(struct html_section *section, size_t shown, size_t all, const char *noun);

/* What a line of a table has besides its cells. */
struct line_extras {
    size_t indent;
    const char *picture; /* markup for an extra column, after the first, if the heading has one */
    const char *title;   /* the whole text of the first cell, which a tooltip shows; or NULL */
};

/* The first line of columns is the heading. extras is NULL, or has an element for each line. */
void html_table(const struct writer *writer, const char *name, const struct columns *columns,
                const struct line_extras *extras);
/* These enclose a table that the caller writes. It scrolls by itself on a narrow screen. */
void html_table_begin(const struct writer *writer, const char *name, const char *class);
void html_table_end(const struct writer *writer);

/* Charts one event's rows by CPU, socket, cgroup, rank or region, unless none has a value. */
void html_scope_chart(struct html_section *section, const row_list *rows);
/* Returns the word for what rows with such a scope stand for, such as "CPU". */
const char *html_scope_noun(const struct scope *scope);

/* Writes a table of diff_trees(), or of topdown_tables() with its bars. */
void html_topdown_table(const struct writer *writer, const struct topdown_table *table,
                        bool has_bars);
void html_topdown_verdict(const struct writer *writer, const struct topdown_verdict *verdict);

/* These write the parts of the section on regions, each only if the view has something for it. */
void html_region_tree(struct html_section *section, const struct region_view *view);
void html_region_ratios(struct html_section *section, const struct region_view *view);
void html_region_threads(struct html_section *section, const struct region_view *view);
void html_region_calls(struct html_section *section, const struct region_view *view);

/* Each of the sections below is left out if the report has nothing for it. */
void html_timeline(const struct writer *writer, const struct downsampler *downsampler);
/* Draws the top-down trees, and returns their footnotes. */
string_list html_topdown(const struct writer *writer, const struct report *report);
/* Charts the repeats of one report, or of several reports side by side. */
void html_runs(const struct writer *writer, const struct report *reports, size_t count);
void html_ranks(const struct writer *writer, const struct report *report);
void html_functions(const struct writer *writer, const struct report *report);
/* Writes the sections by region, uncore box, task, function and any other scope. */
void html_breakdowns(const struct writer *writer, const struct report *report);
/* Draws the curves of a sweep over a numeric parameter. */
void html_scaling(const struct writer *writer, const struct comparison *comparison);
/* Writes the section on the changes, and returns its footnotes. */
string_list html_diff(const struct writer *writer, const struct comparison *comparison);
