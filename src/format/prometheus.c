/*
 * The counts so far in Prometheus's text format, for node_exporter's textfile collector. Samples
 * are gathered in any order, and then written grouped by metric family.
 */
#include "base/text.h"
#include "format/format.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/statistics.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum metric_family {
    EVENTS,
    SECONDS,
    BYTES,
    JOULES,
    GAUGE,
    STATUS,
    RUNNING,
    ELAPSED,
    STARTED,
    FAILED
};

/* The help texts are fixed: node_exporter drops a family whose help differs between files. */
static const struct {
    char name[24], type[8], help[88];
} families[] = {
    [EVENTS] = {"events_total", "counter", "Events counted."},
    [SECONDS] = {"event_seconds_total", "counter", "Events that measure time."},
    [BYTES] = {"event_bytes_total", "counter", "Events that measure data."},
    [JOULES] = {"event_joules_total", "counter", "Events that measure energy."},
    [GAUGE] = {"value", "gauge", "Metrics, ratios, differences and levels, which can fall."},
    [STATUS] = {"event_status", "gauge",
                "1 for how the event's value was obtained, or why it has none."},
    [RUNNING] = {"event_running_ratio", "gauge",
                 "The share of the time for which the event had a counter."},
    [ELAPSED] = {"elapsed_seconds_total", "counter", "How long counting has been on."},
    [STARTED] = {"start_time_seconds", "gauge", "When counting began, since the Unix epoch."},
    [FAILED] = {"failed_runs", "gauge", "Runs or ranks whose command failed."},
};

static const struct base_unit {
    char name[12], base[20];
    enum metric_family family;
    value_t factor;
} units[] = {
    {"ns", "seconds", SECONDS, 1e-9L},     {"us", "seconds", SECONDS, 1e-6L},
    {"ms", "seconds", SECONDS, 1e-3L},     {"msec", "seconds", SECONDS, 1e-3L},
    {"s", "seconds", SECONDS, 1},          {"B", "bytes", BYTES, 1},
    {"bytes", "bytes", BYTES, 1},          {"Bytes", "bytes", BYTES, 1},
    {"KiB", "bytes", BYTES, 0x1p10L},      {"MiB", "bytes", BYTES, 0x1p20L},
    {"GiB", "bytes", BYTES, 0x1p30L},      {"MB", "bytes", BYTES, 1e6L},
    {"GB", "bytes", BYTES, 1e9L},          {"Joules", "joules", JOULES, 1},
    {"mJ", "joules", JOULES, 1e-3L},       {"MHz", "hertz", GAUGE, 1e6L},
    {"GHz", "hertz", GAUGE, 1e9L},         {"B/s", "bytes/second", GAUGE, 1},
    {"bytes/s", "bytes/second", GAUGE, 1}, {"MiB/s", "bytes/second", GAUGE, 0x1p20L},
    {"MB/s", "bytes/second", GAUGE, 1e6L}, {"GB/s", "bytes/second", GAUGE, 1e9L},
    {"%", "ratio", GAUGE, 1e-2L},
};

/* The total of one row over the intervals so far. */
struct running_total {
    value_t sum;
    value_t peak; /* the highest sum so far: a Prometheus counter must never fall */
    uint64_t enabled_ns, running_ns;
    enum status status; /* of the sum */
    bool has_value;
};

struct prometheus_stream {
    struct running_total *totals;
    size_t count;
    uint64_t elapsed_ns;
};

/* A report may give millions of these, so the members are in the order that pads the least. */
struct scrape_sample {
    value_t value;
    const char *prefix; /* of the family's name */
    const char *labels; /* such as a="1",b="2" */
    size_t index;
    enum metric_family family;
};

/* The samples of one version of the file. */
struct scrape {
    struct arena *arena;
    const char *prefix; /* for the samples that are added next */
    const char *labels; /* those that every sample has */
    ARRAY(struct scrape_sample) samples;
};

/* Returns labels with one more. An empty or NULL value adds none, as Prometheus would drop it. */
static const char *with_label(struct arena *arena, const char *labels, const char *name,
                              const char *value)
{
    if (!value || !*value)
        return labels;
    value = escape(arena, value, ESCAPE_BUT_NEWLINE);
    char *quoted = arena_alloc(arena, strlen(value) + 1, 2);
    for (char *end = quoted; end && *value; value++) {
        if (strchr("\\\"\n", *value))
            *end++ = '\\';
        *end++ = (char)(*value == '\n' ? 'n' : *value);
    }
    return arena_printf(arena, "%s%s%s=\"%s\"", labels, *labels ? "," : "", name,
                        quoted ? quoted : "");
}

static const char *valid_name(struct arena *arena, const char *key)
{
    char *name = arena_alloc(arena, strlen(key) + 1, 1);
    for (size_t i = 0; name && key[i]; i++)
        name[i] = (char)(isascii(key[i]) && isalnum(key[i]) ? tolower(key[i]) : '_');
    return name ? name : "";
}

/* Returns the user's labels, under names that are valid, distinct and not among our own. */
static const char *user_labels(struct arena *arena, const label_list *labels)
{
    string_list taken =
        text_split(arena, "event stands_in_for unit domain status copy le quantile", " ");
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        APPEND(arena, taken, scope_columns[key].name);
    const char *text = "";
    EACH (label, *labels) {
        const char *name = valid_name(arena, label->key);
        while (!arena->failed && (!isalpha((unsigned char)*name) || list_has(&taken, name)))
            name = arena_printf(arena, "label_%s", name);
        APPEND(arena, taken, name);
        text = with_label(arena, text, name, label->value);
    }
    return text;
}

static int compare_families(const struct scrape_sample *a, const struct scrape_sample *b)
{
    const int order = strcmp(a->prefix, b->prefix);
    return order ? order : ORDER(a->family, b->family);
}

/* Sorts by family and labels. Samples of the same series stay in the order they were added in. */
static int by_series(const void *first, const void *second)
{
    const struct scrape_sample *a = first;
    const struct scrape_sample *b = second;
    int order = compare_families(a, b);
    order = order ? order : strverscmp(a->labels, b->labels);
    return order ? order : ORDER(a->index, b->index);
}

/* Samples that would be the same series are told apart by a label "copy", from the second on. */
static void write_samples(const struct writer *writer, struct scrape *self)
{
    size_t copy = 1;
    SORT(self->samples, by_series);
    EACH (sample, self->samples) {
        SCOPED_ARENA scratch = {0};
        struct arena *arena = &scratch;
        const char *name =
            arena_printf(arena, "%s%s", sample->prefix, families[sample->family].name);
        const bool is_first = sample == self->samples.items || compare_families(sample, sample - 1);
        const bool is_copy = !is_first && strcmp(sample->labels, sample[-1].labels) == 0;
        copy = is_copy ? copy + 1 : 1;
        const char *labels =
            with_label(arena, sample->labels, "copy", is_copy ? number_exact(arena, copy) : NULL);
        if (is_first)
            writer_printf(writer, "# HELP %s %s\n# TYPE %s %s\n", name,
                          families[sample->family].help, name, families[sample->family].type);
        writer_printf(writer, "%s%s%s%s %s\n", name, *labels ? "{" : "", labels, *labels ? "}" : "",
                      number_exact(arena, sample->value));
        writer->arena->failed |= scratch.failed;
    }
}

/* Returns how to convert a unit to a base unit of Prometheus, or NULL to keep the unit as it is. */
static const struct base_unit *find_unit(const char *name)
{
    for (const struct base_unit *unit = units; unit < units + LENGTH(units); unit++)
        if (strcmp(unit->name, *name == '%' ? "%" : name) == 0)
            return unit;
    return NULL;
}

static bool accumulates(const struct row *row)
{
    return row_adds_up(row) && !row->is_level;
}

static enum metric_family family_of(const struct row *row)
{
    const struct base_unit *unit = find_unit(row->unit);
    if (!accumulates(row) || row->subtracts || row->value < 0)
        return GAUGE;
    return unit ? unit->family : EVENTS;
}

static void add_sample(struct scrape *self, enum metric_family family, const char *labels,
                       value_t value)
{
    const size_t index = self->samples.count;
    const char *previous = index ? self->samples.items[index - 1].labels : "";
    labels = strcmp(labels, previous) == 0 ? previous : arena_copy(self->arena, labels);
    const struct scrape_sample sample = {value, self->prefix, labels, index, family};
    APPEND_IN_PLACE(self->arena, self->samples, sample);
}

static const char *scope_labels(struct arena *arena, const char *labels, const struct scope *scope)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(scope, key))
            labels = with_label(arena, labels, scope_columns[key].name,
                                scope_columns[key].is_text
                                    ? scope->values[key].text
                                    : number_exact(arena, scope->values[key].number));
    return labels;
}

/* The status is a series of its own: as a label of the count, a change would break the series. */
static void add_row(struct scrape *self, const struct row *row, bool has_value)
{
    SCOPED_ARENA scratch = {0};
    struct arena *arena = &scratch;
    const struct base_unit *unit = find_unit(row->unit);
    const enum metric_family family = family_of(row);
    const char *labels =
        with_label(arena, scope_labels(arena, self->labels, &row->scope), "event", row->event);
    labels = with_label(arena, labels, "stands_in_for", row->stands_in_for);
    const char *prefix = self->prefix;
    if (scope_has(&row->scope, SCOPE_REGION))
        self->prefix = arena_printf(self->arena, "%sregion_", prefix);
    const char *unit_name = row->unit;
    if (unit) /* The name of a counter's family already has the unit. */
        unit_name = family == GAUGE ? unit->base : NULL;
    if (has_value)
        add_sample(self, family, with_label(arena, labels, "unit", unit_name),
                   row->value * (unit ? unit->factor : 1));
    if (row->enabled_ns)
        add_sample(self, RUNNING, labels, (value_t)row->running_ns / row->enabled_ns);
    labels = with_label(arena, labels, "domain", domain_text(row->domain));
    add_sample(self, STATUS, with_label(arena, labels, "status", status_name(row->status.code)), 1);
    self->prefix = prefix;
    self->arena->failed |= scratch.failed;
}

static void add_shadow_metrics(struct scrape *self, const row_list *rows)
{
    EACH (row, *rows) {
        const struct row ratio = row_of_shadow(row);
        if (row->shadow.name)
            add_row(self, &ratio, true);
    }
}

/*
 * The whole run's estimate may be a little below the sum of the intervals. Prometheus would take
 * such a fall for a restart, so the higher value is kept. stream is NULL without intervals.
 */
static void add_rows(struct scrape *self, const row_list *rows,
                     const struct prometheus_stream *stream)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct row row = rows->items[i];
        if (stream && stream->count == rows->count && family_of(&row) != GAUGE)
            row.value = MAX(row.value, stream->totals[i].peak);
        add_row(self, &row, status_has_value(row.status.code));
    }
    add_shadow_metrics(self, rows);
}

static struct scrape scrape_new(struct arena *arena, const struct report *report)
{
    struct scrape self = {
        .arena = arena, .prefix = "ctrstat_", .labels = user_labels(arena, &report->labels)};
    /* The collector joins the files of a host's ranks, and refuses a series that is in two. */
    if (rank_is_parallel(&report->rank_info) && !report_is_merged(report))
        self.labels =
            with_label(arena, self.labels, "rank", number_exact(arena, report->rank_info.rank));
    if (report->started || !report->source)
        add_sample(&self, STARTED, self.labels, report->started);
    return self;
}

static void take_interval(struct running_total *total, const struct row *row)
{
    total->enabled_ns += row->enabled_ns;
    total->running_ns += row->running_ns;
    if (!status_has_value(row->status.code)) {
        /* If the event was enabled, it waited for a counter, so the sum lacks this interval. */
        total->status = row->enabled_ns ? STATUS_PARTIAL : total->status;
        return;
    }
    total->has_value = true;
    total->status = MAX(total->status, row->status.code);
    total->sum += row->value;
    total->peak = MAX(total->peak, total->sum);
}

/* Through an interval without a value, a counter stands still and the status says why. */
static void add_so_far(struct scrape *self, struct row row, const struct running_total *total)
{
    const bool is_measured = status_has_value(row.status.code);
    if (accumulates(&row)) {
        row.value = total->sum; /* family_of() looks at the sign */
        row.value = family_of(&row) == GAUGE ? total->sum : total->peak;
        row.status.code = is_measured ? total->status : row.status.code;
        row.enabled_ns = total->enabled_ns;
        row.running_ns = total->running_ns;
    }
    add_row(self, &row, accumulates(&row) ? total->has_value : is_measured);
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    struct prometheus_stream *stream = writer_state(writer, sizeof *stream);
    const row_list *rows = &interval->counts;
    if (!stream)
        return;
    if (!stream->totals) {
        stream->totals = NEW(&writer->stream->arena, struct running_total, rows->count);
        stream->count = stream->totals ? rows->count : 0;
    }
    stream->elapsed_ns += interval->elapsed_ns;
    for (size_t i = 0; i < stream->count; i++)
        take_interval(&stream->totals[i], &rows->items[i]);
    if (!writer->is_rewritten)
        return;
    struct scrape scrape = scrape_new(writer->arena, report);
    add_sample(&scrape, ELAPSED, scrape.labels, (value_t)stream->elapsed_ns / NS_PER_SECOND);
    for (size_t i = 0; i < stream->count; i++)
        add_so_far(&scrape, rows->items[i], &stream->totals[i]);
    add_shadow_metrics(&scrape, rows);
    write_samples(writer, &scrape);
}

/* Each kind of part has families of its own, so that no sum() adds parts to their totals. */
static void write_prometheus(const struct writer *writer, const struct report *report)
{
    const struct prometheus_stream *stream = writer->stream->state;
    const bool is_timed = report_is_timed(report);
    const uint64_t elapsed_ns = run_stats_mean(report).elapsed_ns;
    struct scrape scrape = scrape_new(writer->arena, report);
    size_t failed = report->is_incomplete;
    EACH (run, report->runs)
        failed += exit_status_is_failure(run->exit_status);
    if (!report->source)
        add_sample(&scrape, FAILED, scrape.labels, failed);
    if (is_timed)
        add_sample(&scrape, ELAPSED, scrape.labels,
                   (value_t)MAX(elapsed_ns, stream ? stream->elapsed_ns : 0) / NS_PER_SECOND);
    add_rows(&scrape, report_whole_counts(report), stream);
    scrape.prefix = report_has_functions(report) ? "ctrstat_function_" : "ctrstat_task_";
    if (report->totals.count)
        add_rows(&scrape, &report->counts, NULL);
    scrape.prefix = "ctrstat_rank_";
    for (size_t i = 0; report_is_merged(report) && i < report->runs.count; i++) {
        const struct run *run = &report->runs.items[i];
        if (is_timed)
            add_sample(&scrape, ELAPSED, scope_labels(scrape.arena, scrape.labels, &run->scope),
                       (value_t)run->elapsed_ns / NS_PER_SECOND);
        add_rows(&scrape, &run->counts, NULL);
    }
    write_samples(writer, &scrape);
}

const struct format prometheus_format = {.name = "prometheus",
                                         .is_snapshot = true,
                                         .write = write_prometheus,
                                         .write_interval = write_interval};
