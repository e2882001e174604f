/* The report as one JSON document; docs/schema/report.schema.json describes it. */
#include "format/format.h"
#include "print/escape.h"
#include "print/json_util.h"
#include "result/ranks.h"
#include "result/run_stats.h"

static json_t *scope_json(struct arena *arena, const struct scope *scope)
{
    json_t *object = json_object();
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(scope, key))
            json_put(&object, scope_columns[key].name,
                     scope_columns[key].is_text ? json_text(arena, scope->values[key].text)
                                                : json_integer(scope->values[key].number));
    return object;
}

static json_t *measured(struct count_status status, value_t value)
{
    return status_has_value(status.code) ? json_from_value(value) : json_null();
}

static void put_unless_zero(json_t **object, const char *key, uint32_t number)
{
    if (number)
        json_put(object, key, json_integer(number));
}

static json_t *range_json(bool is_known, value_t low, value_t high)
{
    return is_known ? json_pack("[oo]", json_from_value(low), json_from_value(high)) : json_null();
}

static json_t *stats_json(const struct stats *stats)
{
    return json_pack("{sosososososo}", "n", json_from_value(stats->n), "min",
                     json_from_value(stats->min), "max", json_from_value(stats->max), "median",
                     json_from_value(stats->median), "stddev",
                     stats->n > 1 ? json_from_value(stats->stddev) : json_null(), "ci95",
                     range_json(stats->n > 1, stats->low, stats->high));
}

static void put_calls(json_t **object, const struct row *row)
{
    const struct running_stats each = row_per_call(row);
    json_put(object, "calls", json_from_value(row->calls->finished));
    if (row->calls->open > 0)
        json_put(object, "open_calls", json_from_value(row->calls->open));
    if (each.count > 0)
        json_put(
            object, "per_call",
            json_pack("{sososososo}", "n", json_from_value(each.count), "min",
                      json_from_value(each.min), "mean", json_from_value(each.mean), "max",
                      json_from_value(each.max), "stddev",
                      each.count > 1 ? json_from_value(running_stats_stddev(each)) : json_null()));
}

static json_t *over_ranks_json(struct arena *arena, const struct over_ranks *over)
{
    return json_pack("{sosososososo}", "n", json_from_value(over->n), "min",
                     json_from_value(over->min), "mean", json_from_value(over->mean), "max",
                     json_from_value(over->max), "min_at", scope_json(arena, &over->min_at),
                     "max_at", scope_json(arena, &over->max_at));
}

static json_t *row_json(struct arena *arena, const struct row *row)
{
    json_t *object = json_object();
    json_put_text(arena, &object, row->is_metric ? "name" : "event", row->event);
    json_put(&object, "scope", scope_json(arena, &row->scope));
    put_unless_zero(&object, "serial", row->ancestry.serial);
    put_unless_zero(&object, "parent", row->ancestry.parent);
    put_unless_zero(&object, "ppid", row->ancestry.ppid);
    put_unless_zero(&object, "processes", row->ancestry.processes);
    json_put(&object, "domain", json_domain(row->domain));
    json_put_text(arena, &object, "status", status_name(row->status.code));
    json_put_text(arena, &object, "reason", row->status.reason);
    json_put(&object, "value", measured(row->status, row->value));
    json_put_text(arena, &object, "unit", row->unit);
    json_put(&object, "raw", measured(row->status, row->raw));
    json_put(&object, "enabled_ns", json_from_value(row->enabled_ns));
    json_put(&object, "running_ns", json_from_value(row->running_ns));
    if (row->calls)
        put_calls(&object, row);
    if (row->stats)
        json_put(&object, "stats", stats_json(row->stats));
    if (row->over_ranks)
        json_put(&object, "over_ranks", over_ranks_json(arena, row->over_ranks));
    json_put_text(arena, &object, "stands_in_for", row->stands_in_for);
    json_put_text(arena, &object, "formula", row->formula);
    json_put_text(arena, &object, "note", row->note);
    if (row->subtracts)
        json_put(&object, "subtracts", json_true());
    if (row->is_ratio)
        json_put(&object, "ratio", json_true());
    if (row->is_averaged)
        json_put(&object, "averaged", json_true());
    if (row->is_cpu_time)
        json_put(&object, "cpu_time", json_true());
    if (row->is_socket_wide)
        json_put(&object, "socket_wide", json_true());
    if (row->is_part_of_socket)
        json_put(&object, "part_of_socket", json_true());
    if (row->is_narrowed)
        json_put(&object, "narrowed", json_true());
    put_unless_zero(&object, "cpus", row->cpus);
    if (row->is_level)
        json_put(&object, "level", json_true());
    return object;
}

static json_t *shadow_json(struct arena *arena, const struct row *row, size_t index)
{
    const struct shadow_metric *metric = &row->shadow;
    json_t *object = json_object();
    json_put_text(arena, &object, "name", metric->name);
    json_put(&object, "scope", scope_json(arena, &row->scope));
    json_put_text(arena, &object, "status", status_name(metric->status.code));
    json_put_text(arena, &object, "reason", metric->status.reason);
    json_put(&object, "value", measured(metric->status, metric->value));
    json_put_text(arena, &object, "unit", metric->unit);
    json_put(&object, "row", json_from_value(index));
    return object;
}

/* Adds either the counts, or the metrics that were asked for and then the shadow metrics. */
static void add_rows(struct json_sink *sink, const row_list *rows, bool of_metrics)
{
    EACH (row, *rows)
        if (row->is_metric == of_metrics)
            json_sink_add(sink, row_json(sink->arena, row));
    EACH (row, *rows)
        if (of_metrics && row->shadow.name)
            json_sink_add(sink, shadow_json(sink->arena, row, (size_t)(row - rows->items)));
}

static json_t *rows_json(struct arena *arena, const row_list *rows, bool of_metrics)
{
    struct json_sink sink = {.arena = arena, .array = json_array()};
    add_rows(&sink, rows, of_metrics);
    return sink.array;
}

enum { GAP_FOR_COUNTS, GAP_FOR_METRICS, GAP_FOR_RANKS };

static json_t *run_json(struct arena *arena, const struct report *report, const struct run *run)
{
    const struct exit_status exit_status = run->exit_status;
    json_t *object = json_object();
    if (run->scope.keys)
        json_put(&object, "scope", scope_json(arena, &run->scope));
    json_put(&object, "elapsed_ns", json_from_value(run->elapsed_ns));
    if (run->paused_ns)
        json_put(&object, "paused_ns", json_from_value(run->paused_ns));
    if (report_has_cpu_times(report)) {
        json_put(&object, "user_ns", json_from_value(run->user_ns));
        json_put(&object, "system_ns", json_from_value(run->system_ns));
    }
    json_put(&object, "exit",
             exit_status.signal ? json_pack("{si}", "signal", exit_status.signal)
                                : json_pack("{si}", "code", exit_status.code));
    if (exit_status.timed_out)
        json_put(&object, "timed_out", json_true());
    if (report->passes > 1)
        json_put(&object, "pass", json_integer(run->pass));
    if (report->repeats)
        json_put(&object, "repeat", json_from_value(run->repeat));
    if (run->is_left_out)
        json_put(&object, "left_out", json_true());
    if (run->has_reference)
        json_put(&object, "reference", json_from_value(run->reference));
    const bool is_lone = !report_is_merged(report) && run->counts.items == report->counts.items;
    json_put(&object, "counts",
             is_lone ? json_gap(GAP_FOR_COUNTS) : rows_json(arena, &run->counts, false));
    if (run->scope.keys)
        json_put(&object, "metrics", rows_json(arena, &run->counts, true));
    return object;
}

static json_t *passes_json(struct arena *arena, const struct report *report)
{
    struct reference_spread spread;
    json_t *object = json_pack("{si}", "count", report->passes);
    if (run_stats_reference(report, &spread)) {
        json_put_text(arena, &object, "reference", report->reference);
        json_put(&object, "min", json_from_value(spread.least));
        json_put(&object, "max", json_from_value(spread.most));
        json_put(&object, "spread_percent", json_from_value(spread.percent));
    }
    return object;
}

static json_t *launch_json(struct arena *arena, const struct rank_info *rank_info)
{
    json_t *object = json_object();
    if (rank_info->has_rank)
        json_put(&object, "rank", json_integer(rank_info->rank));
    put_unless_zero(&object, "size", rank_info->size);
    json_put_text(arena, &object, "job", rank_info->job);
    json_put_text(arena, &object, "step", rank_info->step);
    return object;
}

static json_t *heading_json(struct arena *arena, const struct report *report)
{
    char started[32] = "";
    struct tm utc;
    if (gmtime_r(&report->started, &utc))
        (void)strftime(started, sizeof started, "%FT%TZ", &utc);

    json_t *machine = json_object();
    json_put_text(arena, &machine, "host", report->machine.host);
    json_put_text(arena, &machine, "kernel", report->machine.kernel);
    json_put_text(arena, &machine, "cpu", report->machine.cpu);

    json_t *document = json_pack("{sssi}", "format", "ctrstat", "version", REPORT_VERSION);
    json_put(&document, "command", json_texts(arena, &report->command));
    json_put_text(arena, &document, "cpus", report->cpus);
    if (report->attached.count) {
        json_t *attached = json_array();
        EACH (scope, report->attached)
            json_push(&attached, scope_json(arena, scope));
        json_put(&document, "attached", attached);
    }
    if (report->has_all_cpus)
        json_put(&document, "all_cpus", json_true());
    if (report->lacks_children)
        json_put(&document, "no_inherit", json_true());
    if (report->hidden)
        json_put(&document, "hidden", json_from_value(report->hidden));
    if (report->cgroups.count)
        json_put(&document, "cgroups", json_texts(arena, &report->cgroups));
    json_put_text(arena, &document, "sweep", report->sweep);
    json_put_text(arena, &document, "started", started);
    json_t *labels = json_object();
    EACH (label, report->labels)
        json_put_text(arena, &labels, escape(arena, label->key, ESCAPE_INVALID), label->value);
    json_put(&document, "labels", labels);
    if (report->repeats)
        json_put(&document, "repeats", json_from_value(report->repeats));
    json_put(&document, "machine", machine);
    if (report->rank_info.has_rank || report->rank_info.size || report->rank_info.job)
        json_put(&document, "launch", launch_json(arena, &report->rank_info));
    if (report->simulator.name)
        json_put(&document, "simulator",
                 json_pack("{sososo}", "name", json_text(arena, report->simulator.name), "version",
                           json_text(arena, report->simulator.version), "caches",
                           json_text(arena, report->simulator.caches)));
    if (report->interval_ns)
        json_put(&document, "interval_ns", json_from_value(report->interval_ns));
    return document;
}

/* Adds all that follows the heading, with gaps for the long arrays. */
static json_t *with_results(struct arena *arena, const struct report *report, json_t *document)
{
    const bool leaves_gap = report_is_merged(report);
    json_t *runs = leaves_gap ? json_gap(GAP_FOR_RANKS) : json_array();
    for (size_t i = 0; !leaves_gap && i < report->runs.count; i++)
        json_push(&runs, run_json(arena, report, &report->runs.items[i]));

    if (report->interval_ns)
        json_put(&document, "missed_ticks", json_from_value(report->missed_ticks));
    json_put(&document, "counts", json_gap(GAP_FOR_COUNTS));
    json_put(&document, "metrics", json_gap(GAP_FOR_METRICS));
    if (report->totals.count)
        json_put(&document, "total",
                 json_pack("{soso}", "counts", rows_json(arena, &report->totals, false), "metrics",
                           rows_json(arena, &report->totals, true)));
    if (report->passes > 1)
        json_put(&document, "passes", passes_json(arena, report));
    if (report_is_merged(report) && report_is_timed(report))
        json_put(&document, "slowest", scope_json(arena, &ranks_slowest(report)->scope));
    json_put(&document, "runs", runs);
    json_put(&document, "warnings", json_texts(arena, &report->warnings));
    return document;
}

static void fill_gap(struct json_sink *sink, int gap, const void *context)
{
    const struct report *report = context;
    if (gap == GAP_FOR_RANKS) {
        sink->is_compact = true;
        EACH (run, report->runs)
            json_sink_add(sink, run_json(sink->arena, report, run));
        return;
    }
    add_rows(sink, &report->counts, gap == GAP_FOR_METRICS);
}

static void write_json(const struct writer *writer, const struct report *report)
{
    const bool is_begun = writer->stream->intervals > 0;
    json_t *document = with_results(writer->arena, report,
                                    is_begun ? json_object() : heading_json(writer->arena, report));
    writer_printf(writer, "%s", is_begun ? "  ]," : "");
    json_write_gapped(writer, document, is_begun ? JSON_EMBED : 0, fill_gap, report);
    writer_printf(writer, "%s\n", is_begun ? "}" : "");
}

/* Each has a line of its own, ended at once, so that a reader of the stream need not wait. */
static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    struct arena *arena = writer->arena;
    if (!writer->stream->intervals) {
        writer_printf(writer, "{");
        json_write_part(writer, heading_json(arena, report), JSON_INDENT(2) | JSON_EMBED);
        writer_printf(writer, "  , \"intervals\": [\n");
    }
    json_t *object = json_object();
    json_put(&object, "time_ns", json_from_value(interval->time_ns));
    json_put(&object, "elapsed_ns", json_from_value(interval->elapsed_ns));
    json_put(&object, "counts", rows_json(arena, &interval->counts, false));
    json_put(&object, "metrics", rows_json(arena, &interval->counts, true));
    writer_printf(writer, "  %c ", writer->stream->intervals ? ',' : ' ');
    json_write_part(writer, object, JSON_COMPACT);
    writer_printf(writer, "\n");
}

static json_t *change_json(struct arena *arena, const struct change *change)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "event", change_subject(change)->event);
    json_put(&object, "scope", scope_json(arena, &change_subject(change)->scope));
    json_put(&object, "report", json_from_value(change->report));
    json_put(&object, "percent",
             change->has_percent ? json_from_value(change->percent) : json_null());
    json_put(&object, "ci95",
             range_json(change->has_interval, change->interval.low, change->interval.high));
    json_put_text(arena, &object, "verdict", direction_name(change->direction));
    json_put_text(arena, &object, "reason", change->obstacle);
    return object;
}

static json_t *ruling_json(struct arena *arena, const struct limit_result *limit_result)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "limit", limit_result->limit);
    json_put_text(arena, &object, "outcome", outcome_name(limit_result->outcome));
    json_put_text(arena, &object, "reason", limit_result->why);
    return object;
}

static void write_comparison(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    json_t *changes = json_array();
    EACH (change, comparison->changes)
        json_push(&changes, change_json(arena, change));
    json_t *rest =
        json_pack("{sssi}", "format", "ctrstat-comparison", "version", COMPARISON_VERSION);
    json_put(&rest, "changes", changes);
    if (comparison->limit_results.count) {
        json_t *limit_results = json_array();
        EACH (limit_result, comparison->limit_results)
            json_push(&limit_results, ruling_json(arena, limit_result));
        json_put(&rest, "limits", limit_results);
    }
    json_put(&rest, "warnings", json_texts(arena, &comparison->warnings));
    writer_printf(writer, "{");
    json_write_part(writer, rest, JSON_INDENT(2) | JSON_EMBED);
    writer_printf(writer, "  , \"reports\": [\n");
    EACH (report, comparison->reports) {
        writer_printf(writer, "%s", report == comparison->reports.items ? "" : ",\n");
        write_json(writer, report);
    }
    writer_printf(writer, "  ]\n}\n");
}

const struct format json_format = {.name = "json",
                                   .names_machine = true,
                                   .write = write_json,
                                   .write_interval = write_interval,
                                   .write_comparison = write_comparison};
