/*
 * Pairs the functions of two reports by name, so that one which moved to another file, or whose
 * file was renamed, is still the same function. Only nameless code is paired by its object.
 */
#include <string.h>

#include "base/text.h"
#include "result/pairing.h"

struct entry {
    const struct row *row;
    size_t side;      /* 0 for the baseline */
    const char *name; /* that it is matched by */
    const struct object_pair *object;
    bool is_nameless; /* it counts towards its object's row for code without a symbol */
};

typedef ARRAY(struct entry) entry_list;

struct pairer {
    struct arena *arena, *scratch;
    struct comparison *comparison;
    size_t report;
};

static struct scope outer_scope(const struct row *row)
{
    struct scope scope = row->scope;
    scope.keys &= ~(uint32_t)SCOPE_CODE_KEYS;
    return scope;
}

static int compare_names(const struct entry *a, const struct entry *b)
{
    int order = strcmp(a->name, b->name);
    if (!order && a->is_nameless)
        order = ORDER(a->object, b->object);
    if (order)
        return order;
    const struct scope scopes[] = {outer_scope(a->row), outer_scope(b->row)};
    return scope_compare(&scopes[0], &scopes[1]);
}

static int by_name(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    int order = compare_names(a, b);
    order = order ? order : ORDER(a->object, b->object);
    order = order ? order : ORDER(a->side, b->side);
    order = order ? order : scope_compare(&a->row->scope, &b->row->scope);
    return order ? order : ORDER(a->row, b->row);
}

/* A JIT puts the path of the source file in a function's name, and the directory may differ. */
static const char *without_directory(struct arena *arena, const char *name)
{
    const char *first = strchr(name, '/');
    if (!first)
        return name;
    return arena_printf(arena, "%.*s%s", (int)(first - name), name, strrchr(name, '/'));
}

static void name_entry(const struct pairer *self, const object_pair_list *objects,
                       struct entry *entry)
{
    entry->object = object_pairs_find(objects, entry->side, entry->row);
    entry->name = entry->row->scope.values[SCOPE_FUNCTION].text;
    if (entry->object && strcmp(entry->object->sides[entry->side].name, "[jit]") == 0)
        entry->name = without_directory(self->scratch, entry->name);
    if (entry->object &&
        (object_pair_is_stripped(entry->object, 0) || object_pair_is_stripped(entry->object, 1)))
        entry->name = ROW_NO_SYMBOL_NAME;
    entry->is_nameless = strcmp(entry->name, ROW_NO_SYMBOL_NAME) == 0;
}

static void warn_of_stripped(const struct pairer *self, const object_pair_list *objects)
{
    const size_t numbers[] = {1, self->report + 1};
    EACH (object, *objects)
        for (size_t side = 0; side < LENGTH(numbers); side++)
            if (object_pair_is_stripped(object, side))
                list_add_once(self->arena, &self->comparison->warnings,
                              arena_printf(self->arena,
                                           "%s has symbols in #%zu and none in #%zu, so its "
                                           "functions are compared as one",
                                           object->sides[side].name, numbers[!side],
                                           numbers[side]));
}

/* Deviations and intervals are added, which is the most that those of the sum can be. */
static void add_to_sum(struct arena *arena, struct row *sum, const struct row *row)
{
    struct stats *stats = sum->stats && row->stats ? NEW(arena, struct stats, 1) : NULL;
    if (stats)
        *stats = (struct stats){.n = sum->stats->n,
                                .mean = sum->value + row->value,
                                .stddev = sum->stats->stddev + row->stats->stddev};
    struct sample_interval *sampled =
        sum->sampled || row->sampled ? NEW(arena, struct sample_interval, 1) : NULL;
    const struct row *const terms[] = {sum, row};
    for (size_t i = 0; sampled && i < LENGTH(terms); i++) {
        sampled->low += terms[i]->sampled ? terms[i]->sampled->low : terms[i]->value;
        sampled->high += terms[i]->sampled ? terms[i]->sampled->high : terms[i]->value;
    }
    sum->stats = stats;
    sum->sampled = sampled;
    sum->value += row->value;
    sum->status = status_weaker(sum->status, row->status);
}

/* Gives one row for a side's entries, in the object of the largest; or NULL if it has none. */
static const struct row *sum_side(const struct pairer *self, entry_list entries, size_t side)
{
    const struct entry *largest = NULL;
    size_t count = 0;
    EACH (entry, entries) {
        if (entry->side != side)
            continue;
        count++;
        if (!largest || entry->row->value > largest->row->value)
            largest = entry;
    }
    if (!largest || (count == 1 && !largest->is_nameless))
        return largest ? largest->row : NULL;
    struct row *sum = NEW(self->arena, struct row, 1);
    if (!sum)
        return largest->row;
    *sum = *largest->row;
    if (largest->is_nameless)
        scope_set_text(&sum->scope, SCOPE_FUNCTION, ROW_NO_SYMBOL_NAME);
    if (count > 1 && !largest->is_nameless)
        row_add_note(
            self->arena, sum,
            "this adds up several functions of one name, and the object is that of the largest");
    if (count > 1 && !row_adds_up(sum))
        sum->status = status_new(STATUS_NOT_COUNTED, "several functions have this name, and their "
                                                     "ratios can't be added");
    EACH (entry, entries)
        if (entry->side == side && entry != largest)
            add_to_sum(self->arena, sum, entry->row);
    return sum;
}

static void add_change(const struct pairer *self, entry_list entries)
{
    const struct change change = {self->report, sum_side(self, entries, 0),
                                  sum_side(self, entries, 1), .is_part = true};
    APPEND_IN_PLACE(self->arena, self->comparison->changes, change);
}

/* Functions of one name, such as each program's main, stay apart if both reports have them all. */
static void add_namesakes(const struct pairer *self, entry_list entries)
{
    bool stay_apart = entries.count % 2 == 0;
    for (size_t i = 0; stay_apart && i < entries.count; i += 2)
        stay_apart = entries.items[i].side == 0 && entries.items[i + 1].side == 1 &&
                     entries.items[i].object == entries.items[i + 1].object;
    const size_t step = stay_apart ? 2 : entries.count;
    for (size_t i = 0; i < entries.count; i += step)
        add_change(self, (entry_list){entries.items + i, step, step});
}

/* An event that was typed twice has each function twice, and the first is kept. */
static void drop_repeated(entry_list *entries)
{
    size_t kept = 0;
    EACH (entry, *entries) {
        const struct entry *last = kept ? &entries->items[kept - 1] : NULL;
        if (!last || last->side != entry->side ||
            scope_compare(&last->row->scope, &entry->row->scope) != 0)
            entries->items[kept++] = *entry;
    }
    entries->count = kept;
}

static int by_size(const void *first, const void *second)
{
    const struct change *a = first;
    const struct change *b = second;
    const int order =
        ORDER(__builtin_fabsl(change_difference(b)), __builtin_fabsl(change_difference(a)));
    return order ? order : scope_compare(&change_subject(a)->scope, &change_subject(b)->scope);
}

static void add_event(const struct pairer *self, const char *event)
{
    struct comparison *comparison = self->comparison;
    const struct report *const reports[] = {comparison->reports.items,
                                            &comparison->reports.items[self->report]};
    entry_list entries = {0};
    object_pair_list objects = {0};
    for (size_t side = 0; side < LENGTH(reports); side++) {
        const size_t before = entries.count;
        EACH (row, reports[side]->counts) {
            if (!row_is_comparable_function(row) || !text_equal_nocase(row->event, event))
                continue;
            APPEND_IN_PLACE(self->scratch, entries, (struct entry){.row = row, .side = side});
            object_pairs_add(self->scratch, &objects, side, row);
        }
        if (entries.count == before)
            return;
    }
    object_pairs_join_renamed(&objects, reports);
    warn_of_stripped(self, &objects);
    EACH (entry, entries)
        name_entry(self, &objects, entry);
    SORT(entries, by_name);
    drop_repeated(&entries);
    const size_t first_change = comparison->changes.count;
    for (size_t first = 0, end = 0; first < entries.count; first = end) {
        while (end < entries.count && !compare_names(&entries.items[first], &entries.items[end]))
            end++;
        add_namesakes(self, (entry_list){entries.items + first, end - first, end - first});
    }
    if (comparison->changes.count > first_change)
        qsort(comparison->changes.items + first_change, comparison->changes.count - first_change,
              sizeof *comparison->changes.items, by_size);
}

void pairing_add_functions(struct arena *arena, struct comparison *comparison, size_t report)
{
    string_list events = {0};
    EACH (row, comparison->reports.items->counts)
        if (row_is_comparable_function(row) &&
            !FIND(event, events, text_equal_nocase(*event, row->event)))
            APPEND(arena, events, row->event);
    EACH (event, events) {
        SCOPED_ARENA scratch = {0};
        add_event(&(struct pairer){arena, &scratch, comparison, report}, *event);
        arena->failed |= scratch.failed;
    }
}
