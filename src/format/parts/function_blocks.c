/* Lays a profile out for a terminal. Columns that do not fit go to further blocks of lines. */
#include "format/parts/functions.h"

#include <string.h>
#include <sys/param.h>

#include "print/escape.h"
#include "print/shorten.h"

enum {
    GAP = 2,
    MOST_OBJECT_WIDTH = 20,
    MOST_HEADING_WIDTH = 36,
};

/* A heading that is wider than its figures takes two lines. */
struct fitted_column {
    struct profile_column column;
    const char *upper, *lower;
    int width;
};

typedef ARRAY(struct fitted_column) fitted_column_list;
typedef ARRAY(fitted_column_list) block_list;

/* Breaks the heading after the separator that leaves the longer of its lines shortest. */
static void break_heading(struct arena *arena, struct fitted_column *fitted, const char *heading)
{
    const size_t length = strlen(heading);
    size_t best = 0;
    for (size_t at = 1; text_width(heading) > fitted->width && at < length; at++)
        if (strchr(" -_.,/", heading[at - 1]) && heading[at] != '[' &&
            MAX(at, length - at) < MAX(best, length - best))
            best = at;
    const size_t upper_length = best - (best && heading[best - 1] == ' ');
    fitted->upper = arena_slice(arena, heading, upper_length);
    fitted->lower = heading + best;
    if (text_width(fitted->upper) > MOST_HEADING_WIDTH)
        fitted->upper = function_name_fit(arena, fitted->upper, MOST_HEADING_WIDTH);
    if (text_width(fitted->lower) > MOST_HEADING_WIDTH)
        fitted->lower = function_name_fit(arena, fitted->lower, MOST_HEADING_WIDTH);
    fitted->width = MAX(fitted->width, MAX(text_width(fitted->upper), text_width(fitted->lower)));
}

static struct fitted_column fit_column(struct arena *arena, struct profile_column column,
                                       size_t lines)
{
    struct fitted_column fitted = {.column = column};
    for (struct cell *cell = column.cells; cell < column.cells + lines; cell++) {
        if (profile_column_alignment(&column) == 'l')
            cell->text = function_name_fit(arena, cell->text, MOST_OBJECT_WIDTH);
        fitted.width = MAX(fitted.width, text_width(cell->text));
    }
    break_heading(arena, &fitted, escape(arena, column.heading, ESCAPE_CONTROLS));
    return fitted;
}

/* Whether the line has nothing but zeros in the block's counts, as most have for a rare event. */
static bool is_blank(const fitted_column_list *block, size_t line)
{
    return !FIND(fitted, *block,
                 fitted->column.kind != COLUMN_OBJECT &&
                     strpbrk(fitted->column.cells[line].text, "123456789-"));
}

static void write_block(const struct writer *writer, const struct function_profile *profile,
                        const fitted_column_list *block, bool is_first, string_list *notes)
{
    int name_width = LINE_WIDTH - GAP;
    char *alignment = NEW(writer->arena, char, block->count + 2);
    if (!alignment)
        return;
    struct columns table = {.alignment = alignment};
    *alignment++ = 'l';
    EACH (fitted, *block) {
        *alignment++ = profile_column_alignment(&fitted->column);
        name_width -= GAP + fitted->width;
    }
    const bool has_objects = FIND(fitted, *block, fitted->column.kind == COLUMN_OBJECT);
    const string_list names = profile_names(writer, profile, name_width, has_objects, notes);
    if (FIND(fitted, *block, *fitted->upper)) {
        columns_add(writer, &table, COLOR_STRONG, NULL);
        EACH (fitted, *block)
            columns_add(writer, &table, COLOR_STRONG, fitted->upper);
    }
    columns_add(writer, &table, COLOR_STRONG, scope_noun(profile->key));
    EACH (fitted, *block)
        columns_add(writer, &table, COLOR_STRONG, fitted->lower);
    for (size_t line = 0; line < names.count; line++) {
        if (!is_first && is_blank(block, line))
            continue;
        columns_add(writer, &table, COLOR_PLAIN, names.items[line]);
        EACH (fitted, *block)
            columns_add(writer, &table, fitted->column.cells[line].color,
                        fitted->column.cells[line].text);
    }
    writer_printf(writer, "\n");
    columns_write(writer, &table);
}

static int room_for_figures(const struct function_profile *profile)
{
    int width = (int)strlen("(99,999 more functions)");
    EACH (line, profile->lines) {
        const char *name = line->kind == LINE_NAMED ? line->scope.values[profile->key].text : "";
        const bool names_object = strcmp(name, ROW_NO_SYMBOL_NAME) == 0;
        width = MAX(width, names_object ? FUNCTION_NAME_WIDTH : text_width(name));
    }
    return LINE_WIDTH - GAP - MIN(width, FUNCTION_NAME_WIDTH);
}

/* The objects alone are not worth a block, as a name that needs its object then includes it. */
static block_list make_blocks(const struct writer *writer, const struct function_profile *profile,
                              string_list *notes)
{
    const profile_column_list columns = profile_columns(writer, profile, notes);
    const int room = room_for_figures(profile);
    fitted_column_list all = {0};
    block_list blocks = {0};
    EACH (column, columns)
        APPEND(writer->arena, all, fit_column(writer->arena, *column, profile->lines.count));
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        int width = 0;
        do
            width += GAP + all.items[end++].width;
        while (end < all.count && width + GAP + all.items[end].width <= room);
        const fitted_column_list block = {.items = all.items + first, .count = end - first};
        if (FIND(fitted, block, fitted->column.kind != COLUMN_OBJECT))
            APPEND(writer->arena, blocks, block);
    }
    return blocks;
}

static void write_profile(const struct writer *writer, const struct function_profile *profile,
                          string_list *notes)
{
    const block_list blocks = make_blocks(writer, profile, notes);
    EACH (block, blocks)
        write_block(writer, profile, block, block == blocks.items, notes);
}

static void write_objects(const struct writer *writer, const struct report *report,
                          string_list *notes)
{
    struct function_profile objects =
        function_profile_build(writer->arena, report, SCOPE_OBJECT, USUAL_OBJECTS);
    if (!profile_has_several_objects(&objects))
        return;
    function_profile_keep_leading(&objects);
    write_profile(writer, &objects, notes);
}

/* Each block repeats the lines, so many blocks get half as many unless the user chose. */
void functions_write(const struct writer *writer, const struct report *report, string_list *notes)
{
    struct arena *arena = writer->arena;
    struct function_profile profile = function_profile_build(
        arena, report, SCOPE_FUNCTION, functions_to_show(writer, USUAL_FUNCTIONS));
    if (!writer->style.most_functions && make_blocks(writer, &profile, &(string_list){0}).count > 2)
        profile = function_profile_build(arena, report, SCOPE_FUNCTION, USUAL_FUNCTIONS / 2);
    write_objects(writer, report, notes);
    write_profile(writer, &profile, notes);
}
