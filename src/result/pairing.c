#include "result/pairing.h"

#include <strings.h>

#include "base/text.h"

struct pairing_row {
    const struct row *row;
    bool is_taken;
};

typedef ARRAY(struct pairing_row) pairing_rows;

static int compare_rows(const struct row *a, const struct row *b)
{
    const int order = strcasecmp(a->event, b->event);
    return order ? order : scope_compare(&a->scope, &b->scope);
}

static int by_row(const void *first, const void *second)
{
    const struct row *a = ((const struct pairing_row *)first)->row;
    const struct row *b = ((const struct pairing_row *)second)->row;
    const int order = compare_rows(a, b);
    return order ? order : ORDER(a, b);
}

/* Takes the first unpaired row with this event and scope. An event typed twice pairs in order. */
static const struct row *take_partner(const pairing_rows *sorted, const struct row *row)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare_rows(sorted->items[middle].row, row);
        if (order < 0 || (order == 0 && sorted->items[middle].is_taken))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == sorted->count || compare_rows(sorted->items[low].row, row) != 0)
        return NULL;
    sorted->items[low].is_taken = true;
    return sorted->items[low].row;
}

static void pair_rows(struct arena *arena, struct comparison *comparison, row_list base,
                      row_list rows, size_t report)
{
    SCOPED_ARENA scratch = {0};
    pairing_rows sorted = {0};
    EACH (row, rows)
        APPEND(&scratch, sorted, (struct pairing_row){row, false});
    SORT(sorted, by_row);
    EACH (row, base)
        APPEND(arena, comparison->changes,
               (struct change){report, row, .row = take_partner(&sorted, row)});
    EACH (pairing_row, sorted)
        if (!pairing_row->is_taken)
            APPEND(arena, comparison->changes, (struct change){report, .row = pairing_row->row});
    arena->failed |= scratch.failed;
}

/* Marks the changes from this index on whose event also has a total. */
static void mark_parts(struct arena *arena, struct comparison *comparison, size_t first)
{
    string_list totals = {0};
    const struct change *end = comparison->changes.items + comparison->changes.count;
    for (const struct change *change = comparison->changes.items + first; change < end; change++)
        if (!change_subject(change)->scope.keys)
            APPEND(arena, totals, change_subject(change)->event);
    for (struct change *change = comparison->changes.items + first; change < end; change++) {
        const struct row *row = change_subject(change);
        EACH (event, totals)
            change->is_part |= row->scope.keys && text_equal_nocase(*event, row->event);
    }
}

/* Lists the totals and the rows that pair by their scopes, which excludes pids and functions. */
static row_list comparable_rows(struct arena *arena, const struct report *report)
{
    row_list rows = {0};
    EACH (row, report->totals)
        APPEND(arena, rows, *row);
    EACH (row, report->counts)
        if (!row_is_of_function(row) &&
            (!report->totals.count || (row->scope.keys && !scope_has(&row->scope, SCOPE_PID))))
            APPEND(arena, rows, *row);
    return rows;
}

/* What a report has of one event's functions, regions or commands. */
struct breakdown {
    const char *event;
    enum scope_key key;
    const struct report *report;
    const struct row *total; /* NULL unless a part without a row is known to have counted nothing */
    value_t unseen;          /* how much such a part may have counted between the samples */
};

typedef ARRAY(struct breakdown) breakdown_list;

static void survey(struct breakdown *self)
{
    bool is_split = false;
    EACH (row, self->report->counts) {
        if (scope_innermost(row->scope.keys) != self->key ||
            !text_equal_nocase(row->event, self->event))
            continue;
        is_split = true;
        /* No interval is narrower than that of a part with no sample, so the narrowest bounds it.
         */
        const value_t width = row->sampled ? row->sampled->high - row->sampled->low : 0;
        if (width > 0 && (self->unseen == 0 || width < self->unseen))
            self->unseen = width;
    }
    if (is_split && !self->report->hidden)
        self->total = FIND(row, *report_whole_counts(self->report),
                           !row->scope.keys && text_equal_nocase(row->event, self->event));
}

/* Makes the row of 0 that a report would have for a part that it lacks, or gives NULL. */
static const struct row *absent_row(struct arena *arena, breakdown_list *known,
                                    const struct report *report, const struct row *partner)
{
    const enum scope_key key = scope_innermost(partner->scope.keys);
    if ((key != SCOPE_FUNCTION && key != SCOPE_REGION && key != SCOPE_COMM) ||
        scope_has(&partner->scope, SCOPE_PID) || !row_adds_up(partner))
        return NULL;
    const struct breakdown *breakdown = FIND(one, *known,
                                             one->report == report && one->key == key &&
                                                 text_equal_nocase(one->event, partner->event));
    if (!breakdown) {
        struct breakdown added = {.event = partner->event, .key = key, .report = report};
        survey(&added);
        breakdown = APPEND(arena, *known, added);
    }
    struct absence {
        struct row row;
        struct stats stats;
        struct sample_interval sampled;
    } *made = breakdown && breakdown->total ? NEW(arena, struct absence, 1) : NULL;
    if (!made)
        return NULL;
    made->row = *breakdown->total;
    made->row.scope = partner->scope;
    made->row.value = 0;
    made->stats.n = made->row.stats ? made->row.stats->n : 1;
    made->sampled.high = breakdown->unseen;
    made->row.stats = &made->stats;
    made->row.sampled = breakdown->unseen > 0 ? &made->sampled : NULL;
    return &made->row;
}

static void fill_absences(struct arena *arena, struct comparison *comparison, size_t first)
{
    const struct report *reports = comparison->reports.items;
    breakdown_list known = {0};
    for (size_t i = first; i < comparison->changes.count; i++) {
        struct change *change = &comparison->changes.items[i];
        if (!change->base) {
            change->base = absent_row(arena, &known, reports, change->row);
            change->presence = change->base ? PRESENCE_NEW : PRESENCE_AS_IN_ROWS;
        } else if (!change->row) {
            change->row = absent_row(arena, &known, &reports[change->report], change->base);
            change->presence = change->row ? PRESENCE_VANISHED : PRESENCE_AS_IN_ROWS;
        }
    }
}

void pairing_add_changes(struct arena *arena, struct comparison *comparison, size_t report)
{
    const size_t first = comparison->changes.count;
    pair_rows(arena, comparison, comparable_rows(arena, comparison->reports.items),
              comparable_rows(arena, &comparison->reports.items[report]), report);
    if (first < comparison->changes.count)
        mark_parts(arena, comparison, first);
    pairing_add_functions(arena, comparison, report);
    fill_absences(arena, comparison, first);
}
