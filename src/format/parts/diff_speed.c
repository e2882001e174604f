#include "format/parts/diff_speed.h"

#include <string.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "format/parts/diff.h"
#include "format/parts/parts.h"
#include "print/number.h"

/* Gives enough decimals to tell the ends of the interval from each other, and from 1. */
static int factor_decimals(struct confidence_interval range)
{
    enum { MOST_DECIMALS = 6 };
    int decimals = range.high - range.low < 0.2L && range.high < 10 ? 2 : 1;
    value_t unit = decimals == 2 ? 0.01L : 0.1L;
    while (decimals < MOST_DECIMALS && range.low - 1 < unit) {
        decimals++;
        unit /= 10;
    }
    return range.low >= 100 ? 0 : decimals;
}

static const char *range_text(struct arena *arena, struct confidence_interval range, int decimals)
{
    return arena_printf(arena, "%s to %s", number_grouped(arena, range.low, decimals),
                        number_grouped(arena, range.high, decimals));
}

struct speed_words speed_words(struct arena *arena, const struct change *change)
{
    const struct speedup *speedup = &change->speedup;
    struct confidence_interval range = speedup->interval;
    if (!speedup->has_interval || !change_is_significant(change) ||
        (range.low <= 1 && range.high >= 1))
        return (struct speed_words){0};
    const bool is_faster = range.low > 1;
    if (!is_faster)
        range = (struct confidence_interval){1 / range.high, 1 / range.low};
    const int decimals = factor_decimals(range);
    const char *factor =
        number_grouped(arena, is_faster ? speedup->value : 1 / speedup->value, decimals);
    return (struct speed_words){
        arena_printf(arena, "%s times %s", factor, is_faster ? "faster" : "slower"),
        range_text(arena, range, decimals)};
}

const char *speed_sentence(struct arena *arena, const struct comparison *comparison)
{
    const struct change *time = FIND(change, comparison->changes, change->is_elapsed);
    if (!time || comparison->reports.count > 2)
        return NULL;
    const struct speed_words words = speed_words(arena, time);
    if (!words.claim)
        return NULL;
    return arena_printf(arena, "#2 is %s than #1 (%s at 95%%).", words.claim, words.interval);
}

/* Puts {parameter} back into each word of the first point that differs from the last's by it. */
static string_list with_placeholder(struct arena *arena, const string_list *words,
                                    const string_list *last_words,
                                    const struct scaling_series *series, const char *parameter)
{
    const char *value = series->points.items[0].text;
    const char *last_value = series->points.items[series->points.count - 1].text;
    string_list general = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (i < last_words->count &&
            strcmp(text_replace_all(arena, word, value, last_value), last_words->items[i]) == 0)
            word = text_replace_all(arena, word, value, arena_printf(arena, "{%s}", parameter));
        APPEND(arena, general, word);
    }
    return general;
}

const char *scaling_series_name(struct arena *arena, const struct comparison *comparison,
                                const struct scaling *scaling, const struct scaling_series *series)
{
    if (!scaling->has_many_commands || !series->points.count)
        return series->others;
    const struct scaling_point *point = series->points.items;
    const struct report *first = &comparison->reports.items[point->report];
    const struct report *last = &comparison->reports.items[point[series->points.count - 1].report];
    const struct report general = {
        .environment = with_placeholder(arena, &first->environment, &last->environment, series,
                                        scaling->parameter),
        .command =
            with_placeholder(arena, &first->command, &last->command, series, scaling->parameter)};
    const char *command = diff_command(arena, &general);
    return arena_printf(arena, "%s%s%s", series->others, *series->others ? ": " : "", command);
}

const char *scaling_title(struct arena *arena, const struct scaling *scaling)
{
    return arena_printf(arena, "Scaling with %s", scaling->parameter);
}

static void add_point(const struct writer *writer, struct columns *columns,
                      const struct report *report, const struct scaling_point *point, bool is_first)
{
    struct arena *arena = writer->arena;
    const struct speedup *speedup = &point->speedup;
    const struct row *time = point->time;
    const char *flaw = comparison_flaw(report);
    struct sample_interval mean;
    const char *margin = NULL;
    const char *factor = is_first && !flaw ? "1.00" : NULL;
    const char *interval = flaw ? arena_printf(arena, "a run %s", flaw) : NULL;
    if (time && !flaw && row_interval(time, &mean))
        margin =
            arena_printf(arena, "+-%s", counts_figure(arena, time, (mean.high - mean.low) / 2));
    if (speedup->has_value) {
        const int decimals = speedup->value < 0.1L ? number_decimals(speedup->value) : 2;
        factor = number_grouped(arena, speedup->value, decimals);
        interval =
            speedup->has_interval ? range_text(arena, speedup->interval, decimals) : "unclear";
    }
    const bool differs =
        speedup->has_interval && (speedup->interval.low > 1 || speedup->interval.high < 1);
    columns_add(writer, columns, COLOR_PLAIN,
                time && !flaw ? counts_figure(arena, time, time->value) : NULL);
    columns_add(writer, columns, COLOR_PLAIN, margin);
    columns_add(writer, columns, differs ? COLOR_STRONG : COLOR_PLAIN, factor);
    columns_add(writer, columns, flaw ? COLOR_CAUTION : COLOR_PLAIN, interval);
}

struct columns scaling_columns(const struct writer *writer, const struct comparison *comparison,
                               const struct scaling *scaling)
{
    struct arena *arena = writer->arena;
    if (!scaling->series.count || !FIND(change, comparison->changes, change->is_elapsed))
        return (struct columns){0};
    const char *const headings[] = {scaling->parameter, "elapsed (msec)", "at 95%", "speed-up",
                                    "at 95%"};
    struct columns columns = headed_columns(writer, "lrrrr", COLOR_FAINT, headings);
    EACH (series, scaling->series) {
        const char *name = scaling_series_name(arena, comparison, scaling, series);
        if (scaling->series.count > 1)
            diff_add_subheading(writer, &columns, name);
        EACH (point, series->points) {
            columns_add(
                writer, &columns, COLOR_PLAIN,
                arena_printf(arena, "%s%s", scaling->series.count > 1 ? "  " : "", point->text));
            add_point(writer, &columns, &comparison->reports.items[point->report], point,
                      point == series->points.items);
        }
    }
    return columns;
}
