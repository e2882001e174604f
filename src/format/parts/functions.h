/* Tabulates a breakdown by function or object, for the table, Markdown and HTML formats. */
#pragma once

#include "print/columns.h"
#include "result/function_profile.h"

enum { USUAL_FUNCTIONS = 20, USUAL_OBJECTS = 5 };

/* The room that a line of text leaves for a long name. */
enum { FUNCTION_NAME_WIDTH = 28 };

/* The number of functions to show: that of --max-functions, or else the format's usual one. */
static inline size_t functions_to_show(const struct writer *writer, size_t usual)
{
    return writer->style.most_functions ? writer->style.most_functions : usual;
}

/* Names a function in about width columns. Code without a symbol is named by its object too. */
const char *function_scope_fit(struct arena *arena, const struct scope *scope, int width);

/* One column of a profile, other than that of the names. */
struct profile_column {
    enum profile_column_kind {
        COLUMN_SHARE,
        COLUMN_INTERVAL,
        COLUMN_VALUE,
        COLUMN_SHADOW,
        COLUMN_RANK_MAX,
        COLUMN_MAX_RANK,
        COLUMN_OBJECT,
    } kind;
    bool is_other_count; /* a count of an event other than the leading one */
    const char *heading;
    struct cell *cells; /* one for each line, not yet escaped */
};

typedef ARRAY(struct profile_column) profile_column_list;

/* Returns the column's letter for the alignment of struct columns. */
static inline char profile_column_alignment(const struct profile_column *column)
{
    return column->kind == COLUMN_OBJECT || column->kind == COLUMN_MAX_RANK ? 'l' : 'r';
}

/* The leading event comes first, then the ratios, the object and the other counts. */
profile_column_list profile_columns(const struct writer *writer,
                                    const struct function_profile *profile, string_list *notes);

/*
 * Returns a name for each line, with its footnote marks, in at most width columns. Without
 * has_objects, a name that would be ambiguous includes its object. Names that are the same once
 * shortened get a footnote each.
 */
string_list profile_names(const struct writer *writer, const struct function_profile *profile,
                          int width, bool has_objects, string_list *notes);

/* Makes one table of the names and some of the profile's columns, of which the object is first. */
struct columns profile_table(const struct writer *writer, const struct function_profile *profile,
                             profile_column_list columns, int name_width, string_list *notes);

/* Whether a profile by object says more than that one object has all the counts. */
bool profile_has_several_objects(const struct function_profile *objects);

/* Writes a report's objects and functions as text, in as many blocks as LINE_WIDTH calls for. */
void functions_write(const struct writer *writer, const struct report *report, string_list *notes);
