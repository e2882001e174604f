/* The report as one JSON document; docs/schema/report.schema.json describes it. */
#include "format/json.h"
#include "format/format.h"
#include "format/trend.h"
#include "print/escape.h"
#include "print/json_util.h"
#include "print/number.h"
#include "result/ranks.h"
#include "result/statistics.h"
#include "result/threshold.h"

json_t *scope_json(struct arena *arena, const struct scope *scope)
{
    json_t *object = json_object();
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(scope, key))
            json_put(&object, scope_columns[key].name,
                     scope_columns[key].is_text ? json_text(arena, scope->values[key].text)
                                                : json_integer(scope->values[key].number));
    return object;
}

json_t *labels_json(struct arena *arena, const label_list *labels)
{
    json_t *object = json_object();
    EACH (label, *labels)
        json_put_text(arena, &object, escape(arena, label->key, ESCAPE_INVALID), label->value);
    return object;
}

static json_t *value_or_null(struct count_status status, value_t value)
{
    return status_has_value(status.code) ? json_from_value(value) : json_null();
}

static void put_unless_zero(json_t **object, const char *key, uint64_t number)
{
    if (number)
        json_put(object, key, json_from_value(number));
}

static void put_if_true(json_t **object, const char *key, bool flag)
{
    if (flag)
        json_put(object, key, json_true());
}

json_t *range_json(bool is_known, value_t low, value_t high)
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

static json_t *over_ranks_json(struct arena *arena, const struct over_ranks *over)
{
    return json_pack("{sosososososo}", "n", json_from_value(over->n), "min",
                     json_from_value(over->min), "mean", json_from_value(over->mean), "max",
                     json_from_value(over->max), "min_at", scope_json(arena, &over->min_at),
                     "max_at", scope_json(arena, &over->max_at));
}

static void put_elapsed(struct arena *arena, json_t **object, value_t elapsed_ns,
                        const struct over_ranks *over)
{
    json_put(object, "elapsed_ns", json_from_value(elapsed_ns));
    if (over)
        json_put(object, "elapsed_over_ranks", over_ranks_json(arena, over));
}

static void put_optional(json_t **object, const char *key, const struct row *row,
                         struct optional_value optional)
{
    if (optional.is_known && status_has_value(row->status.code))
        json_put(object, key, json_from_value(optional.value));
}

static json_t *path_json(struct arena *arena, const struct row *row, const struct call_path *path)
{
    json_t *object = json_object();
    json_put(&object, "inside", json_texts(arena, &path->inside));
    json_put(&object, "order", json_integer(path->order));
    json_put(&object, "calls", json_from_value(path->calls));
    put_elapsed(arena, &object, path->elapsed_ns, path->elapsed_over_ranks);
    put_optional(&object, "total", row, path->total);
    put_optional(&object, "self", row, path->self);
    return object;
}

static void put_calls(struct arena *arena, json_t **object, const struct row *row)
{
    const struct calls *calls = row->calls;
    const struct running_stats each = row_per_call(row);
    json_put(object, "calls", json_from_value(calls->finished));
    if (calls->open > 0)
        json_put(object, "open_calls", json_from_value(calls->open));
    if (each.count > 0)
        json_put(
            object, "per_call",
            json_pack("{sososososo}", "n", json_from_value(each.count), "min",
                      json_from_value(each.min), "mean", json_from_value(each.mean), "max",
                      json_from_value(each.max), "stddev",
                      each.count > 1 ? json_from_value(running_stats_stddev(each)) : json_null()));
    if (calls->threads > 0) {
        json_put(object, calls->is_of_process ? "processes" : "threads",
                 json_from_value(calls->threads));
        put_elapsed(arena, object, calls->elapsed_ns, calls->elapsed_over_ranks);
    }
    if (calls->others.cpu_share > 0)
        json_put(object, "other_threads",
                 json_pack("{sososo}", "cpu_ns", json_from_value(calls->others.cpu_ns), "cpu_share",
                           json_from_value(calls->others.cpu_share), "process_threads",
                           json_from_value(calls->others.process_threads)));
    put_optional(object, "all_threads", row, calls->together);
    if (!calls->paths.count)
        return;
    json_t *paths = json_array();
    EACH (path, calls->paths)
        json_push(&paths, path_json(arena, row, path));
    json_put(object, "paths", paths);
}

static void put_tree_place(struct arena *arena, json_t **object, const struct tree_place *place)
{
    json_put_text(arena, object, "parent", place->parent);
    json_put(object, "level", json_integer(place->level));
    put_if_true(object, "topdown", place->is_drawn);
    put_if_true(object, "has_children", place->has_children);
    put_if_true(object, "has_importable_children", place->has_importable_children);
}

static json_t *row_json(struct arena *arena, const struct row *row)
{
    json_t *object = json_object();
    json_put_text(arena, &object, row->is_metric ? "name" : "event", row->event);
    json_put(&object, "scope", scope_json(arena, &row->scope));
    put_unless_zero(&object, "serial", row->ancestry.serial);
    put_unless_zero(&object, row->tree.level ? "parent_serial" : "parent", row->ancestry.parent);
    put_unless_zero(&object, "ppid", row->ancestry.ppid);
    put_unless_zero(&object, "processes", row->ancestry.processes);
    json_put(&object, "domain", json_domain(row->domain));
    json_put_text(arena, &object, "status", status_name(row->status.code));
    json_put_text(arena, &object, "reason", row->status.reason);
    json_put(&object, "value", value_or_null(row->status, row->value));
    json_put_text(arena, &object, "unit", row->unit);
    json_put(&object, "raw", value_or_null(row->status, row->raw));
    json_put(&object, "enabled_ns", json_from_value(row->enabled_ns));
    json_put(&object, "running_ns", json_from_value(row->running_ns));
    if (row->sampled && status_has_value(row->status.code))
        json_put(&object, "ci95", range_json(true, row->sampled->low, row->sampled->high));
    if (row->calls)
        put_calls(arena, &object, row);
    if (row->stats)
        json_put(&object, "stats", stats_json(row->stats));
    if (row->over_ranks)
        json_put(&object, "over_ranks", over_ranks_json(arena, row->over_ranks));
    json_put_text(arena, &object, "stands_in_for", row->stands_in_for);
    json_put_text(arena, &object, "spec", row->spec);
    json_put_text(arena, &object, "filter", row->filter);
    json_put_text(arena, &object, "operands", row->operands);
    json_put_text(arena, &object, "formula", row->formula);
    json_put_text(arena, &object, "note", row->note);
    put_if_true(&object, "subtracts", row->subtracts);
    put_if_true(&object, "ratio", row->is_ratio);
    put_if_true(&object, "averaged", row->is_averaged);
    put_if_true(&object, "peak", row->is_peak);
    put_if_true(&object, "cpu_time", row->is_cpu_time);
    put_if_true(&object, "socket_wide", row->is_socket_wide);
    put_if_true(&object, "part_of_socket", row->is_part_of_socket);
    put_if_true(&object, "narrowed", row->is_narrowed);
    put_unless_zero(&object, "cpus", row->cpus);
    put_if_true(&object, "operand", row->is_operand);
    if (row->tree.level)
        put_tree_place(arena, &object, &row->tree);
    else
        put_if_true(&object, "level", row->is_level);
    if (row->standard_error > 0)
        json_put(&object, "standard_error_percent", json_from_value(row->standard_error));
    if (row->threshold_limit > 0)
        json_put(&object, "threshold", json_from_value(row->threshold_limit));
    if (row_has_verdict(row))
        json_put(&object, "exceeds_threshold", json_boolean(row->threshold == THRESHOLD_EXCEEDED));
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
    json_put(&object, "value", value_or_null(metric->status, metric->value));
    json_put_text(arena, &object, "unit", metric->unit);
    json_put(&object, "row", json_from_value(index));
    return object;
}

static void write_counts(struct json_stream *out, const row_list *rows)
{
    json_stream_open(out, "counts", '[');
    EACH (row, *rows)
        if (!row->is_metric)
            json_stream_add(out, NULL, row_json(out->writer->arena, row));
    json_stream_close(out, ']');
}

/* The metrics that the user asked for come first, and then the shadow metrics. */
static void write_counts_and_metrics(struct json_stream *out, const row_list *rows)
{
    struct arena *arena = out->writer->arena;
    write_counts(out, rows);
    json_stream_open(out, "metrics", '[');
    EACH (row, *rows)
        if (row->is_metric)
            json_stream_add(out, NULL, row_json(arena, row));
    EACH (row, *rows)
        if (row->shadow.name)
            json_stream_add(out, NULL, shadow_json(arena, row, (size_t)(row - rows->items)));
    json_stream_close(out, ']');
}

static void write_run(struct json_stream *out, const struct report *report, const struct run *run)
{
    const struct exit_status exit_status = run->exit_status;
    json_stream_open(out, NULL, '{');
    /* A merged report may have thousands of ranks, so each gets a single line. */
    out->is_compact = report_is_merged(report);
    if (run->scope.keys)
        json_stream_add(out, "scope", scope_json(out->writer->arena, &run->scope));
    json_stream_add(out, "elapsed_ns", json_from_value(run->elapsed_ns));
    if (run->paused_ns)
        json_stream_add(out, "paused_ns", json_from_value(run->paused_ns));
    if (report_has_cpu_times(report)) {
        json_stream_add(out, "user_ns", json_from_value(run->user_ns));
        json_stream_add(out, "system_ns", json_from_value(run->system_ns));
    }
    if (report_has_exit_status(report))
        json_stream_add(out, "exit",
                        exit_status.signal ? json_pack("{si}", "signal", exit_status.signal)
                                           : json_pack("{si}", "code", exit_status.code));
    if (exit_status.timed_out)
        json_stream_add(out, "timed_out", json_true());
    if (run->is_outlived)
        json_stream_add(out, "outlived", json_true());
    if (run->is_mistimed)
        json_stream_add(out, "mistimed", json_true());
    if (run->interruption)
        json_stream_add(out, "interrupted", json_integer(run->interruption));
    if (report->passes > 1)
        json_stream_add(out, "pass", json_integer(run->pass));
    if (report->repeats)
        json_stream_add(out, "repeat", json_from_value(run->repeat));
    if (run->is_left_out)
        json_stream_add(out, "left_out", json_true());
    if (run->has_reference)
        json_stream_add(out, "reference", json_from_value(run->reference));
    if (run->scope.keys)
        write_counts_and_metrics(out, &run->counts);
    else
        write_counts(out, &run->counts);
    json_stream_close(out, '}');
    out->is_compact = false;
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
    json_put_text(arena, &object, "launcher", rank_info->launcher);
    put_unless_zero(&object, "start_fraction_ns", rank_info->start_fraction_ns);
    put_unless_zero(&object, "replaced_age_ms", rank_info->replaced_age_ms);
    put_unless_zero(&object, "parent_start_ticks", rank_info->parent_start_ticks);
    put_unless_zero(&object, "parent_pid", rank_info->parent_pid);
    put_unless_zero(&object, "pid", rank_info->pid);
    return object;
}

static json_t *constants_json(const constant_list *constants)
{
    json_t *object = json_object();
    EACH (constant, *constants)
        json_put(&object, constant->name, json_from_value(constant->value));
    return object;
}

void json_write_format(struct json_stream *out, const char *format, int version)
{
    json_stream_text(out, "format", format);
    json_stream_add(out, "version", json_integer(version));
}

/* Writes the members that are known before anything is counted. */
static void write_heading(struct json_stream *out, const struct report *report)
{
    struct arena *arena = out->writer->arena;

    json_t *machine = json_object();
    json_put_text(arena, &machine, "host", report->machine.host);
    json_put_text(arena, &machine, "kernel", report->machine.kernel);
    json_put_text(arena, &machine, "cpu", report->machine.cpu);
    json_put_text(arena, &machine, "cpu_id", report->machine.cpu_id);
    if (report->machine.constants.count)
        json_put(&machine, "constants", constants_json(&report->machine.constants));

    json_write_format(out, "ctrstat", REPORT_VERSION);
    json_stream_text(out, "source", report->source);
    json_stream_add(out, "command", json_texts(arena, &report->command));
    if (report->environment.count)
        json_stream_add(out, "environment", json_texts(arena, &report->environment));
    if (report->topdown_options.count)
        json_stream_add(out, "topdown_options", json_texts(arena, &report->topdown_options));
    json_stream_text(out, "cpus", report->cpus);
    if (report->attached.count) {
        json_t *attached = json_array();
        EACH (scope, report->attached)
            json_push(&attached, scope_json(arena, scope));
        json_stream_add(out, "attached", attached);
    }
    if (report->has_descendants)
        json_stream_add(out, "children", json_true());
    if (report->has_all_cpus)
        json_stream_add(out, "all_cpus", json_true());
    if (report->counts_regions)
        json_stream_add(out, "counts_regions", json_true());
    if (report->lacks_children)
        json_stream_add(out, "no_inherit", json_true());
    if (report->delay_ns)
        json_stream_add(out, "delay_ns", json_from_value(report->delay_ns));
    if (report->time_limit_ns)
        json_stream_add(out, "time_limit_ns", json_from_value(report->time_limit_ns));
    if (report->is_controlled)
        json_stream_add(out, "controlled", json_true());
    if (report->hidden)
        json_stream_add(out, "hidden", json_from_value(report->hidden));
    if (report->cgroups.count)
        json_stream_add(out, "cgroups", json_texts(arena, &report->cgroups));
    json_stream_text(out, "sweep", report->sweep);
    json_stream_text(out, "started", number_date(arena, report->started));
    if (report->parameters.count)
        json_stream_add(out, "parameters", json_texts(arena, &report->parameters));
    json_stream_add(out, "labels", labels_json(arena, &report->labels));
    if (report->repeats)
        json_stream_add(out, "repeats", json_from_value(report->repeats));
    json_stream_add(out, "machine", machine);
    if (report->rank_info.has_rank || report->rank_info.size || report->rank_info.job)
        json_stream_add(out, "launch", launch_json(arena, &report->rank_info));
    if (report->simulator.name)
        json_stream_add(out, "simulator",
                        json_pack("{sososo}", "name", json_text(arena, report->simulator.name),
                                  "version", json_text(arena, report->simulator.version), "caches",
                                  json_text(arena, report->simulator.caches)));
    if (report->interval_ns)
        json_stream_add(out, "interval_ns", json_from_value(report->interval_ns));
}

/* Writes the members that follow the heading and the intervals, and closes the report. */
static void write_results(struct json_stream *out, const struct report *report)
{
    struct arena *arena = out->writer->arena;
    if (report->interval_ns)
        json_stream_add(out, "missed_ticks", json_from_value(report->missed_ticks));
    if (report->lacks_elapsed)
        json_stream_add(out, "untimed", json_true());
    if (report->is_incomplete)
        json_stream_add(out, "incomplete", json_true());
    write_counts_and_metrics(out, &report->counts);
    if (report->totals.count) {
        json_stream_open(out, "total", '{');
        write_counts_and_metrics(out, &report->totals);
        json_stream_close(out, '}');
    }
    if (report->passes > 1)
        json_stream_add(out, "passes", passes_json(arena, report));
    if (report_is_merged(report) && report_is_timed(report)) {
        const struct scope slowest = ranks_elapsed(report).max_at;
        json_stream_add(out, "slowest", scope_json(arena, &slowest));
    }
    json_stream_open(out, "runs", '[');
    EACH (run, report->runs)
        write_run(out, report, run);
    json_stream_close(out, ']');
    json_stream_add(out, "warnings", json_texts(arena, &report->warnings));
    json_stream_close(out, '}');
}

void json_write_report(struct json_stream *out, const struct report *report)
{
    json_stream_open(out, NULL, '{');
    write_heading(out, report);
    write_results(out, report);
}

static void write_report(const struct writer *writer, const struct report *report)
{
    struct json_stream out = {.writer = writer};
    if (writer->stream->intervals) {
        /* write_interval() has written the heading, and left the array of intervals open. */
        writer_printf(writer, "  ]");
        out = (struct json_stream){.writer = writer, .depth = 1, .has_items = true};
        /* A saved report that was edited may have more of its heading after the intervals. */
        out.keys = writer->stream->state;
    } else {
        json_stream_open(&out, NULL, '{');
    }
    write_heading(&out, report);
    out.keys = NULL;
    write_results(&out, report);
    writer_printf(writer, "\n");
}

/* An interval is one line, with its comma in front, so that a pipe's reader gets it at once. */
static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    if (!writer->stream->intervals) {
        struct json_stream out = {.writer = writer,
                                  .keys = writer_state(writer, sizeof(string_list))};
        json_stream_open(&out, NULL, '{');
        write_heading(&out, report);
        json_stream_open(&out, "intervals", '[');
        writer_printf(writer, "\n");
    }
    struct json_stream line = {.writer = writer, .is_compact = true};
    writer_printf(writer, "  %c ", writer->stream->intervals ? ',' : ' ');
    json_stream_open(&line, NULL, '{');
    json_stream_add(&line, "time_ns", json_from_value(interval->time_ns));
    json_stream_add(&line, "elapsed_ns", json_from_value(interval->elapsed_ns));
    write_counts_and_metrics(&line, &interval->counts);
    json_stream_close(&line, '}');
    writer_printf(writer, "\n");
}

const struct format json_format = {.name = "json",
                                   .write_trend = trend_write_json,
                                   .shows_machine = true,
                                   .write = write_report,
                                   .write_interval = write_interval,
                                   .write_comparison = comparison_write_json};
