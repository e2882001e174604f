/* Prints the costs that ctrcheck overhead measured, as a table for each event or as JSON. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "check/overhead/overhead.h"
#include "print/columns.h"
#include "print/json_util.h"
#include "print/number.h"

enum figure { MIN_COST, MEDIAN_COST, MEAN_COST, MAX_COST, STDDEV_COST, NET_COST, FIGURES };

/* These are both the table's headings and the JSON keys. */
static const char *const figure_names[FIGURES] = {"min", "median", "mean", "max", "stddev", "net"};
static const char *const path_names[] = {[CTR_PATH_SYSCALL] = "syscall", [CTR_PATH_USER] = "user"};
static const char lost_counter[] = "the event never kept a counter for a whole trial; another "
                                   "program may be holding the counters";

/* Returns NaN for a figure that is unknown. */
static value_t figure_of(const struct cost *cost, enum figure figure)
{
    const struct stats *stats = &cost->stats;
    const value_t figures[FIGURES] = {
        stats->min, stats->median, stats->mean, stats->max, stats->n > 1 ? stats->stddev : NAN,
        cost->net};
    return stats->n ? figures[figure] : NAN;
}

static bool cost_is_hidden(const struct overhead *overhead, const struct cost *cost)
{
    return cost->stats.n && __builtin_fabsl(cost->stats.mean) < overhead->request->cutoff;
}

static const char *figure_text(struct arena *arena, value_t value, bool may_be_whole)
{
    if (isnan(value))
        return "-";
    if (__builtin_fabsl(value) >= 99999.5L) {
        const char *prefix = number_prefix(&value);
        return arena_printf(arena, "%.1Lf%s", value, prefix);
    }
    const bool is_whole =
        (may_be_whole && value_is_whole(value)) || __builtin_fabsl(value) >= 999.995L;
    return number_grouped(arena, __builtin_fabsl(value) < 0.005L ? 0 : value, is_whole ? 0 : 2);
}

static __attribute__((format(printf, 2, 3))) void write_paragraph(const struct writer *writer,
                                                                  const char *format, ...)
{
    va_list args;
    va_start(args, format);
    writer_printf(writer, "\n");
    writer_wrap(writer, 0, LINE_WIDTH, arena_vprintf(writer->arena, format, args));
    va_end(args);
}

static void add_cost(const struct writer *writer, struct columns *table,
                     const struct overhead *overhead, const struct cost *cost)
{
    struct arena *arena = writer->arena;
    columns_add(writer, table, COLOR_PLAIN, cost->probe->title);
    columns_add(writer, table, COLOR_PLAIN, path_names[cost->path]);
    for (enum figure i = 0; i < FIGURES; i++) {
        const bool is_baseline = i == NET_COST && cost->probe == overhead->probes.items;
        const value_t value = is_baseline ? NAN : figure_of(cost, i);
        columns_add(writer, table, COLOR_PLAIN,
                    figure_text(arena, value, i != MEAN_COST && i != STDDEV_COST));
    }
    if (!cost->stats.n)
        columns_add_detail(writer, table, "not counted", lost_counter);
    else if (cost->stats.n < overhead->request->trials)
        columns_add_detail(writer, table, "trials in which the event kept its counter",
                           arena_printf(arena, "%zu", cost->stats.n));
}

/* Returns how many of the event's costs the cutoff hid. */
static size_t write_event(const struct writer *writer, const struct overhead *overhead,
                          const struct event_costs *event)
{
    struct columns table = {.alignment = "llrrrrrr", .wrap_width = LINE_WIDTH};
    size_t hidden = 0;
    columns_add(writer, &table, COLOR_FAINT, "probe");
    columns_add(writer, &table, COLOR_FAINT, "read by");
    for (enum figure i = 0; i < FIGURES; i++)
        columns_add(writer, &table, COLOR_FAINT, figure_names[i]);
    EACH (cost, event->costs) {
        if (cost_is_hidden(overhead, cost))
            hidden++;
        else
            add_cost(writer, &table, overhead, cost);
    }
    if (hidden < event->costs.count) {
        write_paragraph(writer, "%s (%s%s%s)", event->name, event->unit, *event->unit ? "; " : "",
                        domain_text(event->domain));
        columns_write(writer, &table);
    }
    return hidden;
}

static string_list event_names(struct arena *arena, const struct set_costs *set)
{
    string_list names = {0};
    EACH (event, set->events)
        APPEND(arena, names, event->name);
    return names;
}

static void write_read_times(const struct writer *writer, const struct set_costs *set)
{
    const double slow = set->read_ns[CTR_PATH_SYSCALL];
    const double fast = set->read_ns[CTR_PATH_USER];
    writer_printf(writer, "A read takes %s ns by system call",
                  number_grouped(writer->arena, slow, 0));
    if (fast > 0)
        writer_printf(writer, ", and %s ns in user space: %.1f to 1",
                      number_grouped(writer->arena, fast, 0), slow / fast);
    writer_printf(writer, ".\n");
}

/* Prints one paragraph for each reason, which names all that was skipped for that reason. */
static void write_skipped(const struct writer *writer, const char *heading,
                          const skipped_list *skips)
{
    enum { MAX_NAMED = 12 };
    struct arena *arena = writer->arena;
    string_list said = {0};
    EACH (skip, *skips) {
        if (!list_add_once(arena, &said, skip->reason))
            continue;
        string_list names = {0};
        EACH (other, *skips)
            if (strcmp(other->reason, skip->reason) == 0)
                APPEND(arena, names, other->name);
        const size_t more = names.count > MAX_NAMED ? names.count - MAX_NAMED : 0;
        write_paragraph(writer, "%s %s%s: %s.", heading,
                        text_join(arena, names.items, names.count - more, ", "),
                        more ? arena_printf(arena, " and %zu more", more) : "", skip->reason);
    }
}

static void write_costs(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    const uint64_t trials = overhead->request->trials;
    const char *intro =
        arena_printf(arena,
                     "What each probe counts from the read before it to the read after it, in "
                     "%s trial%s%s. Net is the median less that of two bare reads.",
                     number_grouped(arena, trials, 0), trials == 1 ? "" : "s",
                     overhead->cpu < 0 ? "" : arena_printf(arena, " on CPU %d", overhead->cpu));
    writer_wrap(writer, 0, LINE_WIDTH, intro);
    size_t hidden = 0;
    skipped_list slow_sets = {0};
    EACH (set, overhead->sets) {
        const char *number = arena_printf(arena, "%td", set - overhead->sets.items + 1);
        write_paragraph(writer, "Set %s of %zu: %s", number, overhead->sets.count,
                        list_join(arena, event_names(arena, set), ", "));
        write_read_times(writer, set);
        EACH (event, set->events)
            hidden += write_event(writer, overhead, event);
        if (set->no_user_reads)
            APPEND(arena, slow_sets, (struct skipped_item){number, set->no_user_reads});
    }
    if (hidden)
        write_paragraph(writer, "Hidden: %zu mean%s under %g, which '--cutoff 0' shows.", hidden,
                        hidden == 1 ? "" : "s", overhead->request->cutoff);
    write_paragraph(writer,
                    overhead->regions_are_counted
                        ? "The region was counted by ctrstat, so its cost includes reading "
                          "ctrstat's events at both ends."
                        : "The region was idle, as in a program that runs alone. For one that "
                          "is counted, run 'ctrstat --regions -e LIST ctrcheck overhead'.");
    write_skipped(writer, "No user-space read of set", &slow_sets);
    write_skipped(writer, "Skipped", &overhead->skipped_probes);
}

void overhead_write_text(const struct writer *writer, const struct overhead *overhead)
{
    if (overhead->sets.count)
        write_costs(writer, overhead);
    else
        writer_printf(writer, "Nothing was measured, as none of the events can be counted here.\n");
    write_skipped(writer, "Not counted:", &overhead->skipped_events);
    EACH (warning, overhead->warnings)
        write_paragraph(writer, "Warning: %s", *warning);
}

static json_t *cost_json(struct arena *arena, const struct event_costs *event, size_t set_index,
                         const struct cost *cost)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "event", event->name);
    json_put_text(arena, &object, "probe", cost->probe->name);
    json_put_text(arena, &object, "path", path_names[cost->path]);
    json_put(&object, "set", json_from_value(set_index));
    json_put(&object, "domain", json_domain(event->domain));
    json_put_text(arena, &object, "unit", event->unit);
    json_put_text(arena, &object, "status",
                  status_name(cost->stats.n ? STATUS_COUNTED : STATUS_NOT_COUNTED));
    json_put_text(arena, &object, "reason", cost->stats.n ? NULL : lost_counter);
    json_put(&object, "n", json_from_value(cost->stats.n));
    for (enum figure i = 0; i < FIGURES; i++) {
        const value_t value = figure_of(cost, i);
        json_put(&object, figure_names[i], isnan(value) ? json_null() : json_from_value(value));
    }
    return object;
}

static json_t *set_json(struct arena *arena, const struct set_costs *set)
{
    const string_list names = event_names(arena, set);
    json_t *reads = json_object();
    for (enum ctr_path path = 0; path < (int)PATHS; path++) {
        const char *reason = path == CTR_PATH_USER ? set->no_user_reads : NULL;
        json_t *read = json_object();
        json_put(&read, "ns", reason ? json_null() : json_from_value(set->read_ns[path]));
        json_put_text(arena, &read, "reason", reason);
        json_put(&reads, path_names[path], read);
    }
    json_t *object = json_object();
    json_put(&object, "events", json_texts(arena, &names));
    json_put(&object, "reads", reads);
    return object;
}

static void push_skips(struct arena *arena, json_t **array, const char *kind,
                       const skipped_list *skips)
{
    EACH (skip, *skips) {
        json_t *object = json_object();
        json_put_text(arena, &object, kind, skip->name);
        json_put_text(arena, &object, "reason", skip->reason);
        json_push(array, object);
    }
}

void overhead_write_json(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    json_t *set_array = json_array();
    json_t *costs = json_array();
    json_t *skipped = json_array();
    size_t hidden = 0;
    EACH (set, overhead->sets) {
        const size_t set_index = (size_t)(set - overhead->sets.items);
        json_push(&set_array, set_json(arena, set));
        EACH (event, set->events)
            EACH (cost, event->costs) {
                if (cost_is_hidden(overhead, cost))
                    hidden++;
                else
                    json_push(&costs, cost_json(arena, event, set_index, cost));
            }
    }
    push_skips(arena, &skipped, "probe", &overhead->skipped_probes);
    push_skips(arena, &skipped, "event", &overhead->skipped_events);

    json_t *document = json_pack("{sssi}", "format", "ctrcheck-overhead", "version", 1);
    json_put(&document, "trials", json_from_value(overhead->request->trials));
    json_put(&document, "cutoff", json_from_value(overhead->request->cutoff));
    json_put(&document, "cpu", overhead->cpu < 0 ? json_null() : json_integer(overhead->cpu));
    json_put(&document, "regions_counted", json_boolean(overhead->regions_are_counted));
    json_put(&document, "sets", set_array);
    json_put(&document, "costs", costs);
    json_put(&document, "hidden", json_from_value(hidden));
    json_put(&document, "skipped", skipped);
    json_put(&document, "warnings", json_texts(arena, &overhead->warnings));
    json_write(writer, document);
}
