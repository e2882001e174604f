#include "result/scaling.h"

#include <string.h>

#include "base/text.h"
#include "result/elapsed.h"
#include "result/likeness.h"

static const char *label_value(const struct report *report, const char *key)
{
    const struct label *found = FIND(label, report->labels, strcmp(label->key, key) == 0);
    return found ? found->value : "";
}

const char *parameters_text(struct arena *arena, const struct report *report, const char *without)
{
    string_list words = {0};
    EACH (name, report->parameters)
        if (!without || strcmp(*name, without) != 0)
            APPEND(arena, words, arena_printf(arena, "%s=%s", *name, label_value(report, *name)));
    return list_join(arena, words, ", ");
}

/* Only decimal notation counts, so "inf" and "0xff" are words. */
static bool parse_value(const char *text, value_t *value)
{
    char *end;
    *value = strtod(text, &end);
    return end > text && !*skip_space(end) && !text[strspn(text, " 0123456789+-.eE")] &&
           __builtin_isfinite(*value);
}

static bool is_axis(const report_list *reports, const char *name)
{
    struct value_range range = {0};
    EACH (report, *reports) {
        value_t value;
        if (!parse_value(label_value(report, name), &value))
            return false;
        value_range_add(&range, value);
    }
    return range.least < range.most;
}

static const struct row *time_of(const struct comparison *comparison, size_t report)
{
    const struct change *change = elapsed_change(comparison, report ? report : 1);
    if (!change)
        return NULL;
    return report ? change->row : change->base;
}

/* A sweep runs each command with every value once, so a value's second report is another command's.
 */
static struct scaling_series *find_series(struct arena *arena, struct scaling *scaling,
                                          const char *others, const char *text)
{
    bool is_taken = false;
    EACH (series, scaling->series) {
        if (strcmp(series->others, others) != 0)
            continue;
        if (!FIND(point, series->points, strcmp(point->text, text) == 0))
            return series;
        is_taken = true;
    }
    scaling->has_many_commands |= is_taken;
    return APPEND(arena, scaling->series, (struct scaling_series){.others = others});
}

static void add_point(struct arena *arena, struct scaling *scaling,
                      const struct comparison *comparison, size_t index)
{
    const struct report *reports = comparison->reports.items;
    struct scaling_point point = {index, label_value(&reports[index], scaling->parameter),
                                  .time = time_of(comparison, index)};
    (void)parse_value(point.text, &point.value);
    struct scaling_series *series = find_series(
        arena, scaling, parameters_text(arena, &reports[index], scaling->parameter), point.text);
    if (!series)
        return;
    const struct scaling_point *first = series->points.items;
    if (first && first->time && point.time) {
        const double chance = elapsed_change(comparison, index)->chance;
        point.speedup =
            speedup_between((const struct report *[]){&reports[first->report], &reports[index]},
                            (const struct row *[]){first->time, point.time}, chance);
    }
    APPEND(arena, series->points, point);
}

struct scaling scaling_of(struct arena *arena, const struct comparison *comparison)
{
    const report_list *reports = &comparison->reports;
    const string_list *names = &reports->items->parameters;
    const char *const *axis = FIND(name, *names, is_axis(reports, *name));
    if (!axis || FIND(report, *reports, !commands_match(&report->parameters, names)))
        return (struct scaling){0};
    struct scaling scaling = {.parameter = *axis};
    for (size_t index = 0; index < reports->count; index++)
        add_point(arena, &scaling, comparison, index);
    return scaling;
}
