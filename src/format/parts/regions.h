/* The tables of a report's regions, which the table and HTML formats share. */
#pragma once

#include "format/parts/parts.h"
#include "result/region_tree.h"

/* What surrounds the name in a line's first cell. Only the name is ever shortened. */
struct line_label {
    const char *branch; /* the indent that text puts before it */
    const char *marks;  /* of footnotes */
    size_t depth;
};

struct region_table {
    const char *name;    /* of the region that it is about, or NULL */
    const char *caption; /* it may be empty */
    struct columns columns;
    /* For each column, the event that heads it; "" for none, or NULL for that of the one before. */
    string_list events;
    ARRAY(struct line_label) labels; /* for each line, from the heading on */
};

typedef ARRAY(struct region_table) region_table_list;

/* What the tables of one report are made from. */
struct region_view {
    const struct writer *writer;
    const struct report *report;
    struct region_tree tree;
    value_t run_ns;  /* what a share of the run is a share of; 0 if the run was not timed */
    bool *has_value; /* for each event: whether it has one in any region */
    string_list *notes;
};

struct region_view region_view_new(const struct writer *writer, const struct report *report,
                                   string_list *notes);

enum tree_figures { TREE_TIMES = 1, TREE_COUNTS = 2 };

/* Tabulates the call paths, with the figures that a set of enum tree_figures chooses. */
struct region_table region_tree_table(const struct region_view *view, unsigned figures);
/* A node's elapsed time as a percentage of the run's; negative if the run was not timed. */
value_t region_share(const struct region_view *view, const struct region_node *node);
/* Names the events that the tree leaves out for having no value, or gives NULL. */
const char *region_absences(const struct region_view *view);
/* Tabulates the rates of all threads together. It has no lines if no region has several threads. */
struct region_table region_rates_table(const struct region_view *view);
/* Tabulates the shadow metrics, such as IPC. It has no lines if there are none. */
struct region_table region_shadows_table(const struct region_view *view);
/* Tabulates a region's figures for one call. It has no lines if the tree says all of it. */
struct region_table region_calls_table(const struct region_view *view, const struct region *region,
                                       bool is_brief);
/* Tabulates a region's threads, if it has them. Of more than most, it shows those at both ends. */
struct region_table region_threads_table(const struct region_view *view,
                                         const struct region *region, size_t most);

/* Writes all of those tables as text. */
void regions_write(const struct writer *writer, const struct report *report, string_list *notes);
/* Returns a copy of the report without the rows of its regions. */
struct report regions_left_out(struct arena *arena, const struct report *report);
/* Names a region, shortened for a column, and then its thread if the scope has one. */
const char *region_scope_text(struct arena *arena, const struct scope *scope);
/* Returns footnotes or warnings in which no region's name is too long for a line. */
string_list regions_shorten_names(struct arena *arena, const struct report *report,
                                  string_list texts);
const char *region_calls_text(struct arena *arena, const struct calls *calls);

/* The rest of this header is for making tables. */

struct region_table region_table_new(const struct writer *writer, const char *heading);
/* Wraps columns whose first line is their heading, so that they can be fitted to a line. */
struct region_table region_table_from(const struct writer *writer, const struct columns *columns);
/* Adds a column, before any line is added. event is as in struct region_table. */
void region_table_add_column(const struct writer *writer, struct region_table *table,
                             char alignment, const char *event, const char *heading);
/* Begins a line, whose other cells the caller then adds to table->columns. */
void region_table_add_line(const struct writer *writer, struct region_table *table,
                           enum color color, const char *name, struct line_label label);
/* Whether there is more than the heading. */
static inline bool region_table_has_lines(const struct region_table *table)
{
    return table->labels.count > 1;
}

/* Whether the table fits in LINE_WIDTH in one block, with no name shortened. */
bool region_table_fits(const struct writer *writer, const struct region_table *table);
/* Writes the columns within LINE_WIDTH, in as many blocks as that takes. */
void region_table_write(const struct writer *writer, const struct region_table *table);

/* These give at most 19 characters. A time gets the unit that suits it. */
const char *region_count_text(struct arena *arena, value_t count);
const char *region_time_text(struct arena *arena, value_t nanoseconds);
const char *region_figure_text(struct arena *arena, const struct row *row, value_t value);
const char *region_percent_text(struct arena *arena, value_t percent);
/* Names a row's event, with its unit, and says if it is the socket's. */
const char *region_event_text(struct arena *arena, const struct row *row);
/* The note to show beside a row, or NULL. */
const char *region_note(const struct row *row);
/* The note that all of a region's rows have, such as that they count only one thread; or NULL. */
const char *region_shared_note(const struct region_view *view, const struct region *region);
/* The marks of the row's reason and note. */
const char *region_marks(const struct region_view *view, const struct row *row);
