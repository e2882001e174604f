#include "base/text.h"
#include "format/format.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/writer.h"
#include "result/report.h"
#include "result/run_stats.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct series_family {
    const char *name; /* after the prefix; one that ends in _total is a counter */
    const char *help;
};

struct exposed {
    const char *prefix;
    const struct series_family *family;
    const char *labels; /* as exposition_label() makes them */
    value_t value;
};

typedef ARRAY(struct exposed) exposition;

/* labels, with one more. An empty or NULL value adds none, as Prometheus would drop it. */
const char *exposition_label(struct arena *arena, const char *labels, const char *name,
                             const char *value);
/* The user's labels, under names that are valid, distinct and not among the reserved. */
const char *exposition_user_labels(struct arena *arena, const label_list *labels,
                                   string_list reserved);
/* Samples that would be one series are told apart by a label "copy", from the second on. */
void exposition_write(const struct writer *writer, const exposition *samples);

const char *exposition_label(struct arena *arena, const char *labels, const char *name,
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

const char *exposition_user_labels(struct arena *arena, const label_list *labels,
                                   string_list reserved)
{
    const char *text = "";
    APPEND(arena, reserved, "copy");
    APPEND(arena, reserved, "le");
    APPEND(arena, reserved, "quantile");
    EACH (label, *labels) {
        const char *name = valid_name(arena, label->key);
        while (!arena->failed && (!isalpha((unsigned char)*name) || list_has(&reserved, name)))
            name = arena_printf(arena, "label_%s", name);
        APPEND(arena, reserved, name);
        text = exposition_label(arena, text, name, label->value);
    }
    return text;
}

static int compare_families(const struct exposed *a, const struct exposed *b)
{
    const int order = strcmp(a->prefix, b->prefix);
    return order ? order : ORDER(a->family, b->family);
}

static int by_series(const void *first, const void *second)
{
    const struct exposed *a = *(const struct exposed *const *)first;
    const struct exposed *b = *(const struct exposed *const *)second;
    int order = compare_families(a, b);
    order = order ? order : strverscmp(a->labels, b->labels);
    return order ? order : ORDER(a, b);
}

static void write_family(const struct writer *writer, const struct exposed *sample)
{
    const char *name = sample->family->name;
    const char *suffix = strrchr(name, '_');
    writer_printf(writer, "# HELP %s%s %s\n# TYPE %s%s %s\n", sample->prefix, name,
                  sample->family->help, sample->prefix, name,
                  suffix && strcmp(suffix, "_total") == 0 ? "counter" : "gauge");
}

void exposition_write(const struct writer *writer, const exposition *samples)
{
    struct arena *arena = writer->arena;
    ARRAY(const struct exposed *) sorted = {0};
    EACH (sample, *samples)
        APPEND(arena, sorted, sample);
    SORT(sorted, by_series);
    for (size_t i = 0, copy = 1; i < sorted.count; i++) {
        const struct exposed *sample = sorted.items[i];
        const bool is_first = !i || compare_families(sample, sorted.items[i - 1]);
        copy = is_first || strcmp(sample->labels, sorted.items[i - 1]->labels) != 0 ? 1 : copy + 1;
        const char *labels = exposition_label(arena, sample->labels, "copy",
                                              copy > 1 ? number_exact(arena, copy) : NULL);
        if (is_first)
            write_family(writer, sample);
        writer_printf(writer, "%s%s%s%s%s %s\n", sample->prefix, sample->family->name,
                      *labels ? "{" : "", labels, *labels ? "}" : "",
                      number_exact(arena, sample->value));
    }
}

enum kind { EVENTS, SECONDS, BYTES, JOULES, GAUGE, STATUS, RUNNING, ELAPSED, STARTED, FAILED };

/* node_exporter drops a family whose help differs from file to file. */
static const struct {
    char name[24], help[88];
} texts[] = {
    [EVENTS] = {"events_total", "Events counted."},
    [SECONDS] = {"event_seconds_total", "Events that measure time."},
    [BYTES] = {"event_bytes_total", "Events that measure data."},
    [JOULES] = {"event_joules_total", "Events that measure energy."},
    [GAUGE] = {"value", "Metrics, ratios, differences and levels, which can fall."},
    [STATUS] = {"event_status", "1 for how the event's value was obtained, or why it has none."},
    [RUNNING] = {"event_running_ratio", "The share of the time for which the event had a counter."},
    [ELAPSED] = {"elapsed_seconds_total", "How long counting has been on."},
    [STARTED] = {"start_time_seconds", "When counting began, since the Unix epoch."},
    [FAILED] = {"failed_runs", "Runs or ranks whose command failed."},
};

static const struct unit {
    char name[12], base[20];
    enum kind kind;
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

/* One row, over the intervals so far. */
struct running_total {
    value_t sum;
    value_t most; /* that sum has been, which is what a counter shows */
    uint64_t enabled_ns, running_ns;
    enum status status; /* of that sum */
    bool has_value;
};

struct prometheus_stream {
    struct running_total *totals;
    size_t count;
    uint64_t elapsed_ns;
};

struct scrape {
    struct arena *arena;
    struct series_family families[LENGTH(texts)];
    const char *prefix;
    const char *labels; /* that every sample has */
    exposition samples;
};

/* NULL for one that is kept as it is. */
static const struct unit *find_unit(const char *name)
{
    for (const struct unit *unit = units; unit < units + LENGTH(units); unit++)
        if (strcmp(unit->name, *name == '%' ? "%" : name) == 0)
            return unit;
    return NULL;
}

static bool accumulates(const struct row *row)
{
    return row_adds_up(row) && !row->is_level;
}

static enum kind kind_of(const struct row *row)
{
    const struct unit *unit = find_unit(row->unit);
    return !accumulates(row) || row->subtracts || row->value < 0 ? GAUGE
           : unit                                                ? unit->kind
                                                                 : EVENTS;
}

static void add(struct scrape *self, enum kind kind, const char *labels, value_t value)
{
    APPEND(self->arena, self->samples,
           (struct exposed){self->prefix, &self->families[kind], labels, value});
}

static const char *scope_labels(const struct scrape *self, const struct scope *scope)
{
    const char *labels = self->labels;
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(scope, key))
            labels = exposition_label(self->arena, labels, scope_columns[key].name,
                                      scope_columns[key].is_text
                                          ? scope->values[key].text
                                          : number_exact(self->arena, scope->values[key].number));
    return labels;
}

/* The status is a series of its own: as a label of the count, a change would break the series. */
static void add_row(struct scrape *self, const struct row *row, bool has_value)
{
    struct arena *arena = self->arena;
    const struct unit *unit = find_unit(row->unit);
    const enum kind kind = kind_of(row);
    const char *labels =
        exposition_label(arena, scope_labels(self, &row->scope), "event", row->event);
    labels = exposition_label(arena, labels, "stands_in_for", row->stands_in_for);
    const char *prefix = self->prefix;
    if (scope_has(&row->scope, SCOPE_REGION))
        self->prefix = arena_printf(arena, "%sregion_", prefix);
    const char *unit_name = !unit ? row->unit : kind == GAUGE ? unit->base : NULL;
    if (has_value)
        add(self, kind, exposition_label(arena, labels, "unit", unit_name),
            row->value * (unit ? unit->factor : 1));
    if (row->enabled_ns)
        add(self, RUNNING, labels, (value_t)row->running_ns / row->enabled_ns);
    labels = exposition_label(arena, labels, "domain", domain_text(row->domain));
    add(self, STATUS, exposition_label(arena, labels, "status", status_name(row->status.code)), 1);
    self->prefix = prefix;
}

static void add_ratios(struct scrape *self, const row_list *rows)
{
    EACH (row, *rows) {
        const struct row ratio = row_of_shadow(row);
        if (row->shadow.name)
            add_row(self, &ratio, true);
    }
}

static void add_rows(struct scrape *self, const row_list *rows)
{
    EACH (row, *rows)
        add_row(self, row, status_has_value(row->status.code));
    add_ratios(self, rows);
}

static void begin(struct scrape *self, struct arena *arena, const struct report *report)
{
    static const char own[][16] = {"event", "stands_in_for", "unit", "domain", "status"};
    string_list reserved = {0};
    *self = (struct scrape){.arena = arena, .prefix = "ctrstat_"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        self->families[i] = (struct series_family){texts[i].name, texts[i].help};
    for (size_t i = 0; i < LENGTH(own); i++)
        APPEND(arena, reserved, own[i]);
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        APPEND(arena, reserved, scope_columns[key].name);
    self->labels = exposition_user_labels(arena, &report->labels, reserved);
    /* The collector joins the files of a host's ranks, and refuses a series that two have. */
    if (rank_is_parallel(&report->rank_info) && !report_is_merged(report))
        self->labels = exposition_label(arena, self->labels, "rank",
                                        number_exact(arena, report->rank_info.rank));
    add(self, STARTED, self->labels, report->started);
}

static void take_interval(struct running_total *total, const struct row *row)
{
    total->enabled_ns += row->enabled_ns;
    total->running_ns += row->running_ns;
    if (!status_has_value(row->status.code)) {
        /* It waited for a counter all that time, so the sum lacks those events. */
        total->status = row->enabled_ns ? STATUS_PARTIAL : total->status;
        return;
    }
    total->has_value = true;
    total->status = MAX(total->status, row->status.code);
    total->sum += row->value;
    total->most = MAX(total->most, total->sum);
}

/* Through an interval without a value, a counter stands still and the status says why. */
static void add_so_far(struct scrape *self, struct row row, const struct running_total *total)
{
    const bool is_measured = status_has_value(row.status.code);
    if (accumulates(&row)) {
        row.value = total->sum; /* whose sign decides the kind */
        row.value = kind_of(&row) == GAUGE ? total->sum : total->most;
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
    struct scrape scrape;
    begin(&scrape, writer->arena, report);
    add(&scrape, ELAPSED, scrape.labels, (value_t)stream->elapsed_ns / NS_PER_SECOND);
    for (size_t i = 0; i < stream->count; i++)
        add_so_far(&scrape, rows->items[i], &stream->totals[i]);
    add_ratios(&scrape, rows);
    exposition_write(writer, &scrape.samples);
}

/* The whole run's estimate may be a little below the intervals', and a fall reads as a restart. */
static void add_totals(struct scrape *self, const row_list *rows,
                       const struct prometheus_stream *stream)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct row row = rows->items[i];
        if (stream && stream->count == rows->count && kind_of(&row) != GAUGE)
            row.value = MAX(row.value, stream->totals[i].most);
        add_row(self, &row, status_has_value(row.status.code));
    }
}

/* Ranks, tasks and regions have families of their own, so that no sum() adds them to totals. */
static void write_prometheus(const struct writer *writer, const struct report *report)
{
    const struct prometheus_stream *stream = writer->stream->state;
    const bool is_by_task = report->totals.count > 0;
    const bool is_timed = report_is_timed(report);
    const uint64_t elapsed_ns = run_stats_mean(report).elapsed_ns;
    struct scrape scrape;
    size_t failed = 0;
    begin(&scrape, writer->arena, report);
    EACH (run, report->runs)
        failed += exit_status_is_failure(run->exit_status);
    add(&scrape, FAILED, scrape.labels, failed);
    if (is_timed)
        add(&scrape, ELAPSED, scrape.labels,
            (value_t)MAX(elapsed_ns, stream ? stream->elapsed_ns : 0) / NS_PER_SECOND);
    add_totals(&scrape, report_whole_counts(report), stream);
    add_ratios(&scrape, report_whole_counts(report));
    scrape.prefix = "ctrstat_task_";
    if (is_by_task)
        add_rows(&scrape, &report->counts);
    scrape.prefix = "ctrstat_rank_";
    for (size_t i = 0; report_is_merged(report) && i < report->runs.count; i++) {
        const struct run *run = &report->runs.items[i];
        if (is_timed)
            add(&scrape, ELAPSED, scope_labels(&scrape, &run->scope),
                (value_t)run->elapsed_ns / NS_PER_SECOND);
        add_rows(&scrape, &run->counts);
    }
    exposition_write(writer, &scrape.samples);
}

const struct format prometheus_format = {.name = "prometheus",
                                         .is_snapshot = true,
                                         .write = write_prometheus,
                                         .write_interval = write_interval};
