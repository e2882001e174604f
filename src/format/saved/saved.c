#include "format/saved/saved.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "format/format.h"
#include "format/saved/rows.h"

enum { SIZE_LIMIT = 512 << 20 };

static struct run read_run(struct fields *fields, const json_t *object, bool is_rank)
{
    struct run run = {.elapsed_ns =
                          field_whole(fields, object, "elapsed_ns", REQUIRED, UINT64_MAX)};
    run.paused_ns = field_whole(fields, object, "paused_ns", OPTIONAL, UINT64_MAX);
    run.user_ns = field_whole(fields, object, "user_ns", OPTIONAL, UINT64_MAX);
    run.system_ns = field_whole(fields, object, "system_ns", OPTIONAL, UINT64_MAX);
    const json_t *exit = field_object(fields, object, "exit", REQUIRED);
    run.exit_status.signal = (int)field_whole(fields, exit, "signal", OPTIONAL, NSIG);
    if (!run.exit_status.signal)
        run.exit_status.code = (int)field_whole(fields, exit, "code", REQUIRED, UCHAR_MAX);
    run.exit_status.timed_out = field_flag(fields, object, "timed_out");
    run.interruption = (int)field_whole(fields, object, "interrupted", OPTIONAL, NSIG);
    run.pass = (int)field_whole(fields, object, "pass", OPTIONAL, INT_MAX - 1);
    run.repeat = field_whole(fields, object, "repeat", OPTIONAL, INT_MAX);
    run.is_left_out = field_flag(fields, object, "left_out");
    run.has_reference = json_object_get(object, "reference") != NULL;
    run.reference = field_value(fields, object, "reference", OPTIONAL);
    if (is_rank)
        run.scope = saved_rank(fields, object, "scope");
    saved_rows(fields, object, &run.counts, is_rank);
    return run;
}

static time_t read_start(struct fields *fields, const json_t *document)
{
    struct tm moment = {0};
    const char *end =
        strptime(field_text(fields, document, "started", REQUIRED), "%FT%T%z", &moment);
    if (!end || *end)
        fields_refuse(fields, "started", "is not a time such as 2026-01-31T12:00:00Z");
    const long offset = moment.tm_gmtoff; /* timegm() clears tm_gmtoff */
    return timegm(&moment) - offset;
}

static void read_heading(struct fields *fields, const json_t *document, struct report *report)
{
    report->command = field_texts(fields, document, "command", REQUIRED);
    report->cpus = field_text(fields, document, "cpus", OPTIONAL);
    report->has_all_cpus = field_flag(fields, document, "all_cpus");
    report->lacks_children = field_flag(fields, document, "no_inherit");
    report->delay_ns = field_whole(fields, document, "delay_ns", OPTIONAL, UINT64_MAX);
    report->time_limit_ns = field_whole(fields, document, "time_limit_ns", OPTIONAL, UINT64_MAX);
    report->is_controlled = field_flag(fields, document, "controlled");
    report->hidden = field_whole(fields, document, "hidden", OPTIONAL, INT_MAX);
    report->cgroups = field_texts(fields, document, "cgroups", OPTIONAL);
    report->sweep = field_text(fields, document, "sweep", OPTIONAL);
    report->started = read_start(fields, document);
    report->repeats = field_whole(fields, document, "repeats", OPTIONAL, INT_MAX);
    report->interval_ns = field_whole(fields, document, "interval_ns", OPTIONAL, UINT64_MAX);

    const json_t *machine = field_object(fields, document, "machine", REQUIRED);
    report->machine.host = field_text(fields, machine, "host", REQUIRED);
    report->machine.kernel = field_text(fields, machine, "kernel", REQUIRED);
    report->machine.cpu = field_text(fields, machine, "cpu", REQUIRED);

    const json_t *rank_info = field_object(fields, document, "launch", OPTIONAL);
    report->rank_info.has_rank = json_is_number(json_object_get(rank_info, "rank"));
    report->rank_info.rank = (uint32_t)field_whole(fields, rank_info, "rank", OPTIONAL, INT32_MAX);
    report->rank_info.size = (uint32_t)field_whole(fields, rank_info, "size", OPTIONAL, INT32_MAX);
    report->rank_info.job = field_text(fields, rank_info, "job", OPTIONAL);
    report->rank_info.step = field_text(fields, rank_info, "step", OPTIONAL);
    const json_t *simulator = field_object(fields, document, "simulator", OPTIONAL);
    if (simulator) {
        report->simulator.name = field_text(fields, simulator, "name", REQUIRED);
        report->simulator.version = field_text(fields, simulator, "version", REQUIRED);
        report->simulator.caches = field_text(fields, simulator, "caches", REQUIRED);
    }

    json_t *labels = field_object(fields, document, "labels", OPTIONAL);
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        const char *key = arena_copy(fields->arena, json_object_iter_key(at));
        APPEND(fields->arena, report->labels,
               (struct label){key, field_text(fields, labels, key, REQUIRED)});
    }
    labels_sort(&report->labels);
    const json_t *attached = field_array(fields, document, "attached", OPTIONAL);
    for (size_t i = 0; i < json_array_size(attached); i++) {
        const struct scope scope = saved_scope(fields, field_item(fields, attached, "attached", i));
        if (!scope_has(&scope, SCOPE_COMM) || !scope_has(&scope, SCOPE_PID))
            fields_refuse(fields, "", "does not name a task");
        APPEND(fields->arena, report->attached, scope);
    }
    fields->list = NULL;
}

/* If the document has this format, this also checks its version. */
static bool has_format(struct fields *fields, const json_t *document, const char *format,
                       int latest)
{
    const char *name = json_string_value(json_object_get(document, "format"));
    if (!name || strcmp(name, format) != 0)
        return false;
    const uint64_t version = field_whole(fields, document, "version", REQUIRED, INT_MAX);
    if (version > (uint64_t)latest)
        fields_refuse_newer(fields, "format version",
                            arena_printf(fields->arena, "%d", (int)version));
    else if (!version)
        fields_refuse(fields, "version", "is 0");
    return true;
}

static struct report read_report(struct fields *fields, const json_t *document)
{
    struct report report = {0};
    read_heading(fields, document, &report);
    saved_rows(fields, document, &report.counts, true);
    const json_t *total = field_object(fields, document, "total", OPTIONAL);
    if (total)
        saved_rows(fields, total, &report.totals, true);
    const json_t *passes = field_object(fields, document, "passes", OPTIONAL);
    report.passes = passes ? (int)field_whole(fields, passes, "count", REQUIRED, INT_MAX) : 1;
    report.reference = field_text(fields, passes, "reference", OPTIONAL);
    report.reference = report.reference ? report.reference : "the reference";
    report.missed_ticks = field_whole(fields, document, "missed_ticks", OPTIONAL, UINT64_MAX);
    report.warnings = field_texts(fields, document, "warnings", OPTIONAL);

    const json_t *runs = field_array(fields, document, "runs", REQUIRED);
    const bool is_merged = json_object_get(json_array_get(runs, 0), "scope") != NULL;
    if (!json_array_size(runs))
        fields_refuse(fields, "runs", "is empty");
    for (size_t i = 0; !fields->has_failed && i < json_array_size(runs); i++)
        APPEND(fields->arena, report.runs,
               read_run(fields, field_item(fields, runs, "runs", i), is_merged));
    return report;
}

static struct limit_result read_limit_result(struct fields *fields, const json_t *object)
{
    const char *name = field_text(fields, object, "outcome", REQUIRED);
    struct limit_result limit_result = {field_text(fields, object, "limit", OPTIONAL),
                                        OUTCOME_WITHIN,
                                        field_text(fields, object, "reason", REQUIRED)};
    while (limit_result.outcome < OUTCOME_UNJUDGED &&
           strcmp(outcome_name(limit_result.outcome), name) != 0)
        limit_result.outcome++;
    if (strcmp(outcome_name(limit_result.outcome), name) != 0)
        fields_refuse_newer(fields, "outcome", name);
    return limit_result;
}

static void read_comparison(struct fields *fields, const json_t *document, struct saved *saved)
{
    const json_t *limits = field_array(fields, document, "limits", OPTIONAL);
    for (size_t i = 0; !fields->has_failed && i < json_array_size(limits); i++)
        APPEND(fields->arena, saved->limit_results,
               read_limit_result(fields, field_item(fields, limits, "limits", i)));
    fields->list = NULL;
    const json_t *array = field_array(fields, document, "reports", REQUIRED);
    if (json_array_size(array) < 2)
        fields_refuse(fields, "reports", "has fewer than two elements");
    for (size_t i = 0; !fields->has_failed && i < json_array_size(array); i++) {
        const json_t *item = field_item(fields, array, "reports", i);
        if (!has_format(fields, item, "ctrstat", REPORT_VERSION))
            fields_refuse(fields, "", "is not a report");
        fields->list = NULL;
        APPEND(fields->arena, saved->reports, read_report(fields, item));
    }
}

static bool refuse_foreign(const char *path, const json_t *document, struct error *error)
{
    const char *name = json_string_value(json_object_get(document, "format"));
    if (name)
        (void)fail(error, ERROR_INVALID, "%s is not a ctrstat report: its format is '%s'", path,
                   name);
    else
        (void)fail(error, ERROR_INVALID, "%s is not a ctrstat report, but some other JSON", path);
    return with_hint(error, "ctrstat --save FILE writes one");
}

static bool read_interval(struct saved *saved, const json_t *object, size_t index,
                          struct arena *arena, struct interval *interval, struct error *error)
{
    struct fields fields = fields_new(arena, "report", saved->walker.path, error);
    fields_enter(&fields, object, "intervals", index);
    *interval = (struct interval){
        .time_ns = field_whole(&fields, object, "time_ns", REQUIRED, UINT64_MAX),
        .elapsed_ns = field_whole(&fields, object, "elapsed_ns", REQUIRED, UINT64_MAX)};
    saved_rows(&fields, object, &interval->counts, true);
    fields_enter(&fields, object, "intervals", index);
    if (index == 0)
        saved->rows_per_interval = interval->counts.count;
    if (interval->counts.count != saved->rows_per_interval)
        fields_refuse(&fields, "counts", "has other rows than the first interval");
    return fields_ok(&fields);
}

/* Checks and counts the intervals, and keeps none. The first that is invalid sets *fault. */
static bool check_intervals(struct saved *saved, struct error *fault, struct error *error)
{
    struct json_walker *walker = &saved->walker;
    saved->intervals_offset = ftello(walker->stream);
    const bool is_pipe = saved->intervals_offset < 0;
    if (is_pipe) {
        saved->intervals_offset = 0;
        saved->spool = walker->copy = tmpfile();
    }
    for (; (!is_pipe || saved->spool) && json_walk_next(walker, ']', saved->interval_count);
         saved->interval_count++) {
        SCOPED_ARENA scratch = {0};
        struct interval interval;
        json_auto_t *object = json_walk_value(walker);
        if (fault->code == ERROR_NONE)
            read_interval(saved, object, saved->interval_count, &scratch, &interval, fault);
    }
    walker->copy = NULL;
    if (is_pipe && (!saved->spool || fflush(saved->spool) != 0 || ferror(saved->spool)))
        return fail(error, ERROR_SYSTEM,
                    "cannot copy the intervals of report %s to a temporary file: %s", walker->path,
                    strerror(errno));
    return true;
}

/* Loads every member of the top object into document, with null in place of the intervals. */
static bool load(struct saved *saved, json_t *document, struct error *interval_fault,
                 struct error *error)
{
    struct json_walker *walker = &saved->walker;
    const bool is_object = json_walk_accept(walker, '{');
    if (!is_object)
        json_decref(json_walk_value(walker));
    for (size_t i = 0; is_object && json_walk_next(walker, '}', i); i++) {
        json_auto_t *name = json_walk_key(walker, document);
        const char *key = json_string_value(name);
        if (!key)
            break;
        const bool is_intervals = strcmp(key, "intervals") == 0 && json_walk_accept(walker, '[');
        if (is_intervals && !check_intervals(saved, interval_fault, error))
            return false;
        json_t *value = is_intervals ? json_null() : json_walk_value(walker);
        if (value && json_object_set_new(document, key, value) != 0)
            return fail_memory(error);
    }
    json_walk_finish(walker);
    return json_walk_ok(walker, error) ||
           with_hint(error, "ctrstat writes a report with --save FILE, or --json -o FILE");
}

bool saved_read(struct saved *saved, struct arena *arena, const char *path, struct error *error)
{
    struct fields fields = fields_new(arena, "report", path, error);
    struct error interval_fault = {.code = ERROR_NONE};
    *saved = (struct saved){0};
    json_walk_open(&saved->walker, "report", path, SIZE_LIMIT);
    json_auto_t *document = json_object();
    if (!document)
        return fail_memory(error);
    if (!load(saved, document, &interval_fault, error))
        return false;
    if (has_format(&fields, document, "ctrstat-comparison", COMPARISON_VERSION))
        read_comparison(&fields, document, saved);
    else if (has_format(&fields, document, "ctrstat", REPORT_VERSION))
        APPEND(arena, saved->reports, read_report(&fields, document));
    else
        return refuse_foreign(path, document, error);
    (void)field_array(&fields, document, "intervals", OPTIONAL);
    if (!fields_ok(&fields))
        return false;
    /* A bad interval is reported last, because a foreign or newer format would explain it. */
    if (interval_fault.code != ERROR_NONE)
        *error = interval_fault;
    return interval_fault.code == ERROR_NONE;
}

bool saved_interval(struct saved *saved, size_t index, struct arena *arena,
                    struct interval *interval, struct error *error)
{
    struct json_walker *walker = &saved->walker;
    if (saved->spool) {
        json_walk_close(walker);
        walker->stream = saved->spool;
        saved->spool = NULL;
    }
    if (index == 0)
        json_walk_seek(walker, saved->intervals_offset);
    json_auto_t *object = json_walk_next(walker, ']', index) ? json_walk_value(walker) : NULL;
    return json_walk_ok(walker, error) &&
           read_interval(saved, object, index, arena, interval, error);
}

void saved_close(struct saved *saved)
{
    json_walk_close(&saved->walker);
    if (saved->spool)
        (void)fclose(saved->spool);
    saved->spool = NULL;
}
