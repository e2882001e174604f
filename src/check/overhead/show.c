/* Prints the costs that ctrcheck overhead measured, as a table for each event or as JSON. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "check/overhead/overhead.h"
#include "print/json_util.h"
#include "print/number.h"

enum { TITLE_WIDTH = 21, PATH_WIDTH = 8, FIGURE_WIDTH = 8, COLUMNS = 8 };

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

static void write_line(const struct writer *writer, enum color color,
                       const char *const cells[COLUMNS])
{
    writer_printf(writer, "  ");
    writer_cell(writer, color, -TITLE_WIDTH, cells[0]);
    writer_cell(writer, color, -PATH_WIDTH, cells[1]);
    for (int i = 2; i < COLUMNS; i++)
        writer_cell(writer, color, FIGURE_WIDTH, cells[i]);
    writer_printf(writer, "\n");
}

static void write_cost(const struct writer *writer, const struct overhead *overhead,
                       const struct cost *cost)
{
    struct arena *arena = writer->arena;
    const struct stats *stats = &cost->stats;
    const bool is_bare = cost->probe == overhead->probes.items;
    const char *cells[COLUMNS] = {
        cost->probe->title, path_name(cost->path), "-", "-", "-", "-", "-", "-"};
    if (stats->n) {
        cells[2] = figure_text(arena, stats->min, true);
        cells[3] = figure_text(arena, stats->median, true);
        cells[4] = figure_text(arena, stats->mean, false);
        cells[5] = figure_text(arena, stats->max, true);
        cells[6] = figure_text(arena, stats->n > 1 ? stats->stddev : NAN, false);
        cells[7] = figure_text(arena, is_bare ? NAN : cost->net, true);
    }
    write_line(writer, COLOR_PLAIN, cells);
    if (stats->n == overhead->request->trials)
        return;
    writer_printf(writer, "    ");
    writer_wrap(
        writer, 4, LINE_WIDTH,
        stats->n ? arena_printf(arena, "of the %zu trials in which it kept its counter", stats->n)
                 : LOST_COUNTER);
}

/* Returns how many of its lines the cutoff hid. */
static size_t write_event(const struct writer *writer, const struct overhead *overhead,
                          const struct event_costs *event)
{
    size_t hidden = 0;
    EACH (cost, event->costs)
        hidden += cost_is_hidden(overhead, cost);
    if (hidden == event->costs.count)
        return hidden;
    writer_printf(writer, "\n");
    writer_wrap(writer, 0, LINE_WIDTH,
                arena_printf(writer->arena, "%s (%s%s%s)", event->name, event->unit,
                             *event->unit ? "; " : "", domain_text(event->domain)));
    write_line(
        writer, COLOR_FAINT,
        (const char *const[]){"probe", "read by", "min", "median", "mean", "max", "stddev", "net"});
    EACH (cost, event->costs)
        if (!cost_is_hidden(overhead, cost))
            write_cost(writer, overhead, cost);
    return hidden;
}

static void write_paragraph(const struct writer *writer, const char *text)
{
    writer_printf(writer, "\n");
    writer_wrap(writer, 0, LINE_WIDTH, text);
}

static void write_set_heading(const struct writer *writer, const struct overhead *overhead,
                              const struct set_costs *set)
{
    struct arena *arena = writer->arena;
    string_list names = {0};
    EACH (event, set->events)
        APPEND(arena, names, event->name);
    write_paragraph(writer,
                    arena_printf(arena, "Set %td of %zu: %s", set - overhead->sets.items + 1,
                                 overhead->sets.count, list_join(arena, names, ", ")));
    const struct read_time *slow = &set->reads[CTR_PATH_SYSCALL];
    const struct read_time *quick = &set->reads[CTR_PATH_USER];
    writer_printf(writer, "A read takes %s ns by system call", number_grouped(arena, slow->ns, 0));
    if (!quick->skip_reason && quick->ns > 0)
        writer_printf(writer, ", and %s ns in user space: %.1f to 1",
                      number_grouped(arena, quick->ns, 0), slow->ns / quick->ns);
    writer_printf(writer, ".\n");
}

/* Names that share a reason share a paragraph. */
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
        write_paragraph(writer,
                        arena_printf(arena, "%s %s%s: %s.", heading,
                                     text_join(arena, names.items, names.count - more, ", "),
                                     more ? arena_printf(arena, " and %zu more", more) : "",
                                     skip->reason));
    }
}

static void write_skips(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    skipped_list skips = {0};
    EACH (set, overhead->sets)
        if (set->reads[CTR_PATH_USER].skip_reason)
            APPEND(arena, skips,
                   (struct skipped_item){arena_printf(arena, "%td", set - overhead->sets.items + 1),
                                         set->reads[CTR_PATH_USER].skip_reason});
    write_skipped(writer, "No user-space read of set", &skips);
    skips.count = 0;
    EACH (probe, overhead->probes)
        if (probe->skip_reason)
            APPEND(arena, skips, (struct skipped_item){probe->name, probe->skip_reason});
    write_skipped(writer, "Skipped", &skips);
}

static void write_costs(const struct writer *writer, const struct overhead *overhead)
{
    struct arena *arena = writer->arena;
    const uint64_t trials = overhead->request->trials;
    writer_wrap(
        writer, 0, LINE_WIDTH,
        arena_printf(arena,
                     "What each probe counts from the read before it to the read after it, in "
                     "%s trial%s%s. Net is the median less that of two bare reads.",
                     number_grouped(arena, trials, 0), trials == 1 ? "" : "s",
                     overhead->cpu < 0 ? "" : arena_printf(arena, " on CPU %d", overhead->cpu)));
    size_t hidden = 0;
    EACH (set, overhead->sets) {
        write_set_heading(writer, overhead, set);
        EACH (event, set->events)
            hidden += write_event(writer, overhead, event);
    }
    if (hidden)
        write_paragraph(
            writer, arena_printf(arena, "Hidden: %zu mean%s under %g, which '--cutoff 0' shows.",
                                 hidden, hidden == 1 ? "" : "s", overhead->request->cutoff));
    write_paragraph(writer,
                    overhead->regions_are_counted
                        ? "The region was counted by ctrstat, so its cost includes reading "
                          "ctrstat's events at both ends."
                        : "The region was idle, as in a program that runs alone. For one that "
                          "is counted, run 'ctrstat --regions -e LIST ctrcheck overhead'.");
    write_skips(writer, overhead);
}

void overhead_write_text(const struct writer *writer, const struct overhead *overhead)
{
    if (overhead->sets.count)
        write_costs(writer, overhead);
    else
        writer_printf(writer, "Nothing was measured, as none of the events can be counted here.\n");
    write_skipped(writer, "Not counted:", &overhead->skipped_events);
    EACH (warning, overhead->warnings)
        write_paragraph(writer, arena_printf(writer->arena, "Warning: %s", *warning));
}

static json_t *figure(const struct cost *cost, value_t value)
{
    return cost->stats.n && !isnan(value) ? json_from_value(value) : json_null();
}

static json_t *cost_json(struct arena *arena, const struct event_costs *event, size_t set_index,
                         const struct cost *cost)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "event", event->name);
    json_put_text(arena, &object, "probe", cost->probe->name);
    json_put_text(arena, &object, "path", path_name(cost->path));
    json_put(&object, "set", json_from_value(set_index));
    json_put(&object, "domain", json_domain(event->domain));
    json_put_text(arena, &object, "unit", event->unit);
    json_put_text(arena, &object, "status",
                  status_name(cost->stats.n ? STATUS_COUNTED : STATUS_NOT_COUNTED));
    json_put_text(arena, &object, "reason", cost->stats.n ? NULL : LOST_COUNTER);
    json_put(&object, "n", json_from_value(cost->stats.n));
    json_put(&object, "min", figure(cost, cost->stats.min));
    json_put(&object, "median", figure(cost, cost->stats.median));
    json_put(&object, "mean", figure(cost, cost->stats.mean));
    json_put(&object, "max", figure(cost, cost->stats.max));
    json_put(&object, "stddev", figure(cost, cost->stats.n > 1 ? cost->stats.stddev : NAN));
    json_put(&object, "net", figure(cost, cost->net));
    return object;
}

static json_t *set_json(struct arena *arena, const struct set_costs *set)
{
    json_t *events = json_array();
    EACH (event, set->events)
        json_push(&events, json_text(arena, event->name));
    json_t *reads = json_object();
    for (enum ctr_path path = 0; path < (int)PATHS; path++) {
        const struct read_time *time = &set->reads[path];
        json_t *read = json_object();
        json_put(&read, "ns", time->skip_reason ? json_null() : json_from_value(time->ns));
        json_put_text(arena, &read, "reason", time->skip_reason);
        json_put(&reads, path_name(path), read);
    }
    json_t *object = json_object();
    json_put(&object, "events", events);
    json_put(&object, "reads", reads);
    return object;
}

static json_t *skip_json(struct arena *arena, const char *kind, const char *name,
                         const char *reason)
{
    json_t *object = json_object();
    json_put_text(arena, &object, kind, name);
    json_put_text(arena, &object, "reason", reason);
    return object;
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
    EACH (probe, overhead->probes)
        if (probe->skip_reason)
            json_push(&skipped, skip_json(arena, "probe", probe->name, probe->skip_reason));
    EACH (event, overhead->skipped_events)
        json_push(&skipped, skip_json(arena, "event", event->name, event->reason));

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
