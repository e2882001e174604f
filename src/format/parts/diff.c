#include "format/parts/diff.h"

#include <string.h>

#include "format/parts/counts.h"
#include "format/parts/diff_groups.h"
#include "format/parts/diff_speed.h"
#include "format/parts/parts.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/shorten.h"

/* Shows two decimals, or more if a small percentage would otherwise read as 0. */
static const char *percent_text(struct arena *arena, const char *sign, value_t percent)
{
    const bool is_small = percent > -0.005L && percent < 0.005L;
    return arena_printf(arena, "%s%s%%", sign,
                        number_grouped(arena, percent, is_small ? number_decimals(percent) : 2));
}

const char *change_percent(struct arena *arena, const struct change *change)
{
    return change->has_percent
               ? percent_text(arena, change->percent > 0 ? "+" : "", change->percent)
               : "";
}

const char *change_verdict(struct arena *arena, const struct comparison *comparison,
                           const struct change *change)
{
    enum outcome outcome;
    if (!gate_outcome_of(arena, comparison, change, &outcome))
        return direction_name(change->direction);
    if (outcome == OUTCOME_UNJUDGED)
        return direction_name(CHANGE_UNCLEAR);
    return change->direction == CHANGE_UNCLEAR ? outcome_name(outcome)
                                               : direction_name(change->direction);
}

const char *change_value(struct arena *arena, const struct change *change, const struct row *row)
{
    if (!row || (change->presence != PRESENCE_AS_IN_ROWS && row != change_subject(change)))
        return "absent";
    return status_has_value(row->status.code) ? counts_figure(arena, row, row->value)
                                              : status_name(row->status.code);
}

/* Returns the footnote that says why a change is unknown or less certain, or NULL. */
static const char *caveat(const struct change *change)
{
    if (change->obstacle)
        return change->obstacle;
    const struct count_status status = status_weaker(change->base->status, change->row->status);
    if (status.reason)
        return status.reason;
    return change->base->stands_in_for ? change->base->note : NULL;
}

/* The cells of a change's line, which the verdict then ends. base is NULL if it has no column. */
struct change_words {
    const char *name, *base, *value, *change, *margin;
};

static struct columns change_columns(const struct writer *writer, const char *subject,
                                     const char *change, size_t report)
{
    const char *const headings[] = {
        subject, "#1",     arena_printf(writer->arena, "#%zu", report + 1),
        change,  "at 95%", "verdict"};
    return headed_columns(writer, "lrrrrl", COLOR_FAINT, headings);
}

static void add_change(const struct writer *writer, struct columns *columns,
                       const struct comparison *comparison, const struct change *change,
                       struct change_words words, string_list *notes)
{
    struct arena *arena = writer->arena;
    const bool differs = change_is_significant(change);
    const enum color color = change->obstacle ? COLOR_FAINT : COLOR_PLAIN;
    columns_add(writer, columns, color, words.name);
    if (words.base)
        columns_add(writer, columns, color, words.base);
    columns_add(writer, columns, color, words.value);
    columns_add(writer, columns, differs && change->has_interval ? COLOR_STRONG : color,
                words.change);
    columns_add(writer, columns, color, change->has_interval ? words.margin : "");
    columns_add(writer, columns, differs ? COLOR_STRONG : color,
                arena_printf(arena, "%s%s", change_verdict(arena, comparison, change),
                             notes_mark(arena, notes, caveat(change))));
}

static value_t margin_percent(const struct change *change)
{
    return (change->interval.high - change->interval.low) / 2;
}

/* A share can rise while a program gets faster, so the cycles behind a tree are always listed. */
bool change_is_listed(const struct writer *writer, const struct comparison *comparison,
                      const struct change *change)
{
    const struct row *row = change_subject(change);
    enum outcome outcome;
    if (row_is_drawn_node(row) || row_is_of_function(row))
        return false;
    return !row->is_operand || writer->style.shows_operands || row_is_topdown_cycles(row) ||
           gate_outcome_of(writer->arena, comparison, change, &outcome);
}

static struct change_words count_words(struct arena *arena, const struct change *change)
{
    return (struct change_words){
        counts_name(arena, change_subject(change)), change_value(arena, change, change->base),
        change_value(arena, change, change->row), change_percent(arena, change),
        percent_text(arena, "+-", margin_percent(change))};
}

void diff_add_subheading(const struct writer *writer, struct columns *columns, const char *name)
{
    columns_add(writer, columns, COLOR_STRONG, name);
    for (size_t i = 1; columns->alignment[i]; i++)
        columns_add(writer, columns, COLOR_PLAIN, NULL);
}

const char *diff_command(struct arena *arena, const struct report *report)
{
    return escape_command_line(arena, &report->environment, &report->command);
}

const char *diff_report_name(struct arena *arena, const struct comparison *comparison,
                             size_t report)
{
    enum { MOST_WIDTH = 20 };
    const struct report *own = &comparison->reports.items[report];
    const char *name =
        own->parameters.count ? parameters_text(arena, own, NULL) : diff_command(arena, own);
    return arena_printf(arena, "#%zu %s", report + 1, function_name_fit(arena, name, MOST_WIDTH));
}

/* Whether no report has a value, and all for the one reason, so that one line says it all. */
static bool is_blank(const change_group *group)
{
    const struct change *first = *group->items;
    EACH (item, *group) {
        const struct change *change = *item;
        if (!change->base || !change->row || status_has_value(change->base->status.code) ||
            change->row->status.code != change->base->status.code ||
            strcmp(change->obstacle, first->obstacle) != 0)
            return false;
    }
    return true;
}

/* The baseline's value heads those of the other reports, whose times are given as factors. */
static void add_group(const struct writer *writer, struct columns *columns,
                      const struct comparison *comparison, const change_group *group,
                      const string_list *names, string_list *notes)
{
    struct arena *arena = writer->arena;
    struct change_words first = count_words(arena, *group->items);
    if (is_blank(group)) {
        first.base = NULL;
        add_change(writer, columns, comparison, *group->items, first, notes);
        return;
    }
    const char *const baseline[] = {*names->items, first.base, NULL, NULL, NULL};
    diff_add_subheading(writer, columns, first.name);
    for (size_t i = 0; i < LENGTH(baseline); i++)
        columns_add(writer, columns, COLOR_PLAIN, baseline[i]);
    EACH (change, *group) {
        struct change_words words = count_words(arena, *change);
        const struct speed_words speed = speed_words(arena, *change);
        words.name = names->items[(*change)->report];
        words.base = NULL;
        words.change = speed.claim ? speed.claim : words.change;
        words.margin = speed.claim ? speed.interval : words.margin;
        add_change(writer, columns, comparison, *change, words, notes);
    }
}

static struct columns grouped_columns(const struct writer *writer,
                                      const struct comparison *comparison, string_list *notes)
{
    struct arena *arena = writer->arena;
    static const char *const headings[] = {"event", "value", "against #1", "at 95%", "verdict"};
    struct columns columns = headed_columns(writer, "lrrrl", COLOR_FAINT, headings);
    string_list names = {0};
    for (size_t report = 0; report < comparison->reports.count; report++)
        APPEND(arena, names,
               arena_printf(arena, "  %s", diff_report_name(arena, comparison, report)));
    const change_group_list groups = diff_groups(writer, comparison);
    for (size_t i = 0; i < groups.count && !arena->failed; i++)
        add_group(writer, &columns, comparison, &groups.items[i], &names, notes);
    return columns;
}

struct columns diff_columns(const struct writer *writer, const struct comparison *comparison,
                            string_list *notes)
{
    if (comparison->reports.count > 2)
        return grouped_columns(writer, comparison, notes);
    struct columns columns = change_columns(writer, "event", "change", 1);
    EACH (change, comparison->changes)
        if (change_is_listed(writer, comparison, change))
            add_change(writer, &columns, comparison, change, count_words(writer->arena, change),
                       notes);
    return columns;
}

static struct change_words node_words(struct arena *arena, const char *name,
                                      const struct change *change)
{
    struct change_words words = {
        name, change->base ? topdown_marked_share(arena, change->base) : "absent",
        change->row ? topdown_marked_share(arena, change->row) : "absent", "", ""};
    if (change->obstacle || !change->base || !change->row)
        return words;
    const value_t points = change->row->value - change->base->value;
    const value_t margin = margin_percent(change) * __builtin_fabsl(change->base->value) / 100;
    words.change =
        arena_printf(arena, "%s%s", points >= 0.005L ? "+" : "", number_rounded(arena, points, 2));
    words.margin = arena_printf(arena, "+-%s", number_grouped(arena, margin, 2));
    return words;
}

topdown_table_list diff_trees(const struct writer *writer, const struct comparison *comparison,
                              size_t report, enum tree_look look, string_list *notes)
{
    struct arena *arena = writer->arena;
    topdown_table_list tables = {0};
    row_list subjects = {0};
    ARRAY(const struct change *) changes = {0}; /* one for each subject */
    EACH (change, comparison->changes)
        if (change->report == report && !change_is_of_function(change) &&
            row_is_drawn_node(change_subject(change)) && APPEND(arena, changes, change))
            APPEND(arena, subjects, *change_subject(change));
    const topdown_tree_list trees = topdown_trees(arena, &subjects);
    EACH (tree, trees) {
        const string_list names = topdown_node_names(arena, tree, look);
        const char *part = topdown_part_name(arena, tree);
        struct topdown_table table = {.title = arena_printf(arena, "Top-down%s%s; " TOPDOWN_LEGEND,
                                                            *part ? " for " : "", part),
                                      .columns = change_columns(writer, "node", "points", report)};
        for (size_t i = 0; i < names.count && !arena->failed; i++) {
            const struct change *change = changes.items[tree->nodes.items[i].row - subjects.items];
            add_change(writer, &table.columns, comparison, change,
                       node_words(arena, names.items[i], change), notes);
        }
        APPEND(arena, table.trees, *tree);
        APPEND(arena, tables, table);
    }
    return tables;
}

const char *diff_legend(struct arena *arena, const struct comparison *comparison)
{
    const char *legend =
        arena_printf(arena, "'same' is within %d%%; 'unclear' needs %s.", SAME_WITHIN_PERCENT,
                     comparison->reports.items->repeats > 1 ? "more runs" : "repeats (-r)");
    const size_t tests = comparison->tests[TESTS_OF_COUNTS];
    if (tests <= 1)
        return legend;
    return arena_printf(arena,
                        "The intervals are widened to hold for all %zu varying counts at once. %s",
                        tests, legend);
}

const char *limit_result_text(struct arena *arena, const struct limit_result *limit_result)
{
    static const char *const words[] = {[OUTCOME_WITHIN] = "Within the limit",
                                        [OUTCOME_REGRESSION] = "REGRESSION, past the limit",
                                        [OUTCOME_UNJUDGED] = "CANNOT BE JUDGED"};
    const char *outcome = words[limit_result->outcome];
    if (!limit_result->limit)
        return arena_printf(arena, "%s: %s", outcome, limit_result->why);
    return arena_printf(arena, "%s%s %s: %s", outcome,
                        limit_result->outcome == OUTCOME_UNJUDGED ? "," : "", limit_result->limit,
                        limit_result->why);
}
