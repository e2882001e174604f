#include "format/parts/counts.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "print/columns.h"
#include "print/number.h"
#include "print/writer.h"
#include "result/threshold.h"
#include "result/topdown.h"

enum counts_column { TIME, SCOPE, VALUE, UNIT, EVENT, MARGIN, RATIO, RATIO_UNIT, STATUS, COLUMNS };
enum { USUAL_VALUE_WIDTH = 15 };

_Static_assert(LENGTH((struct counts_widths){0}.columns) == COLUMNS, "a width for each column");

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

const char *counts_status(struct arena *arena, const struct row *row)
{
    const enum status status = row->status.code;
    if (status == STATUS_COUNTED || !status_has_value(status))
        return row->stands_in_for ? "stand-in" : "";
    if (status != STATUS_SCALED || row->running_ns >= row->enabled_ns)
        return status_name(status);
    /* Rounded down, so that an estimate never claims to have run all the time. */
    return arena_printf(arena, "scaled, ran %u%%", row_running(row) / 100);
}

const char *counts_threshold(struct arena *arena, const struct row *row)
{
    if (!row_exceeds_threshold(row))
        return "";
    if (!(row->threshold_limit > 0 && row->value > row->threshold_limit))
        return "over threshold";
    return arena_printf(arena, "over %g%s", row->threshold_limit, row_is_percent(row) ? "%" : "");
}

const char *counts_unit(const struct row *row)
{
    return row_is_time(row) ? "msec" : row->unit;
}

const char *counts_figure(struct arena *arena, const struct row *row, value_t value)
{
    if (row_is_time(row))
        value /= NS_PER_MS;
    if (row->is_metric || row_is_topdown_cycles(row) ||
        (row->stats && !*row->unit && !value_is_whole(value)))
        return number_brief(arena, value); /* the fraction of a large mean is only noise */
    const bool has_decimals = row_is_time(row) || !value_is_whole(value);
    return number_grouped(arena, value, has_decimals ? MAX(2, number_decimals(value)) : 0);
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

/* Sets the value and its unit. A count also gets its rate, which a shadow metric may replace. */
static void set_value(struct arena *arena, struct counts_words *words, const struct row *row,
                      uint64_t elapsed_ns)
{
    value_t value = row->value;
    if (row->is_metric) {
        const bool is_plain_rate = strstr(row->unit, "/s") && !strchr("KMG", *row->unit);
        const char *prefix = is_plain_rate && value >= 1e4L ? number_prefix(&value) : "";
        words->value = number_brief(arena, value);
        words->unit = arena_printf(arena, "%s%s", prefix, row->unit);
        words->ratio_unit = counts_threshold(arena, row);
        return;
    }
    words->value = counts_figure(arena, row, value);
    words->unit = counts_unit(row);
    if (row_is_time(row) || row->is_level || row->is_ratio || !elapsed_ns)
        return;
    value_t rate = value * NS_PER_SECOND / elapsed_ns;
    const char *prefix = *row->unit ? "" : number_prefix(&rate);
    words->ratio = number_brief(arena, rate);
    words->ratio_unit = arena_printf(arena, "%s%s/s", prefix, row->unit);
}

const char *counts_ratio(struct arena *arena, const struct shadow_metric *ratio)
{
    return arena_printf(arena, "%s%s", ratio->status.reason ? "~" : "",
                        number_brief(arena, ratio->value));
}

struct counts_words counts_words(struct arena *arena, const struct row *row, uint64_t elapsed_ns,
                                 string_list *notes)
{
    const bool has_value = status_has_value(row->status.code);
    struct counts_words words = {.value = status_name(row->status.code),
                                 .unit = "",
                                 .margin = margin_text(arena, row),
                                 .ratio = "",
                                 .ratio_unit = "",
                                 .status = counts_status(arena, row)};
    if (has_value)
        set_value(arena, &words, row, elapsed_ns);
    const char *reason = notes_mark(arena, notes, row->status.reason);
    const char *note = has_value ? row->note : NULL;
    if (note && row->stands_in_for)
        note = arena_printf(arena, "a stand-in for %s, and %s", row->stands_in_for, note);
    words.event = arena_printf(arena, "%s%s%s", row->event, reason, notes_mark(arena, notes, note));
    if (row->shadow.name) {
        words.ratio = counts_ratio(arena, &row->shadow);
        words.ratio_unit = row->shadow.unit;
    }
    return words;
}

static void add_line(const struct writer *writer, struct columns *columns, const char *time,
                     const struct row *row, struct counts_words words)
{
    const char *scope = counts_scope(writer->arena, &row->scope);
    const char *cells[COLUMNS] = {time,        scope,        words.value, words.unit,
                                  words.event, words.margin, words.ratio, words.ratio_unit,
                                  words.status};
    for (enum counts_column column = 0; column < COLUMNS; column++) {
        enum color color = COLOR_PLAIN;
        if (!status_has_value(row->status.code))
            color = COLOR_FAINT;
        else if (column == VALUE || column == STATUS)
            color = row->status.code == STATUS_COUNTED ? COLOR_STRONG : COLOR_CAUTION;
        columns_add(writer, columns, color, cells[column]);
    }
}

static void add_heading(const struct writer *writer, struct columns *columns, const row_list *rows)
{
    const struct row *split = FIND(row, *rows, row->scope.keys);
    const char *const cells[COLUMNS] = {
        [TIME] = "time (s)",
        [SCOPE] = split ? scope_noun(scope_innermost(split->scope.keys)) : NULL,
        [VALUE] = "count",
        [EVENT] = "event",
        [RATIO] = "rate"};
    for (enum counts_column column = 0; column < COLUMNS; column++)
        columns_add(writer, columns, COLOR_FAINT, cells[column]);
}

static void write_lines(const struct writer *writer, const char *time, const row_list *rows,
                        uint64_t elapsed_ns, struct counts_widths *minimum, string_list *notes)
{
    struct columns columns = {.alignment = "rlrulrrul", .stays_aligned = true};
    if (*time && rows->count && !minimum->has_heading) {
        add_heading(writer, &columns, rows);
        minimum->has_heading = true;
    }
    EACH (row, *rows) {
        /* An empty line separates the metrics from the counts, except in an interval. */
        if (row > rows->items && !*time && row->is_metric != row[-1].is_metric)
            for (enum counts_column column = 0; column < COLUMNS; column++)
                columns_add(writer, &columns, COLOR_PLAIN, NULL);
        add_line(writer, &columns, time, row, counts_words(writer->arena, row, elapsed_ns, notes));
    }
    columns_measure(&columns, minimum->columns);

    struct counts_widths fitted = *minimum;
    int *widths = fitted.columns;
    const int excess = columns_total_width(&columns, widths) - LINE_WIDTH;
    if (excess > 0)
        columns_narrow(&columns, widths, 1U << SCOPE | 1U << EVENT);
    else
        widths[VALUE] = MAX(widths[VALUE], MIN(USUAL_VALUE_WIDTH, widths[VALUE] - excess));
    columns_write_sized(writer, &columns, widths);
}

void counts_write(const struct writer *writer, const row_list *rows, uint64_t elapsed_ns,
                  string_list *notes)
{
    write_lines(writer, "", rows, elapsed_ns, &(struct counts_widths){0}, notes);
}

void counts_write_interval(const struct writer *writer, const struct interval *interval,
                           struct counts_widths *widths, string_list *notes)
{
    widths->columns[TIME] = MAX(widths->columns[TIME], (int)strlen("9999.999"));
    widths->columns[RATIO] = MAX(widths->columns[RATIO], (int)strlen("999.9"));
    write_lines(writer, number_seconds(writer->arena, interval->time_ns, 3), &interval->counts,
                interval->elapsed_ns, widths, notes);
}
