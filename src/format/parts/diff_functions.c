#include "format/parts/diff_functions.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "format/parts/diff.h"
#include "format/parts/functions.h"
#include "format/parts/parts.h"
#include "print/number.h"
#include "print/shorten.h"

enum column { FUNCTION, OBJECT, BASE, VALUE, DIFFERENCE, MARGIN, PERCENT, VERDICT, COLUMNS };

enum {
    MOST_LISTED = 10,
    MOST_LISTED_ASIDE = 3, /* for an event that is neither the first nor under a limit */
    MOST_OBJECT_WIDTH = 15,
    LEAST_NAME_WIDTH = 12,
    MOST_NAME_WIDTH = 200, /* a name from C++ templates can run to pages */
};

struct lister {
    const struct writer *writer;
    const struct comparison *comparison;
    const struct change *total;
    bool is_narrow;
    string_list *notes;
};

static bool is_function_of(const struct change *change, const struct change *total)
{
    return change->report == total->report && change_is_of_function(change) &&
           text_equal_nocase(change_subject(change)->event, total->base->event);
}

/* A difference that may be noise gets a line only if it is a large part of a real change. */
static bool has_moved(const struct lister *self, const struct change *change)
{
    const value_t size = __builtin_fabsl(change_difference(change));
    if (size <= change->sampling_margin)
        return false;
    if (change->obstacle || !change->is_bounded || change_is_significant(change))
        return true;
    return change_is_significant(self->total) &&
           size >= __builtin_fabsl(change_difference(self->total)) / 10;
}

static bool breaks_limit(const struct lister *self, const struct change *change)
{
    SCOPED_ARENA scratch = {0};
    enum outcome outcome;
    return gate_outcome_of(&scratch, self->comparison, change, &outcome) &&
           outcome == OUTCOME_REGRESSION;
}

static const char *difference_text(const struct lister *self, value_t difference)
{
    struct arena *arena = self->writer->arena;
    /* Means that cancel out leave an error of rounding. */
    if (__builtin_fabsl(difference) < 1e-6L)
        return "0";
    return arena_printf(arena, "%s%s", difference > 0 ? "+" : "",
                        counts_figure(arena, self->total->base, difference));
}

/* Gives both names of a file that was renamed, or only the later one if there is no room. */
static const char *object_text(const struct lister *self, const struct change *change)
{
    struct arena *arena = self->writer->arena;
    const struct row *const rows[] = {change->base, change->row};
    string_list names = {0};
    for (size_t i = 0; i < LENGTH(rows); i++)
        if (rows[i] && scope_has(&rows[i]->scope, SCOPE_OBJECT))
            list_add_once(arena, &names, rows[i]->scope.values[SCOPE_OBJECT].text);
    if (!self->is_narrow || !names.count)
        return list_join(arena, names, " → ");
    const char *name = names.items[names.count - 1];
    const char *suffix = strstr(name, ".so.");
    if (suffix && strlen(name) > MOST_OBJECT_WIDTH) {
        const size_t stem = (size_t)(suffix - name);
        const size_t unversioned = stem + strlen(".so");
        name = arena_slice(arena, name, unversioned <= MOST_OBJECT_WIDTH ? unversioned : stem);
    }
    return function_name_fit(arena, name, MOST_OBJECT_WIDTH);
}

/* A rise of thousands of percent is easier to read as a factor. */
static const char *change_text(struct arena *arena, const struct change *change)
{
    if (change->presence != PRESENCE_AS_IN_ROWS)
        return presence_name(change->presence);
    if (change->has_percent && change->percent >= 900)
        return arena_printf(arena, "%sx", number_grouped(arena, 1 + change->percent / 100, 0));
    return change->has_percent || change->obstacle ? change_percent(arena, change) : "from 0";
}

/* Marks a note that is the function's own, such as how to get an object's symbols. */
static const char *note_mark(const struct lister *self, const struct change *change)
{
    const bool is_current = change->row && change->presence != PRESENCE_VANISHED;
    const char *note = is_current ? change->row->note : change->base->note;
    const char *shared = is_current ? self->total->row->note : self->total->base->note;
    if (!note || (shared && strcmp(note, shared) == 0))
        return "";
    return notes_mark(self->writer->arena, self->notes, note);
}

/* The sign already gives the direction, so only a doubt or a broken limit needs a word. */
static const char *verdict_text(const struct lister *self, const struct change *change)
{
    struct arena *arena = self->writer->arena;
    if (breaks_limit(self, change))
        return "past limit";
    if (change_is_significant(change))
        return "";
    return arena_printf(arena, "%s%s", direction_name(change->direction),
                        notes_mark(arena, self->notes, change->obstacle));
}

static void add_line(const struct lister *self, struct columns *columns, enum color color,
                     const char *const cells[COLUMNS])
{
    for (enum column column = 0; column < COLUMNS; column++) {
        const bool is_hidden = self->is_narrow && (column == BASE || column == VALUE);
        const bool is_plain = color == COLOR_STRONG && column != VERDICT;
        columns_add(self->writer, columns, is_plain ? COLOR_PLAIN : color,
                    is_hidden ? NULL : cells[column]);
    }
}

static void add_function(const struct lister *self, struct columns *columns,
                         const struct change *change)
{
    struct arena *arena = self->writer->arena;
    const char *name = change_subject(change)->scope.values[SCOPE_FUNCTION].text;
    const char *cells[COLUMNS] = {
        [FUNCTION] = self->is_narrow ? name : function_name_fit(arena, name, MOST_NAME_WIDTH),
        [OBJECT] = arena_printf(arena, "%s%s", object_text(self, change), note_mark(self, change)),
        [BASE] = change_value(arena, change, change->base),
        [VALUE] = change_value(arena, change, change->row),
        [DIFFERENCE] = difference_text(self, change_difference(change)),
        [PERCENT] = change_text(arena, change),
        [VERDICT] = verdict_text(self, change)};
    if (change->margin > 0 && (change->noises[0].stats.n > 1 || change->sampling_margin > 0))
        cells[MARGIN] = arena_printf(
            arena, "+-%s",
            number_brief(arena, change->margin / (row_is_time(self->total->base) ? NS_PER_MS : 1)));
    add_line(self, columns, breaks_limit(self, change) ? COLOR_STRONG : COLOR_PLAIN, cells);
}

/* The name of the function, in the first column, gets the room that the others leave. */
static void fit_to_line(const struct lister *self, struct columns *columns)
{
    const size_t count = strlen(columns->alignment);
    int widths[COLUMNS] = {0};
    columns_measure(columns, widths);
    const int others = columns_total_width(columns, widths) - widths[FUNCTION];
    const int room = MAX(LINE_WIDTH - others, LEAST_NAME_WIDTH);
    for (size_t i = count; i < columns->cells.count; i += count) {
        struct cell *name = &columns->cells.items[i];
        name->text = function_name_fit(self->writer->arena, name->text, room);
    }
}

static void drop_empty_columns(const struct lister *self, struct columns *columns)
{
    bool has_text[COLUMNS] = {0};
    for (size_t i = COLUMNS; i < columns->cells.count; i++)
        has_text[i % COLUMNS] |= *columns->cells.items[i].text != '\0';
    char *alignment = NEW(self->writer->arena, char, COLUMNS + 1);
    if (!alignment)
        return;
    for (size_t column = 0, kept = 0; column < COLUMNS; column++)
        if (has_text[column])
            alignment[kept++] = columns->alignment[column];
    size_t kept = 0;
    for (size_t i = 0; i < columns->cells.count; i++)
        if (has_text[i % COLUMNS])
            columns->cells.items[kept++] = columns->cells.items[i];
    columns->cells.count = kept;
    columns->alignment = alignment;
}

/* A function that breaks a limit is listed even if it is not among the largest. */
static struct function_diff list_functions(const struct lister *self, size_t most)
{
    struct arena *arena = self->writer->arena;
    struct function_diff diff = {0};
    size_t others = 0;
    size_t past_limit = 0;
    value_t rest = 0;
    EACH (change, self->comparison->changes) {
        if (!is_function_of(change, self->total) || change_difference(change) == 0)
            continue;
        const bool is_large = diff.changes.count < most && has_moved(self, change);
        const bool is_past = past_limit < most && breaks_limit(self, change);
        past_limit += is_past;
        if (is_large || is_past) {
            APPEND(arena, diff.changes, change);
            continue;
        }
        others++;
        rest += change_difference(change);
    }
    const char *event = counts_name(arena, self->total->base);
    if (self->comparison->reports.count > 2)
        event = arena_printf(arena, "%s of #%zu", event, self->total->report + 1);
    if (!diff.changes.count) {
        diff.title = arena_printf(arena, "No function's %s changed%s.", event,
                                  others ? " by more than its noise" : "");
        return diff;
    }
    diff.title = arena_printf(arena, "Functions that account for the change of %s in %s",
                              difference_text(self, change_difference(self->total)), event);
    const char *const headings[COLUMNS] = {
        "function",   "object", "#1",     arena_printf(arena, "#%zu", self->total->report + 1),
        "difference", "at 95%", "change", "verdict"};
    diff.columns.alignment = "llrrrrrl";
    add_line(self, &diff.columns, COLOR_FAINT, headings);
    EACH (change, diff.changes)
        add_function(self, &diff.columns, *change);
    const char *const tail[COLUMNS] = {
        [FUNCTION] = arena_printf(arena, "%s more", number_grouped(arena, others, 0)),
        [DIFFERENCE] = difference_text(self, rest)};
    if (others)
        add_line(self, &diff.columns, COLOR_FAINT, tail);
    drop_empty_columns(self, &diff.columns);
    if (self->is_narrow && !arena->failed)
        fit_to_line(self, &diff.columns);
    return diff;
}

static bool is_under_limit(struct arena *arena, const struct comparison *comparison,
                           const char *event)
{
    struct limit limit;
    struct error error;
    return FIND(result, comparison->limit_results,
                result->limit && limit_parse(arena, result->limit, &limit, &error) &&
                    text_equal_nocase(limit.event, event));
}

/* Besides the first event, a gate lists what it limits, and a comparison what moved. */
static size_t room_for(const struct lister *self, bool is_first)
{
    const struct change *total = self->total;
    if (is_first || is_under_limit(self->writer->arena, self->comparison, total->base->event))
        return functions_to_show(self->writer, MOST_LISTED);
    if (self->comparison->limit_results.count)
        return 0;
    const bool is_large =
        !total->has_percent || __builtin_fabsl(total->percent) > SAME_WITHIN_PERCENT;
    return change_is_significant(total) && is_large
               ? functions_to_show(self->writer, MOST_LISTED_ASIDE)
               : 0;
}

function_diff_list diff_functions(const struct writer *writer, const struct comparison *comparison,
                                  size_t report, bool is_narrow, string_list *notes)
{
    function_diff_list diffs = {0};
    string_list events = {0};
    EACH (total, comparison->changes) {
        if (total->report != report || total->obstacle || total->base->scope.keys ||
            !row_adds_up(total->base) || !change_is_listed(writer, comparison, total) ||
            !FIND(change, comparison->changes, is_function_of(change, total)) ||
            !list_add_once(writer->arena, &events, total->base->event))
            continue;
        const struct lister self = {writer, comparison, total, is_narrow, notes};
        const size_t most = room_for(&self, events.count == 1);
        if (most)
            APPEND(writer->arena, diffs, list_functions(&self, most));
    }
    return diffs;
}

const char *diff_functions_advice(struct arena *arena, const struct comparison *comparison)
{
    const report_list *reports = &comparison->reports;
    const struct report *lacking = FIND(report, *reports, !report_has_functions(report));
    if (!lacking || lacking->source || lacking->cpus)
        return NULL;
    if (FIND(report, *reports, report_has_functions(report)))
        return arena_printf(arena,
                            "#%td has no counts by function. To see which functions account for a "
                            "change, count it again with --per-function.",
                            lacking - reports->items + 1);
    if (!FIND(result, comparison->limit_results, result->outcome == OUTCOME_REGRESSION))
        return NULL;
    return "To see which functions account for the change, count both again with --per-function.";
}
