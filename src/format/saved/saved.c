#include "format/saved/saved.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

#include "format/format.h"
#include "format/saved/rows.h"

enum { SIZE_LIMIT = 512 << 20 };

static struct exit_status read_ending(struct fields *fields, const json_t *run)
{
    const json_t *exit = field_object(fields, run, "exit", REQUIRED);
    const int signal = (int)field_whole(fields, exit, "signal", OPTIONAL, NSIG);
    return (struct exit_status){
        signal ? 0 : (int)field_whole(fields, exit, "code", REQUIRED, UCHAR_MAX), signal,
        field_flag(fields, run, "timed_out")};
}

static struct run read_run(struct fields *fields, const json_t *object, bool is_rank)
{
    struct run run = {.elapsed_ns =
                          field_whole(fields, object, "elapsed_ns", REQUIRED, UINT64_MAX)};
    run.paused_ns = field_whole(fields, object, "paused_ns", OPTIONAL, UINT64_MAX);
    run.user_ns = field_whole(fields, object, "user_ns", OPTIONAL, UINT64_MAX);
    run.system_ns = field_whole(fields, object, "system_ns", OPTIONAL, UINT64_MAX);
    run.exit_status = read_ending(fields, object);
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
    const long offset = moment.tm_gmtoff; /* which timegm() clears */
    return timegm(&moment) - offset;
}

static void read_heading(struct fields *fields, const json_t *document, struct report *report)
{
    report->command = field_texts(fields, document, "command", REQUIRED);
    report->cpus = field_text(fields, document, "cpus", OPTIONAL);
    report->has_all_cpus = field_flag(fields, document, "all_cpus");
    report->lacks_children = field_flag(fields, document, "no_inherit");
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

/* False for a document of another kind. */
static bool is_ours(struct fields *fields, const json_t *document, const char *format, int latest)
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

static struct limit_result read_ruling(struct fields *fields, const json_t *object)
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
               read_ruling(fields, field_item(fields, limits, "limits", i)));
    fields->list = NULL;
    const json_t *array = field_array(fields, document, "reports", REQUIRED);
    if (json_array_size(array) < 2)
        fields_refuse(fields, "reports", "has fewer than two");
    for (size_t i = 0; !fields->has_failed && i < json_array_size(array); i++) {
        const json_t *item = field_item(fields, array, "reports", i);
        if (!is_ours(fields, item, "ctrstat", REPORT_VERSION))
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
    struct fields fields = {arena, saved->file.path, .error = error};
    fields_enter(&fields, object, "intervals", index);
    *interval = (struct interval){
        .time_ns = field_whole(&fields, object, "time_ns", REQUIRED, UINT64_MAX),
        .elapsed_ns = field_whole(&fields, object, "elapsed_ns", REQUIRED, UINT64_MAX)};
    saved_rows(&fields, object, &interval->counts, true);
    fields_enter(&fields, object, "intervals", index);
    if (index == 0)
        saved->interval_rows = interval->counts.count;
    if (interval->counts.count != saved->interval_rows)
        fields_refuse(&fields, "counts", "has other rows than the first interval");
    return fields_ok(&fields);
}

/* A fault in the intervals is told last: in a foreign or newer document it may be none. */
struct interval_check {
    struct saved *saved;
    bool has_failed;
    struct error error;
};

static void check_interval(const json_t *object, void *context)
{
    SCOPED_ARENA scratch = {0};
    struct interval_check *check = context;
    struct interval interval;
    if (!check->has_failed)
        check->has_failed = !read_interval(check->saved, object, check->saved->interval_count++,
                                           &scratch, &interval, &check->error);
}

bool saved_read(struct saved *saved, struct arena *arena, const char *path, struct error *error)
{
    struct fields fields = {arena, path, .error = error};
    struct interval_check check = {.saved = saved};
    *saved = (struct saved){
        .file = {"report", path, SIZE_LIMIT, "intervals", check_interval, .context = &check}};
    json_auto_t *document = json_file_open(&saved->file, error);
    saved->file.context = NULL;
    if (!document)
        return error->code == ERROR_INVALID &&
               with_hint(error, "ctrstat writes a report with --save FILE, or --json -o FILE");
    if (is_ours(&fields, document, "ctrstat-comparison", COMPARISON_VERSION))
        read_comparison(&fields, document, saved);
    else if (is_ours(&fields, document, "ctrstat", REPORT_VERSION))
        APPEND(arena, saved->reports, read_report(&fields, document));
    else
        return refuse_foreign(path, document, error);
    (void)field_array(&fields, document, "intervals", OPTIONAL);
    if (!fields_ok(&fields))
        return false;
    if (check.has_failed)
        *error = check.error;
    return !check.has_failed;
}

bool saved_interval(struct saved *saved, size_t index, struct arena *arena,
                    struct interval *interval, struct error *error)
{
    json_auto_t *object = json_file_element(&saved->file, index, error);
    return object && read_interval(saved, object, index, arena, interval, error);
}

void saved_close(struct saved *saved)
{
    json_file_close(&saved->file);
}
