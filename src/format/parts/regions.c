/* Tabulates each region over all its paths: its ratios, its rates, and its figures for one call. */
#include "format/parts/regions.h"

#include <string.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/shorten.h"
#include "result/ranks.h"
#include "result/statistics.h"

enum { MOST_THREADS = 16, TITLE_NAME_WIDTH = 64, COLUMN_NAME_WIDTH = 28 };

static row_list without_regions(struct arena *arena, const row_list *rows)
{
    row_list rest = {0};
    if (!FIND(row, *rows, row_is_of_region(row)))
        return *rows;
    EACH (row, *rows)
        if (!row_is_of_region(row))
            APPEND(arena, rest, *row);
    return rest;
}

struct report regions_left_out(struct arena *arena, const struct report *report)
{
    struct report whole = *report;
    whole.counts = without_regions(arena, &report->counts);
    whole.totals = without_regions(arena, &report->totals);
    return whole;
}

/* A merged region's time is the slowest rank's, and so is the run's that it is a share of. */
static value_t run_time(const struct report *report)
{
    if (report_is_merged(report) && report_is_timed(report))
        return ranks_elapsed(report).max;
    return run_stats_rate_time(report);
}

struct region_view region_view_new(const struct writer *writer, const struct report *report,
                                   string_list *notes)
{
    const struct region_tree tree = region_tree_build(writer->arena, report);
    struct region_view view = {
        .writer = writer, .report = report, .run_ns = run_time(report), .notes = notes};
    view.has_value = NEW(writer->arena, bool, tree.events.count + 1);
    if (!view.has_value)
        return view;
    view.tree = tree;
    for (size_t i = 0; i < tree.events.count; i++)
        view.has_value[i] = FIND(region, tree.regions,
                                 region->rows[i] && status_has_value(region->rows[i]->status.code));
    return view;
}

const char *region_scope_text(struct arena *arena, const struct scope *scope)
{
    const char *name =
        function_name_fit(arena, scope->values[SCOPE_REGION].text, COLUMN_NAME_WIDTH);
    struct scope rest = *scope;
    rest.keys &= ~(1U << SCOPE_REGION);
    return rest.keys ? arena_printf(arena, "%s in %s", name, counts_scope(arena, &rest)) : name;
}

string_list regions_shorten_names(struct arena *arena, const struct report *report,
                                  string_list texts)
{
    string_list shortened = {0};
    EACH (text, texts)
        APPEND(arena, shortened, *text);
    EACH (row, *report_whole_counts(report)) {
        if (!row_is_of_region(row) ||
            text_width(escape(arena, row_region(row), ESCAPE_CONTROLS)) <= TITLE_NAME_WIDTH)
            continue;
        EACH (text, shortened)
            if (strstr(*text, row_region(row)))
                *text =
                    text_replace_all(arena, *text, row_region(row),
                                     function_name_fit(arena, row_region(row), TITLE_NAME_WIDTH));
    }
    return shortened;
}

const char *region_calls_text(struct arena *arena, const struct calls *calls)
{
    const char *text = arena_printf(arena, "%s call%s", region_count_text(arena, calls->finished),
                                    calls->finished == 1 ? "" : "s");
    if (calls->threads > 1)
        text = arena_printf(arena, "%s in %s %s", text, region_count_text(arena, calls->threads),
                            calls->is_of_process ? "processes" : "threads");
    if (calls->open > 0)
        return arena_printf(arena, "%s, and %s left open", text,
                            region_count_text(arena, calls->open));
    return text;
}

/* Gives a value with its power of 1000, such as "1.50 M". */
static const char *prefixed_text(struct arena *arena, value_t value, const char *unit)
{
    const char *prefix = number_prefix(&value);
    return arena_printf(arena, "%s%s%s%s",
                        region_figure_text(arena, &(struct row){.is_metric = true}, value),
                        *prefix || *unit ? " " : "", prefix, unit);
}

/* A figure that is worked out from a row, and the heading of its column. */
struct derived {
    const char *text; /* NULL if the row has none */
    const char *heading;
    enum status status;
};

typedef struct derived derive_function(const struct region_view *view, const struct row *row);

/* A ratio of lower bounds is an estimate, and not itself a lower bound. */
static enum status status_of_ratio(enum status status)
{
    return status == STATUS_PARTIAL ? STATUS_SCALED : status;
}

static struct derived derive_shadow(const struct region_view *view, const struct row *row)
{
    if (!row->shadow.name)
        return (struct derived){0};
    const struct row shadow = row_of_shadow(row);
    return (struct derived){region_figure_text(view->writer->arena, &shadow, shadow.value),
                            function_name_fit(view->writer->arena, shadow.unit, COLUMN_NAME_WIDTH),
                            status_of_ratio(shadow.status.code)};
}

/* Gives a formula's value for all threads together, or a count's rate over the elapsed time. */
static struct derived derive_rate(const struct region_view *view, const struct row *row)
{
    struct arena *arena = view->writer->arena;
    const struct calls *calls = row->calls;
    const enum status status = row->status.code;
    if (!status_has_value(status) || !(calls->threads > 1 || calls->is_of_process))
        return (struct derived){0};
    if (calls->together.is_known)
        return (struct derived){region_figure_text(arena, row, calls->together.value),
                                report_is_merged(view->report)
                                    ? arena_printf(arena, "per %s", ranks_noun(view->report))
                                    : "value",
                                status};
    if (total_is_mean(row) || row->is_level || !(calls->elapsed_ns > 0) ||
        (row_is_time(row) && !row->is_cpu_time))
        return (struct derived){0};
    const value_t rate = row->value / calls->elapsed_ns;
    if (row->is_cpu_time)
        return (struct derived){prefixed_text(arena, rate, ""), "CPUs", status};
    return (struct derived){prefixed_text(arena, rate * NS_PER_SECOND, "/s"), "rate", status};
}

static struct derived derive_in(const struct region_view *view, derive_function *derive,
                                const struct region *region, size_t event)
{
    return region->rows[event] ? derive(view, region->rows[event]) : (struct derived){0};
}

/* Tabulates a figure, with a line for each region and a column for each event that has it. */
static struct region_table derived_table(const struct region_view *view, derive_function *derive,
                                         const char *caption)
{
    const struct writer *writer = view->writer;
    struct arena *arena = writer->arena;
    struct region_table table = region_table_new(writer, "region");
    index_list events = {0};
    table.caption = caption;
    for (size_t i = 0; i < view->tree.events.count; i++) {
        const struct region *model =
            FIND(region, view->tree.regions, derive_in(view, derive, region, i).text);
        if (!model)
            continue;
        APPEND(arena, events, i);
        region_table_add_column(writer, &table, 'r', region_event_text(arena, model->rows[i]),
                                derive_in(view, derive, model, i).heading);
    }
    EACH (region, view->tree.regions) {
        if (!FIND(event, events, derive_in(view, derive, region, *event).text))
            continue;
        const char *marks = notes_mark(arena, view->notes, region_shared_note(view, region));
        region_table_add_line(writer, &table, COLOR_PLAIN, region->name,
                              (struct line_label){.marks = marks});
        EACH (event, events) {
            const struct derived figure = derive_in(view, derive, region, *event);
            if (figure.text)
                add_marked_number(writer, &table.columns, figure.status, COLOR_PLAIN, figure.text);
            else
                columns_add(writer, &table.columns, COLOR_FAINT, "-");
        }
    }
    return table;
}

struct region_table region_rates_table(const struct region_view *view)
{
    return derived_table(view, derive_rate,
                         "All threads together, over each region's elapsed time");
}

struct region_table region_shadows_table(const struct region_view *view)
{
    return derived_table(view, derive_shadow, "Ratios of each region's totals");
}

enum { CALL_COLUMNS = 5 }; /* min, mean, max, std. dev. and calls */

struct call_table {
    const struct region_view *view;
    struct region_table table;
    bool is_brief;
    bool has_spread;  /* there were several calls, so they have a minimum and so on */
    bool shows_calls; /* the number of calls differed between passes, and so between events */
};

static const char *per_call_text(const struct call_table *self, const struct row *row,
                                 value_t value)
{
    struct arena *arena = self->view->writer->arena;
    if (self->is_brief && !row_is_time(row) && __builtin_fabsl(value) >= 1e6L)
        return prefixed_text(arena, value, "");
    return region_figure_text(arena, row, value);
}

static void add_row(struct call_table *self, const struct row *row)
{
    const struct writer *writer = self->view->writer;
    struct arena *arena = writer->arena;
    const struct running_stats each =
        self->has_spread ? row_per_call(row) : (struct running_stats){0};
    const char *const cells[CALL_COLUMNS] = {
        each.count > 0 ? per_call_text(self, row, each.min) : NULL,
        each.count > 0 ? per_call_text(self, row, each.mean) : NULL,
        each.count > 0 ? per_call_text(self, row, each.max) : NULL,
        each.count > 1 ? per_call_text(self, row, running_stats_stddev(each)) : NULL,
        self->shows_calls ? region_count_text(arena, row->calls->finished) : NULL};
    region_table_add_line(
        writer, &self->table, status_has_value(row->status.code) ? COLOR_PLAIN : COLOR_FAINT,
        region_event_text(arena, row), (struct line_label){.marks = region_marks(self->view, row)});
    add_marked_number(writer, &self->table.columns, row->status.code, COLOR_STRONG,
                      region_figure_text(arena, row, row->value));
    for (size_t i = 0; i < CALL_COLUMNS; i++)
        columns_add(writer, &self->table.columns, COLOR_PLAIN, cells[i]);
}

/* Whether a line for a region's event would tell more than the tree and the line below it do. */
static bool adds_to_tree(const struct call_table *self, const struct region *region, size_t event)
{
    const struct row *row = region->rows[event];
    if (!row || region->order == UINT32_MAX)
        return row != NULL;
    if (region->calls->open > 0 && !status_has_value(row->status.code))
        return self->view->has_value[event];
    if (!status_has_value(row->status.code))
        return false;
    const struct calls *calls = row->calls;
    return calls->each.count > 1 || calls->open > 0 || self->shows_calls ||
           calls->paths.count != 1 || !calls->paths.items->total.is_known;
}

struct region_table region_calls_table(const struct region_view *view, const struct region *region,
                                       bool is_brief)
{
    const struct writer *writer = view->writer;
    struct call_table self = {view, region_table_new(writer, ""), .is_brief = is_brief};
    for (size_t i = 0; i < view->tree.events.count; i++) {
        const struct row *row = region->rows[i];
        self.has_spread |= row && row_per_call(row).count > 0 &&
                           (row->calls->finished != 1 || row->calls->each.count > 1);
        self.shows_calls |= row && row->calls->finished != region->calls->finished;
    }
    self.table.name = region->name;
    self.table.caption = self.shows_calls ? "" : region_calls_text(writer->arena, region->calls);
    static const char *const spread[] = {"min", "mean", "max", "std. dev."};
    region_table_add_column(writer, &self.table, 'r', "", "total");
    for (size_t i = 0; i < LENGTH(spread); i++)
        region_table_add_column(writer, &self.table, 'r', "", self.has_spread ? spread[i] : "");
    region_table_add_column(writer, &self.table, 'r', "", self.shows_calls ? "calls" : "");
    for (size_t i = 0; i < view->tree.events.count; i++)
        if (adds_to_tree(&self, region, i))
            add_row(&self, region->rows[i]);
    return self.table;
}

/* The caption follows the lead and the name on their line if it fits there, and otherwise below. */
static void write_title(const struct writer *writer, const char *lead,
                        const struct region_table *table)
{
    writer_printf(writer, "\n %s", lead);
    if (table->name) {
        const char *name = function_name_fit(writer->arena, table->name, TITLE_NAME_WIDTH);
        const int width =
            text_width(lead) + text_width(name) + text_width(" : ") + text_width(table->caption);
        writer_cell(writer, COLOR_STRONG, 0, name);
        if (*table->caption)
            writer_printf(writer, "%s", width > LINE_WIDTH ? ":\n " : ": ");
    }
    writer_wrap(writer, 1, LINE_WIDTH, table->caption);
}

static void write_titled(const struct writer *writer, const char *lead,
                         const struct region_table *table)
{
    if (!region_table_has_lines(table))
        return;
    write_title(writer, lead, table);
    region_table_write(writer, table);
}

void regions_write(const struct writer *writer, const struct report *report, string_list *notes)
{
    const struct region_view view = region_view_new(writer, report, notes);
    struct region_table table = region_tree_table(&view, TREE_TIMES | TREE_COUNTS);
    write_titled(writer, "", &table);
    const char *absences = region_absences(&view);
    if (absences) {
        writer_printf(writer, "\n ");
        writer_wrap(writer, 1, LINE_WIDTH, absences);
    }
    table = region_shadows_table(&view);
    write_titled(writer, "", &table);
    table = region_rates_table(&view);
    write_titled(writer, "", &table);
    EACH (region, view.tree.regions) {
        table = region_calls_table(&view, region, false);
        if (!region_table_fits(writer, &table))
            table = region_calls_table(&view, region, true);
        write_titled(writer, "Region ", &table);
        table = region_threads_table(&view, region, MOST_THREADS);
        /* The figures of a region's only thread are those of the region. */
        if (region->threads.count == 1 && region->calls->threads == 1)
            write_title(writer, "Threads of ", &table);
        else
            write_titled(writer, "Threads of ", &table);
    }
}
