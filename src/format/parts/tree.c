#include "format/parts/tree.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "format/parts/counts.h"
#include "print/notes.h"
#include "print/number.h"
#include "result/task_tree.h"

enum { MOST_TASKS = 24, MOST_INDENTS = 8 };

/* Its first cell is the heading, and the others are the branches'. */
struct strip {
    const char **cells;
};

struct drawing {
    struct arena *arena;
    const struct family *family;
    string_list *notes;
    enum scope_key key;
    bool has_rails;
    ARRAY(struct strip) strips; /* the first has the names */
};

static const char *fold_text(const struct drawing *self, size_t count)
{
    const char *plural = self->key == SCOPE_PID ? "es" : "s";
    return arena_printf(self->arena, "(%s more %s%s)", number_grouped(self->arena, count, 0),
                        scope_noun(self->key), count == 1 ? "" : plural);
}

static const char *name_text(const struct drawing *self, const struct branch *branch)
{
    if (!branch->name)
        return fold_text(self, branch->folded);
    const struct scope *scope = &branch->name->scope;
    const char *name = scope->values[SCOPE_COMM].text;
    if (!scope_has(scope, SCOPE_PID))
        return name;
    const int64_t pid = scope->values[SCOPE_PID].number;
    if (!scope_has(scope, SCOPE_TID) || scope->values[SCOPE_TID].number == pid)
        return arena_printf(self->arena, "%s %" PRId64, name, pid);
    return arena_printf(self->arena, "{%s} %" PRId64, name, scope->values[SCOPE_TID].number);
}

static const char **add_strip(struct drawing *self, const char *heading)
{
    const char **cells = NEW(self->arena, const char *, self->family->branches.count + 1);
    if (!cells || !APPEND(self->arena, self->strips, (struct strip){cells}))
        return NULL;
    cells[0] = heading;
    return cells + 1;
}

static void add_names(struct drawing *self)
{
    const char **cell = add_strip(self, scope_noun(self->key));
    char rails[2 * MOST_INDENTS + 1] = "";
    EACH (branch, self->family->branches) {
        const size_t indents = self->has_rails ? MIN(branch->depth, (size_t)MOST_INDENTS) : 0;
        const char *joint = branch->depth > indents
                                ? arena_printf(self->arena, "+%zu ", branch->depth)
                            : branch->is_last ? "`-"
                                              : "|-";
        if (cell)
            *cell++ = arena_printf(self->arena, "%.*s%s%s", indents ? 2 * (int)indents - 2 : 0,
                                   rails, indents ? joint : "", name_text(self, branch));
        if (indents) {
            rails[2 * indents - 2] = branch->is_last ? ' ' : '|';
            rails[2 * indents - 1] = ' ';
        }
    }
}

static void add_processes(struct drawing *self)
{
    const char **cell = add_strip(self, "processes");
    EACH (branch, self->family->branches)
        if (cell)
            *cell++ = branch->name && branch->name->lineage.processes
                          ? number_grouped(self->arena, branch->name->lineage.processes, 0)
                          : "";
}

static void add_shares(struct drawing *self, const char *heading, bool with_heirs)
{
    const struct family *family = self->family;
    const char **cell = family->weight > 0 ? add_strip(self, heading) : NULL;
    EACH (branch, family->branches) {
        const amount weight = with_heirs ? branch->with_heirs : branch->weight;
        const struct row *own = &branch->cells[family->leading];
        if (cell)
            *cell++ =
                weight == 0 && (!own->event || !status_has_value(own->verdict.status))
                    ? ""
                    : arena_printf(self->arena, "%s%%",
                                   number_grouped(self->arena, 100 * weight / family->weight, 1));
    }
}

static const char *value_text(const struct drawing *self, const struct row *row)
{
    if (!row->event)
        return "";
    const enum status status = row->verdict.status;
    const amount value = row_is_time(row) ? row->value / NS_PER_MS : row->value;
    const int decimals = row_is_time(row) ? 2 : amount_is_whole(value) ? 0 : number_decimals(value);
    return arena_printf(self->arena, "%s%s%s", status == STATUS_SCALED ? "~" : "",
                        status_has_value(status) ? number_grouped(self->arena, value, decimals)
                                                 : status_name(status),
                        notes_mark(self->arena, self->notes, row->verdict.reason));
}

static void add_values(struct drawing *self, size_t column)
{
    const struct row *first = self->family->columns.items[column].items;
    const char *unit = grid_unit(first);
    const char *box =
        scope_has(&first->scope, SCOPE_BOX) ? first->scope.values[SCOPE_BOX].text : "";
    const char **cell =
        add_strip(self, arena_printf(self->arena, "%s%s%s%s%s", unit, *unit ? " " : "",
                                     first->event, *box ? " " : "", box));
    EACH (branch, self->family->branches)
        if (cell)
            *cell++ = value_text(self, &branch->cells[column]);
}

static struct drawing draw(struct arena *arena, const struct family *family, bool has_rails,
                           string_list *notes)
{
    struct drawing self = {.arena = arena,
                           .family = family,
                           .notes = notes,
                           .key = SCOPE_COMM,
                           .has_rails = has_rails};
    EACH (branch, family->branches)
        if (branch->name && scope_has(&branch->name->scope, SCOPE_PID))
            self.key = scope_has(&branch->name->scope, SCOPE_TID) ? SCOPE_TID : SCOPE_PID;
    add_names(&self);
    if (self.key == SCOPE_COMM)
        add_processes(&self);
    else
        add_shares(&self, "tree", true);
    add_shares(&self, self.key == SCOPE_COMM ? "share" : "self", false);
    add_values(&self, family->leading);
    for (size_t column = 0; column < family->columns.count; column++)
        if (column != family->leading)
            add_values(&self, column);
    return self;
}

/* On a terminal the headings stand out, and so does a figure that has a note. */
static struct columns columns_of(const struct page *page, const struct drawing *self)
{
    struct columns columns = columns_of_figures(page, self->strips.count);
    for (size_t line = 0; !page->arena->failed && line <= self->family->branches.count; line++)
        EACH (strip, self->strips) {
            const char *text = strip->cells[line];
            const bool has_note = strip != self->strips.items && strchr(text, '[');
            const enum ink ink = !line ? INK_STRONG : has_note ? INK_CAUTION : INK_PLAIN;
            columns_add(page, &columns, self->has_rails ? ink : INK_PLAIN, text);
        }
    return columns;
}

void tree_write(const struct page *page, const row_list *rows, string_list *notes)
{
    const struct family family = family_of(page->arena, rows, MOST_TASKS);
    if (!family.columns.count)
        return;
    const struct drawing self = draw(page->arena, &family, true, notes);
    const struct columns columns = columns_of(page, &self);
    page_printf(page, "\n");
    columns_write_folded(page, &columns);
}

struct columns tree_columns(const struct page *page, const struct family *family,
                            string_list *notes)
{
    const struct drawing self = draw(page->arena, family, false, notes);
    return columns_of(page, &self);
}
