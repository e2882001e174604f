#include "format/parts/counts.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "print/escape.h"
#include "print/notes.h"
#include "print/number.h"

enum column { TIME, SCOPE, VALUE, UNIT, EVENT, MARGIN, RATIO, RATIO_UNIT, STATUS, COLUMNS };

_Static_assert(sizeof(struct counts_widths) == sizeof(int[COLUMNS]), "a width for each column");

struct line {
    const char *cells[COLUMNS];
    enum color color;
};

const char *counts_scope(struct arena *arena, const struct scope *scope)
{
    const char *words[SCOPE_KEYS];
    size_t count = 0;
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++) {
        const struct scope_column *column = &scope_columns[key];
        if (scope_has(scope, key))
            words[count++] = column->is_text ? scope->values[key].text
                                             : arena_printf(arena, "%s%" PRId64, column->prefix,
                                                            scope->values[key].number);
    }
    return text_join(arena, words, count, " ");
}

static const char *status_text(struct arena *arena, const struct row *row)
{
    const enum status status = row->status.code;
    if (status == STATUS_COUNTED || !status_has_value(status))
        return "";
    if (status != STATUS_SCALED || !row->enabled_ns)
        return status_name(status);
    /* Rounded down, so that an estimate never claims to have run all the time. */
    return arena_printf(arena, "scaled, ran %u%%", row_running(row) / 100);
}

const char *counts_unit(const struct row *row)
{
    return row_is_time(row) ? "msec" : row->unit;
}

/* The fraction of a large mean would only be noise. */
const char *counts_figure(struct arena *arena, const struct row *row, value_t value)
{
    if (row_is_time(row))
        value /= NS_PER_MS;
    if (row->is_metric || (row->stats && !*row->unit && !value_is_whole(value)))
        return number_brief(arena, value);
    return number_grouped(
        arena, value,
        row_is_time(row) || !value_is_whole(value) ? MAX(2, number_decimals(value)) : 0);
}

const char *counts_name(struct arena *arena, const struct row *row)
{
    const char *scope = counts_scope(arena, &row->scope);
    const char *unit = counts_unit(row);
    return arena_printf(arena, "%s%s%s%s%s%s", scope, *scope ? " " : "", row->event,
                        *unit ? " (" : "", unit, *unit ? ")" : "");
}

static const char *margin_text(struct arena *arena, const struct row *row)
{
    const struct stats *stats = row->stats;
    if (!stats || stats->n < 2 || stats->mean <= 0)
        return "";
    return arena_printf(arena, "+-%.2Lf%%", 50 * (stats->high - stats->low) / stats->mean);
}

static void set_value(struct arena *arena, struct line *line, const struct row *row,
                      uint64_t elapsed_ns)
{
    if (row->is_metric) {
        value_t value = row->value;
        const char *prefix = value >= 1e4L && strstr(row->unit, "/s") && !strchr("KMG", *row->unit)
                                 ? number_prefix(&value)
                                 : "";
        line->cells[VALUE] = number_brief(arena, value);
        line->cells[UNIT] = arena_printf(arena, "%s%s", prefix, row->unit);
        return;
    }
    const value_t value = row->value;
    line->cells[VALUE] = counts_figure(arena, row, value);
    line->cells[UNIT] = counts_unit(row);
    if (row_is_time(row) || row->is_level || row->is_ratio || !elapsed_ns)
        return;
    value_t rate = value * NS_PER_SECOND / elapsed_ns;
    const char *prefix = *row->unit ? "" : number_prefix(&rate);
    line->cells[RATIO] = number_brief(arena, rate);
    line->cells[RATIO_UNIT] = arena_printf(arena, "%s%s/s", prefix, row->unit);
}

static struct line make_line(struct arena *arena, const struct row *row, uint64_t elapsed_ns,
                             string_list *notes)
{
    const enum status status = row->status.code;
    struct line line = {.cells = {"", counts_scope(arena, &row->scope), status_name(status), "", "",
                                  margin_text(arena, row), "", "", status_text(arena, row)},
                        .color = status == STATUS_COUNTED   ? COLOR_STRONG
                                 : status_has_value(status) ? COLOR_CAUTION
                                                            : COLOR_FAINT};
    if (status_has_value(status))
        set_value(arena, &line, row, elapsed_ns);
    const char *reason = notes_mark(arena, notes, row->status.reason);
    const char *note = row->note;
    if (note && row->stands_in_for)
        note = arena_printf(arena, "a stand-in for %s, and %s", row->stands_in_for, note);
    if (row->stands_in_for && !*line.cells[STATUS])
        line.cells[STATUS] = "stand-in";
    line.cells[EVENT] =
        arena_printf(arena, "%s%s%s", row->event, reason,
                     notes_mark(arena, notes, status_has_value(status) ? note : NULL));
    if (row->shadow.name) {
        line.cells[RATIO] = counts_ratio(arena, &row->shadow);
        line.cells[RATIO_UNIT] = row->shadow.unit;
    }
    return line;
}

const char *counts_ratio(struct arena *arena, const struct shadow_metric *ratio)
{
    return arena_printf(arena, "%s%s", ratio->status.reason ? "~" : "",
                        number_brief(arena, ratio->value));
}

struct counts_words counts_words(struct arena *arena, const struct row *row, uint64_t elapsed_ns,
                                 string_list *notes)
{
    struct line line = make_line(arena, row, elapsed_ns, notes);
    const char *const *cells = line.cells;
    return (struct counts_words){cells[EVENT], cells[VALUE],      cells[UNIT],  cells[MARGIN],
                                 cells[RATIO], cells[RATIO_UNIT], cells[STATUS]};
}

static int total_width(const int widths[COLUMNS])
{
    int total = 0;
    for (enum column column = 0; column < COLUMNS; column++)
        total += widths[column] ? widths[column] + 2 - (column == UNIT || column == RATIO_UNIT) : 0;
    return total;
}

static void measure_columns(const struct line *lines, size_t count, int widths[COLUMNS])
{
    for (const struct line *line = lines; line < lines + count; line++)
        for (enum column column = 0; column < COLUMNS; column++)
            widths[column] = MAX(widths[column], text_width(line->cells[column]));
}

static void fit_columns(int widths[COLUMNS])
{
    const int excess = total_width(widths) - LINE_WIDTH;
    if (excess > 0)
        widths[EVENT] = MAX(widths[EVENT] - excess, MIN(widths[EVENT], 12));
    else
        widths[VALUE] = MAX(widths[VALUE], MIN(15, widths[VALUE] - excess));
}

static void write_line(const struct writer *writer, const struct line *line,
                       const int widths[COLUMNS])
{
    enum column last = COLUMNS - 1;
    while (last > EVENT && !*line->cells[last])
        last--;
    int position = 0;
    for (enum column column = 0; column <= last; column++) {
        if (!widths[column])
            continue;
        const int gap = column == UNIT || column == RATIO_UNIT ? 1 : 2;
        const bool right = column == TIME || column == VALUE || column == MARGIN || column == RATIO;
        const enum color color = column == VALUE || column == STATUS || line->color == COLOR_FAINT
                                     ? line->color
                                     : COLOR_PLAIN;
        /* A name too long for its column has the line to itself. */
        const bool overflows = text_width(line->cells[column]) > widths[column];
        writer_printf(writer, "%*s", gap, "");
        writer_cell(writer, color,
                    right                         ? widths[column]
                    : column == last || overflows ? 0
                                                  : -widths[column],
                    line->cells[column]);
        position += gap + widths[column];
        if (overflows && column != last)
            writer_printf(writer, "\n%*s", position, "");
    }
    writer_printf(writer, "\n");
}

static void write_lines(const struct writer *writer, const char *time,
                        const struct interval *interval, struct counts_widths *least,
                        string_list *notes)
{
    struct arena *arena = writer->arena;
    const row_list *rows = &interval->counts;
    struct line *lines = NEW(arena, struct line, rows->count);
    if (!lines)
        return;
    for (size_t i = 0; i < rows->count; i++) {
        lines[i] = make_line(arena, &rows->items[i], interval->elapsed_ns, notes);
        lines[i].cells[TIME] = time;
    }
    for (size_t i = 0; i < rows->count; i++)
        for (enum column column = 0; column < COLUMNS; column++)
            lines[i].cells[column] = escape(arena, lines[i].cells[column], ESCAPE_CONTROLS);

    measure_columns(lines, rows->count, least->columns);
    struct counts_widths widths = *least;
    fit_columns(widths.columns);
    for (size_t i = 0; i < rows->count; i++) {
        if (i && !*time && rows->items[i].is_metric != rows->items[i - 1].is_metric)
            writer_printf(writer, "\n");
        write_line(writer, &lines[i], widths.columns);
    }
}

void counts_write(const struct writer *writer, const row_list *rows, uint64_t elapsed_ns,
                  string_list *notes)
{
    const struct interval whole = {.elapsed_ns = elapsed_ns, .counts = *rows};
    write_lines(writer, "", &whole, &(struct counts_widths){0}, notes);
}

void counts_write_interval(const struct writer *writer, const struct interval *interval,
                           struct counts_widths *widths, string_list *notes)
{
    widths->columns[TIME] = MAX(widths->columns[TIME], (int)strlen("999.999"));
    widths->columns[RATIO] = MAX(widths->columns[RATIO], (int)strlen("999.9"));
    write_lines(writer, number_seconds(writer->arena, interval->time_ns, 3), interval, widths,
                notes);
}
