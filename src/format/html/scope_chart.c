/* A chart of how one event is shared among CPUs, sockets, cgroups, ranks or regions. */

#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "format/parts/parts.h"
#include "print/number.h"

enum { MOST_BARS = 16, MOST_COLUMNS = 256, MOST_LISTED = 128 };

typedef ARRAY(const struct row *) row_pointers;

struct scope_chart {
    struct html_section *section;
    row_list rows;
    enum scope_key key;
    const char *noun;
    const struct row *least, *most; /* among the rows that have a value */
    struct box_stats stats;
    struct axis axis;
};

const char *html_scope_noun(const struct scope *scope)
{
    const enum scope_key key = scope_innermost(scope->keys);
    if (key == SCOPE_KEYS || (scope_has(scope, SCOPE_CGROUP) && key != SCOPE_CGROUP))
        return "row";
    return scope_noun(key);
}

static double place_of(const struct scope_chart *self, value_t value)
{
    return axis_place(&self->axis, plot_value(self->rows.items, value));
}

static void find_range(struct scope_chart *self)
{
    struct value_range extent = {0};
    EACH (row, self->rows) {
        if (!status_has_value(row->status.code))
            continue;
        box_stats_add(&self->stats, row);
        value_range_add(&extent, plot_value(row, row->value));
        self->least = self->least && self->least->value <= row->value ? self->least : row;
        self->most = self->most && self->most->value >= row->value ? self->most : row;
    }
    self->axis = axis_from_zero(extent, plot_min_step(self->rows.items));
}

static const char *extreme_text(struct arena *arena, const struct row *row)
{
    return arena_printf(arena, "%s (%s)", counts_figure(arena, row, row->value),
                        counts_scope(arena, &row->scope));
}

/* Regions do different work and may nest, so their caption gives no mean or imbalance. */
static const char *caption_text(const struct scope_chart *self)
{
    const struct writer *writer = self->section->writer;
    struct arena *arena = writer->arena;
    const size_t missing = self->rows.count - self->stats.boxes;
    const char *text = html_plural(writer, self->rows.count, self->noun);
    struct count_status status;
    const value_t imbalance = box_stats_imbalance(&self->stats, &status);
    if (missing)
        text = arena_printf(arena, "%s, of which %zu with no value", text, missing);
    if (self->key == SCOPE_REGION || self->stats.boxes < 2)
        return text;
    text =
        arena_printf(arena, "%s: min %s, mean %s, max %s", text, extreme_text(arena, self->least),
                     counts_figure(arena, self->most, self->stats.sum / self->stats.boxes),
                     extreme_text(arena, self->most));
    return status_has_value(status.code)
               ? arena_printf(arena, "%s; imbalance %s%s%%", text,
                              missing || status.code != STATUS_COUNTED ? "~" : "",
                              number_grouped(arena, imbalance, 1))
               : text;
}

static void add_line(const struct scope_chart *self, struct columns *columns, const struct row *row)
{
    const struct writer *writer = self->section->writer;
    struct arena *arena = writer->arena;
    struct row bare = *row;
    bare.event = "";
    const struct counts_words words = counts_words(arena, &bare, 0, &self->section->notes);
    const bool is_plain = row->status.code == STATUS_COUNTED;
    columns_add(writer, columns, COLOR_PLAIN, counts_scope(arena, &row->scope));
    columns_add(writer, columns, is_plain ? COLOR_PLAIN : COLOR_CAUTION,
                arena_printf(arena, "%s %s %s", words.value, words.unit,
                             html_margin(writer, words.margin)));
    columns_add(writer, columns, is_plain ? COLOR_FAINT : COLOR_CAUTION,
                arena_printf(arena, "%s %s %s%s", words.ratio, words.ratio_unit, words.status,
                             words.event));
}

static struct columns begin_columns(const struct scope_chart *self)
{
    const char *const headings[] = {self->noun, "value", ""};
    return headed_columns(self->section->writer, "lrl", COLOR_PLAIN, headings);
}

/* Rows with no value come first, because they may be the largest of all. */
static int largest_first(const void *first, const void *second)
{
    const struct row *a = *(const struct row *const *)first;
    const struct row *b = *(const struct row *const *)second;
    int order = ORDER(status_has_value(a->status.code), status_has_value(b->status.code));
    order = order ? order : ORDER(b->value, a->value);
    return order ? order : ORDER(a, b);
}

/* Returns all the rows in their own order if they are few, and otherwise the largest first. */
static row_pointers choose_rows(const struct scope_chart *self, size_t most)
{
    row_pointers chosen = {0};
    EACH (row, self->rows)
        APPEND(self->section->writer->arena, chosen, row);
    if (chosen.count > MOST_BARS)
        SORT(chosen, largest_first);
    chosen.count = MIN(chosen.count, most);
    return chosen;
}

static void write_bars(const struct scope_chart *self)
{
    const struct writer *writer = self->section->writer;
    const tick_list ticks = axis_ticks(writer->arena, &self->axis);
    struct columns columns = begin_columns(self);
    struct line_extras lines[MOST_BARS + 1] = {
        {.picture = track_heading(writer, &ticks, plot_unit(self->rows.items))}};
    const row_pointers chosen = choose_rows(self, MOST_BARS);
    EACH (each, chosen) {
        const struct row *row = *each;
        add_line(self, &columns, row);
        const char *bar = track_bar(writer, "gap", 0, 100);
        if (status_has_value(row->status.code))
            bar = track_bar(writer, row->status.code == STATUS_COUNTED ? "data" : "hollow",
                            place_of(self, 0), place_of(self, row->value));
        lines[each - chosen.items + 1].picture = track_picture(writer, &ticks, bar);
    }
    html_table(writer, self->rows.items->event, &columns, lines);
}

/* Draws neighbouring rows as one column: pale up to their minimum, and strong up to the maximum. */
static void write_column(const struct scope_chart *self, size_t first, size_t end)
{
    const struct writer *writer = self->section->writer;
    const double width = 100 / (double)self->rows.count;
    const double gutter = self->rows.count > MOST_COLUMNS / 2 ? 0 : width / 10;
    const double left = width * (double)first + gutter;
    const double right = width * (double)end - gutter;
    struct value_range extent = {0};
    bool is_inexact = false;
    for (const struct row *row = self->rows.items + first; row < self->rows.items + end; row++)
        if (status_has_value(row->status.code)) {
            value_range_add(&extent, row->value);
            is_inexact |= row->status.code != STATUS_COUNTED;
        }
    if (extent.count < end - first)
        plot_box(writer, "gap", left, right, 0, 100);
    if (is_inexact)
        plot_box(writer, "inexact", left, right, 102, 105);
    if (extent.count)
        plot_box(writer, "column", left, right, place_of(self, 0), place_of(self, extent.least));
    if (extent.most > extent.least)
        plot_box(writer, "reach", left, right, place_of(self, extent.least),
                 place_of(self, extent.most));
}

static void write_columns(const struct scope_chart *self, const char *caption)
{
    const struct writer *writer = self->section->writer;
    struct arena *arena = writer->arena;
    const size_t count = self->rows.count;
    const size_t group = howmany(count, MOST_COLUMNS);
    struct plot plot = {
        arena_printf(arena, "%s in %s", self->rows.items->event, caption),
        group > 1 ? arena_printf(arena, "%s, %zu to a column: least to greatest", self->noun, group)
                  : self->noun,
        plot_unit(self->rows.items), .y_ticks = axis_ticks(arena, &self->axis)};
    for (size_t i = 0; !scope_columns[self->key].is_text && i <= 4; i++) {
        const size_t index = MIN(count * i / 4, count - 1);
        APPEND(arena, plot.x_ticks,
               (struct axis_tick){
                   100 * ((double)index + 0.5) / (double)count,
                   number_exact(arena, self->rows.items[index].scope.values[self->key].number),
                   false});
    }
    plot_begin(writer, &plot);
    for (size_t first = 0; first < count; first += group)
        write_column(self, first, MIN(first + group, count));
    plot_line(writer, "mean", 0, 100, place_of(self, self->stats.sum / self->stats.boxes));
    plot_end(writer);
}

static void write_list(const struct scope_chart *self)
{
    const struct writer *writer = self->section->writer;
    struct columns columns = begin_columns(self);
    const row_pointers chosen = choose_rows(self, MOST_LISTED);
    EACH (row, chosen)
        add_line(self, &columns, *row);
    if (self->rows.count > MOST_LISTED)
        writer_printf(writer, "<details><summary>The %d largest</summary>\n", MOST_LISTED);
    else
        writer_printf(writer, "<details><summary>All, from the largest</summary>\n");
    html_table(writer, self->rows.items->event, &columns, NULL);
    writer_printf(writer, "</details>\n");
}

void html_scope_chart(struct html_section *section, const row_list *rows)
{
    const struct writer *writer = section->writer;
    struct scope_chart self = {section, *rows, .key = scope_innermost(rows->items->scope.keys),
                               .noun = html_scope_noun(&rows->items->scope)};
    find_range(&self);
    if (!self.least || !self.most || !rows->items->scope.keys)
        return;
    const char *caption = caption_text(&self);
    section_open_charts(section);
    figure_begin(writer, "", rows->items->event, caption);
    if (rows->count <= MOST_BARS || self.key == SCOPE_REGION || self.key == SCOPE_CGROUP)
        write_bars(&self);
    else
        write_columns(&self, caption);
    if (rows->count > MOST_BARS)
        write_list(&self);
    figure_end(writer);
}
