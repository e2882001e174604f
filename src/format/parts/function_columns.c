/* The figures of a profile: shares, intervals, counts and ratios. */
#include "format/parts/functions.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "print/number.h"

struct column_maker {
    struct arena *arena;
    const struct function_profile *profile;
    string_list *notes;
    profile_column_list columns;
};

static const struct cell empty_cell = {"", COLOR_PLAIN};

static bool has_value(const struct row *row)
{
    return row->event && status_has_value(row->status.code);
}

/* A simulated count is exact, and so has no mark. */
static struct cell marked(struct arena *arena, enum status status, const char *number)
{
    if (status != STATUS_SCALED && status != STATUS_PARTIAL)
        return (struct cell){number, COLOR_PLAIN};
    return (struct cell){arena_printf(arena, "%c%s", status == STATUS_SCALED ? '~' : '>', number),
                         status == STATUS_SCALED ? COLOR_PLAIN : COLOR_CAUTION};
}

/* Whether an estimate is good to half its value, which takes some 16 samples. */
static bool is_firm(const struct row *row)
{
    struct sample_interval interval;
    return !row->event || row->status.code != STATUS_SCALED || !row_interval(row, &interval) ||
           interval.high - interval.low <= row->value;
}

static struct cell share_cell(struct arena *arena, const struct row *row, value_t total)
{
    const char *percent = number_rounded(arena, 100 * row->value / total, 1);
    const bool is_tiny = row->value > 0 && strcmp(percent, "0.0") == 0;
    return (struct cell){is_tiny ? "<0.1%" : arena_printf(arena, "%s%%", percent), COLOR_PLAIN};
}

static struct cell interval_cell(struct arena *arena, const struct row *row, value_t total)
{
    struct sample_interval interval;
    if (!row_interval(row, &interval) || interval.low == interval.high)
        return empty_cell;
    const char *low = number_rounded(arena, MAX(100 * interval.low / total, 0), 1);
    const char *high = number_rounded(arena, MIN(100 * interval.high / total, 100), 1);
    return (struct cell){arena_printf(arena, "%s-%s%%", low, high), COLOR_FAINT};
}

/* The times of a column have the same decimals, and the fraction of a large count is noise. */
static struct cell figure_cell(struct arena *arena, const struct row *row, value_t value)
{
    const char *figure;
    if (row_is_time(row))
        figure = number_rounded(arena, value / NS_PER_MS, 2);
    else if (row_adds_up(row) && value_is_whole(value))
        figure = number_grouped(arena, value, 0);
    else
        figure = number_brief(arena, value);
    return marked(arena, row->status.code, figure);
}

static struct cell shadow_cell(struct arena *arena, const struct shadow_metric *ratio)
{
    if (!ratio->name)
        return empty_cell;
    return marked(arena, ratio->status.code,
                  arena_printf(arena, "%s%s", number_brief(arena, ratio->value),
                               *ratio->unit == '%' ? "%" : ""));
}

static struct cell max_rank_cell(struct arena *arena, const struct over_ranks *over)
{
    if (!over || over->max <= over->min)
        return empty_cell;
    struct scope highest = over->max_at;
    highest.keys &= scope_has(&highest, SCOPE_RANK) ? 1U << SCOPE_RANK : 1U << SCOPE_HOST;
    return (struct cell){counts_scope(arena, &highest), COLOR_PLAIN};
}

/* A ratio of a few samples could be anything, so it is left out. */
static struct cell make_cell(const struct column_maker *self, enum profile_column_kind kind,
                             const struct profile_line *line, size_t event)
{
    struct arena *arena = self->arena;
    const struct row *row = &line->cells[event];
    const value_t total = self->profile->events.items[event].total.value;
    const bool has_ratios =
        line->kind == LINE_NAMED && is_firm(&line->cells[self->profile->leading]);
    switch (kind) {
    case COLUMN_SHARE:
        return has_value(row) ? share_cell(arena, row, total) : empty_cell;
    case COLUMN_INTERVAL:
        return has_value(row) ? interval_cell(arena, row, total) : empty_cell;
    case COLUMN_VALUE:
        if (!row->event || (!row_adds_up(row) && !(has_ratios && has_value(row))))
            return empty_cell;
        return has_value(row) ? figure_cell(arena, row, row->value)
                              : (struct cell){status_name(row->status.code), COLOR_FAINT};
    case COLUMN_SHADOW:
        return has_value(row) && has_ratios && is_firm(row) ? shadow_cell(arena, &row->shadow)
                                                            : empty_cell;
    case COLUMN_RANK_MAX:
        return row->over_ranks ? figure_cell(arena, row, row->over_ranks->max) : empty_cell;
    case COLUMN_MAX_RANK:
        return max_rank_cell(arena, row->over_ranks);
    case COLUMN_OBJECT:
        break;
    }
    return scope_has(&line->scope, SCOPE_OBJECT)
               ? (struct cell){line->scope.values[SCOPE_OBJECT].text, COLOR_FAINT}
               : empty_cell;
}

/* Adds the column, unless all its cells are empty. Returns it, or NULL. */
static struct profile_column *add_column(struct column_maker *self, enum profile_column_kind kind,
                                         size_t event, const char *heading)
{
    const size_t count = self->profile->lines.count;
    struct cell *cells = NEW(self->arena, struct cell, count);
    bool is_empty = true;
    for (size_t i = 0; cells && i < count; i++) {
        cells[i] = make_cell(self, kind, &self->profile->lines.items[i], event);
        is_empty &= !*cells[i].text;
    }
    if (is_empty || !APPEND(self->arena, self->columns,
                            (struct profile_column){kind, .heading = heading, cells}))
        return NULL;
    return &self->columns.items[self->columns.count - 1];
}

/* The reasons of a column's functions are marked once, in its heading, unless the total has them.
 */
static const char *reason_marks(const struct column_maker *self, size_t event)
{
    const char *of_total = self->profile->events.items[event].total.status.reason;
    string_list marks = {0};
    EACH (line, self->profile->lines) {
        const struct row *row = &line->cells[event];
        const char *reason = row->status.reason;
        if (line->kind == LINE_UNATTRIBUTED || !reason || (!has_value(row) && !row_adds_up(row)))
            continue;
        if (!of_total || strcmp(reason, of_total) != 0)
            list_add_once(self->arena, &marks, notes_mark(self->arena, self->notes, reason));
    }
    return list_join(self->arena, marks, "");
}

static void add_values(struct column_maker *self, size_t event)
{
    const struct row *total = &self->profile->events.items[event].total;
    const char *unit = row_is_percent(total) ? "%" : counts_unit(total);
    struct profile_column *column = add_column(self, COLUMN_VALUE, event, "");
    if (!column)
        return;
    column->is_other_count = event != self->profile->leading && row_adds_up(total);
    column->heading = arena_printf(self->arena, "%s%s%s%s%s", total->event, *unit ? " (" : "", unit,
                                   *unit ? ")" : "", reason_marks(self, event));
}

/* A percentage has its sign in each cell, and the name of any other quotient gives its unit. */
static const char *shadow_heading(struct arena *arena, const struct shadow_metric *ratio)
{
    return !*ratio->unit || strpbrk(ratio->unit, "%/")
               ? ratio->name
               : arena_printf(arena, "%s (%s)", ratio->name, ratio->unit);
}

static void add_ratios(struct column_maker *self, size_t event)
{
    const struct profile_event *split = &self->profile->events.items[event];
    const struct row *shadowed = FIND(row, split->rows, row->shadow.name);
    /* A function's CPU time over the elapsed time would only repeat its share. */
    if (shadowed && !split->total.is_cpu_time)
        add_column(self, COLUMN_SHADOW, event, shadow_heading(self->arena, &shadowed->shadow));
    if (!row_adds_up(&split->total) && event != self->profile->leading)
        add_values(self, event);
}

/* The totals already show an event that never occurred, or that has no value. */
static bool is_worth_column(const struct profile_event *event)
{
    return row_adds_up(&event->total) && FIND(row, event->rows, has_value(row) && row->value != 0);
}

profile_column_list profile_columns(const struct writer *writer,
                                    const struct function_profile *profile, string_list *notes)
{
    struct column_maker self = {writer->arena, profile, notes, {0}};
    const size_t leading = profile->leading;
    if (!profile->lines.count)
        return self.columns;
    if (profile_event_has_shares(&profile->events.items[leading])) {
        add_column(&self, COLUMN_SHARE, leading, "share");
        if (profile->key == SCOPE_FUNCTION)
            add_column(&self, COLUMN_INTERVAL, leading, "95% CI");
    }
    add_values(&self, leading);
    if (profile->key == SCOPE_FUNCTION) {
        for (size_t event = 0; event < profile->events.count; event++)
            add_ratios(&self, event);
        add_column(&self, COLUMN_RANK_MAX, leading, "max");
        add_column(&self, COLUMN_MAX_RANK, leading, "max in");
        add_column(&self, COLUMN_OBJECT, leading, "object");
    }
    for (size_t event = 0; event < profile->events.count; event++)
        if (event != leading && is_worth_column(&profile->events.items[event]))
            add_values(&self, event);
    return self.columns;
}
