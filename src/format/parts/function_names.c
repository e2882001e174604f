/* The names of a profile's lines, and the table that they head. */
#include "format/parts/functions.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/parts.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/shorten.h"

enum {
    LEAST_NAME_WIDTH = 8,
    MOST_OBJECT_WIDTH = 18,
    MOST_NOTE_WIDTH = 300,
    MOST_COMPARED_LINES = 200, /* only so many are checked for a name that another line has */
};

static const char *own_name(const struct function_profile *profile, const struct profile_line *line)
{
    return line->kind == LINE_NAMED ? line->scope.values[profile->key].text : "";
}

/* An event's own note is marked beside its total, so a line gets only what it adds to that. */
static const char *note_beyond(const struct row *row, const struct row *total)
{
    if (!row->note || !total->note)
        return row->note;
    if (strstr(total->note, row->note))
        return NULL;
    if (strncmp(row->note, total->note, strlen(total->note)) != 0)
        return row->note;
    const char *rest = row->note + strlen(total->note);
    rest += strspn(rest, "; ");
    return *rest ? rest : NULL;
}

static const char *line_marks(struct arena *arena, const struct function_profile *profile,
                              const struct profile_line *line, string_list *notes)
{
    string_list marks = {0};
    for (size_t i = 0; i < profile->events.count; i++) {
        const struct row *row = &line->cells[i];
        if (!row->event || !status_has_value(row->status.code) || row->value == 0)
            continue;
        const char *note = note_beyond(row, &profile->events.items[i].total);
        list_add_once(arena, &marks, notes_mark(arena, notes, note));
    }
    return list_join(arena, marks, "");
}

static const char *name_in_object(struct arena *arena, const struct scope *scope, int width)
{
    const int object_room = MIN(MOST_OBJECT_WIDTH, width - (int)strlen(ROW_NO_SYMBOL_NAME " in "));
    const char *object = function_name_fit(arena, scope->values[SCOPE_OBJECT].text,
                                           MAX(object_room, LEAST_NAME_WIDTH));
    const int room = MAX(width - (int)strlen(" in ") - text_width(object), LEAST_NAME_WIDTH);
    return arena_printf(arena, "%s in %s",
                        function_name_fit(arena, scope->values[SCOPE_FUNCTION].text, room), object);
}

const char *function_scope_fit(struct arena *arena, const struct scope *scope, int width)
{
    const char *name = scope->values[SCOPE_FUNCTION].text;
    if (scope_has(scope, SCOPE_OBJECT) && strcmp(name, ROW_NO_SYMBOL_NAME) == 0)
        return name_in_object(arena, scope, width);
    return function_name_fit(arena, name, width);
}

/* Whether another object has a function of the same name on a line of its own. */
static bool has_namesake(const struct function_profile *profile, const struct profile_line *line)
{
    for (size_t i = 0; i < MIN(profile->lines.count, (size_t)MOST_COMPARED_LINES); i++) {
        const struct profile_line *other = &profile->lines.items[i];
        if (other != line && strcmp(own_name(profile, other), own_name(profile, line)) == 0)
            return scope_has(&line->scope, SCOPE_OBJECT);
    }
    return false;
}

static const char *fitted_name(struct arena *arena, const struct function_profile *profile,
                               const struct profile_line *line, int width, bool has_objects)
{
    switch (line->kind) {
    case LINE_FOLD:
        return arena_printf(arena, "(%s more %s%s)", number_grouped(arena, line->folded, 0),
                            scope_noun(profile->key), line->folded == 1 ? "" : "s");
    case LINE_UNATTRIBUTED:
        return ROW_UNATTRIBUTED_NAME;
    case LINE_NAMED:
        break;
    }
    width = MAX(width, LEAST_NAME_WIDTH);
    if (has_objects || profile->key == SCOPE_OBJECT)
        return function_name_fit(arena, own_name(profile, line), width);
    return has_namesake(profile, line) ? name_in_object(arena, &line->scope, width)
                                       : function_scope_fit(arena, &line->scope, width);
}

/* Whether a line shows the same name as another, though their functions' names differ. */
static bool is_confusable(const struct function_profile *profile, const string_list *names,
                          size_t line)
{
    const struct profile_line *lines = profile->lines.items;
    for (size_t i = 0; line < MOST_COMPARED_LINES && i < names->count; i++)
        if (strcmp(names->items[i], names->items[line]) == 0 &&
            strcmp(own_name(profile, &lines[i]), own_name(profile, &lines[line])) != 0)
            return true;
    return false;
}

string_list profile_names(const struct writer *writer, const struct function_profile *profile,
                          int width, bool has_objects, string_list *notes)
{
    struct arena *arena = writer->arena;
    string_list bare = {0};
    string_list names = {0};
    EACH (line, profile->lines)
        APPEND(arena, bare, fitted_name(arena, profile, line, width, has_objects));
    for (size_t i = 0; i < bare.count; i++) {
        const struct profile_line *line = &profile->lines.items[i];
        const char *marks = line_marks(arena, profile, line, notes);
        if (is_confusable(profile, &bare, i)) {
            const char *whole = function_name_fit(arena, own_name(profile, line), MOST_NOTE_WIDTH);
            marks = arena_printf(arena, "%s%s", marks, notes_mark(arena, notes, whole));
        }
        const int room = width - (int)strlen(marks);
        const char *name =
            *marks ? fitted_name(arena, profile, line, room, has_objects) : bare.items[i];
        APPEND(arena, names, arena_printf(arena, "%s%s", name, marks));
    }
    return names;
}

struct columns profile_table(const struct writer *writer, const struct function_profile *profile,
                             profile_column_list columns, int name_width, string_list *notes)
{
    const struct profile_column *object = FIND(column, columns, column->kind == COLUMN_OBJECT);
    const string_list names = profile_names(writer, profile, name_width, object != NULL, notes);
    profile_column_list figures = {0};
    if (object)
        APPEND(writer->arena, figures, *object);
    EACH (column, columns)
        if (column != object)
            APPEND(writer->arena, figures, *column);
    char *alignment = NEW(writer->arena, char, figures.count + 2);
    if (!alignment)
        return (struct columns){.alignment = "l"};
    struct columns table = {.alignment = alignment};
    *alignment++ = 'l';
    columns_add(writer, &table, COLOR_PLAIN, scope_noun(profile->key));
    EACH (column, figures) {
        *alignment++ = profile_column_alignment(column);
        columns_add(writer, &table, COLOR_PLAIN, column->heading);
    }
    for (size_t i = 0; i < names.count; i++) {
        columns_add(writer, &table, COLOR_PLAIN, names.items[i]);
        EACH (column, figures)
            columns_add(writer, &table, column->cells[i].color, column->cells[i].text);
    }
    return table;
}

bool profile_has_several_objects(const struct function_profile *objects)
{
    return objects->lines.count > 1 && objects->lines.items[1].kind != LINE_UNATTRIBUTED;
}
