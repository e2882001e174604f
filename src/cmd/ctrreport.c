/* ctrreport: shows, compares and merges saved reports, and follows them over time. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/ctrreport_options.h"
#include "format/parts/diff.h"
#include "format/saved/saved.h"
#include "print/message.h"
#include "replay/replay.h"
#include "result/comparison.h"
#include "result/merge.h"
#include "result/trend.h"
#include "sys/file.h"

enum { EXIT_ERROR = OUTCOME_UNJUDGED };

struct ctrreport {
    struct arena arena;
    struct report_request request;
    struct sink sink;
    struct error error;
};

static int failure(const struct ctrreport *self)
{
    message_error(program_invocation_short_name, &self->error);
    return EXIT_ERROR;
}

static bool check_output_is_no_input(struct ctrreport *self)
{
    const char *path = self->request.destination.path;
    struct stat output;
    struct stat input;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    EACH (other, self->request.paths)
        if (stat(*other, &input) == 0 && sys_is_same_file(&input, &output))
            return fail(&self->error, ERROR_INVALID, "-o would replace %s, which is being read",
                        *other);
    return true;
}

/* A table on standard output includes the warnings, so they are not repeated in that case. */
static void print_warnings(struct ctrreport *self, const string_list *warnings,
                           limit_result_list limit_results)
{
    if (!self->request.destination.path && self->request.format == &table_format)
        return;
    EACH (warning, *warnings)
        message_warning(program_invocation_short_name, *warning);
    EACH (limit_result, limit_results)
        if (limit_result->outcome != OUTCOME_WITHIN)
            message_warning(program_invocation_short_name,
                            limit_result_text(&self->arena, limit_result));
}

static bool can_compare(struct ctrreport *self)
{
    const struct format *format = self->request.format;
    return format->write_comparison ||
           fail(&self->error, ERROR_INVALID, "a comparison can't be written as %s", format->name) ||
           with_hint(&self->error, "use --format table or --json");
}

static bool can_show(struct ctrreport *self, const struct report *report)
{
    EACH (row, report->counts)
        if (self->request.format->is_perf_format &&
            (scope_has(&row->scope, SCOPE_REGION) || row_is_of_function(row)))
            return fail(&self->error, ERROR_INVALID, "perf's formats have no place for %s",
                        row_is_of_function(row) ? "functions" : "regions") ||
                   with_hint(&self->error, "use --csv or --json");
    return true;
}

static struct replay new_replay(const struct ctrreport *self, struct arena *arena,
                                const struct saved_file *file)
{
    return replay_new(arena, &self->request.metrics.request, file->walker.path);
}

/* What one document's intervals need. */
struct showing {
    struct ctrreport *program;
    struct replay replay;
    struct error error; /* of the replay, as the reader gives one of its own for any failure */
};

static bool show_interval(void *context, const struct report *heading,
                          const struct interval *interval)
{
    struct showing *showing = context;
    struct ctrreport *self = showing->program;
    SCOPED_ARENA scratch = {0};
    struct interval shown = *interval;
    if (!replay_interval(&showing->replay, &scratch, heading, &shown, &showing->error))
        return false;
    self->sink.output.writer.style.names_summary = true;
    return sink_write_interval(&self->sink, &self->arena, heading, &shown);
}

/* Reads the next document, shows its intervals, and adds the metrics to its reports. */
static bool read_to_show(struct ctrreport *self, struct saved_file *file, struct arena *arena,
                         struct saved *saved)
{
    struct showing showing = {.program = self, .replay = new_replay(self, arena, file)};
    const struct interval_listener listener = {show_interval, &showing};
    if (!saved_read(file, arena, &listener, saved, &self->error)) {
        self->error = showing.error.code ? showing.error : self->error;
        return false;
    }
    EACH (report, saved->reports) {
        if (!replay_report(&showing.replay, report, &self->error))
            return false;
        showing.replay = new_replay(self, arena, file);
    }
    return true;
}

static bool write_comparison(struct ctrreport *self, struct arena *arena, const struct saved *saved)
{
    struct comparison comparison;
    if (!can_compare(self))
        return false;
    comparison_make(arena, saved->reports, &comparison);
    comparison.limit_results = saved->limit_results;
    if (!arena_ok(arena, &self->error))
        return false;
    self->request.format->write_comparison(&self->sink.output.writer, &comparison);
    return true;
}

static bool write_report(struct ctrreport *self, const struct report *report)
{
    struct writer *writer = &self->sink.output.writer;
    if (!can_show(self, report))
        return false;
    /* These warnings are ctrreport's own, so no live run has printed them. */
    if (report->is_incomplete || report->source ||
        replay_is_asked_for(&self->request.metrics.request))
        print_warnings(self, &report->warnings, (limit_result_list){0});
    /* The per-task rows of a launched command are only in the summary, so always show that. */
    writer->style.summary |= report->totals.count && !report->attached.count;
    return format_report(self->request.format, &self->sink.output, report, &self->error);
}

/* Each document is shown as if its run had appended to the output. */
static bool show_next(struct ctrreport *self, struct saved_file *file)
{
    const struct format *format = self->request.format;
    struct writer *writer = &self->sink.output.writer;
    SCOPED_ARENA arena = {0};
    struct saved saved;
    arena_free(&writer->stream->arena);
    *writer->stream = (struct stream){0};
    writer->continues = file->documents > 0;
    writer->style = self->request.style;
    writer->style.names_summary = writer->style.summary;
    if (!read_to_show(self, file, &arena, &saved))
        return false;
    if ((format->is_whole_file || format->is_snapshot) && saved_has_more(file))
        return fail(&self->error, ERROR_INVALID,
                    "%s holds more than one report, and the %s format has room for one",
                    file->walker.path, format->name) ||
               with_hint(&self->error,
                         "ctrreport merge adds them up, and jq -s '.[0]' picks the first");
    const bool is_written = saved.reports.count > 1 ? write_comparison(self, &arena, &saved)
                                                    : write_report(self, saved.reports.items);
    return is_written && output_flush(&self->sink.output, &self->error);
}

static int show(struct ctrreport *self)
{
    SCOPED_SAVED_FILE file;
    saved_open(&file, self->request.paths.items[0]);
    do {
        if (!show_next(self, &file))
            return self->sink.has_failed ? EXIT_ERROR : failure(self);
    } while (saved_has_more(&file));
    return output_deliver(&self->sink.output, &self->error) ? 0 : failure(self);
}

/* Reads the file's next report, without its intervals, for a use that needs all of its counts. */
static bool read_whole(struct ctrreport *self, struct saved_file *file, struct arena *arena,
                       struct report *report)
{
    struct error *error = &self->error;
    struct replay replay = new_replay(self, arena, file);
    const char *path = file->walker.path;
    struct saved saved;
    if (!saved_read(file, arena, NULL, &saved, error))
        return false;
    *report = saved.reports.items[0];
    /* In a trend, such a report is a gap. */
    if (report->is_incomplete && self->request.action != ACTION_TREND)
        return fail(error, ERROR_INVALID,
                    "report %s is incomplete: it was truncated before its totals", path) ||
               with_hint(error, "ctrreport show prints the intervals that it has");
    if (saved.reports.count > 1)
        return fail(error, ERROR_INVALID,
                    "%s is a comparison, not a report; ctrreport show prints it", path);
    return replay_report(&replay, report, error);
}

static bool read_one(struct ctrreport *self, const char *path, struct report *report)
{
    struct error *error = &self->error;
    SCOPED_SAVED_FILE file;
    saved_open(&file, path);
    if (!read_whole(self, &file, &self->arena, report))
        return false;
    return !saved_has_more(&file) ||
           fail(error, ERROR_INVALID,
                "more follows the first report in %s, and diff takes one from each file", path) ||
           with_hint(error, "jq -s '.[-1]' picks the last of several");
}

/* The second and later reports of a file are told apart by their number. */
static const char *latest_name(struct ctrreport *self, const struct saved_file *file,
                               const char *path)
{
    return file->documents > 1 ? arena_printf(&self->arena, "%s#%zu", path, file->documents) : path;
}

static bool merge_file(struct ctrreport *self, rank_report_list *members, const char *path)
{
    SCOPED_SAVED_FILE file;
    saved_open(&file, path);
    do {
        SCOPED_ARENA scratch = {0};
        struct report report;
        if (!read_whole(self, &file, &scratch, &report))
            return false;
        if (!merge_add(&self->arena, members, latest_name(self, &file, path), &report,
                       &self->error))
            return false;
    } while (saved_has_more(&file));
    return true;
}

static int diff(struct ctrreport *self)
{
    report_list reports = {0};
    struct comparison comparison;
    EACH (path, self->request.paths) {
        struct report report;
        if (!read_one(self, *path, &report))
            return failure(self);
        report.interval_ns = 0;
        APPEND(&self->arena, reports, report);
    }
    if (!can_compare(self) || !arena_ok(&self->arena, &self->error))
        return failure(self);
    comparison_make(&self->arena, reports, &comparison);
    comparison.assumes_alike = self->request.assumes_alike;
    const enum outcome outcome = gate_apply(&self->arena, &comparison, &self->request.limits);
    print_warnings(self, &comparison.warnings, comparison.limit_results);
    return sink_write_comparison(&self->sink, &self->arena, &comparison) ? (int)outcome
                                                                         : EXIT_ERROR;
}

static int merge(struct ctrreport *self)
{
    rank_report_list members = {0};
    struct report report;
    EACH (path, self->request.paths)
        if (!merge_file(self, &members, *path))
            return failure(self);
    merge_make(&self->arena, members, &report);
    if (!can_show(self, &report))
        return failure(self);
    print_warnings(self, &report.warnings, (limit_result_list){0});
    return sink_write_report(&self->sink, &self->arena, &report) ? 0 : EXIT_ERROR;
}

/* A report that breaks off runs into the next, so the fault may be found far from its cause. */
static bool locate_damage(struct ctrreport *self, const struct saved_file *file, size_t line)
{
    if (!file->walker.fault || file->is_perf || !line || self->error.code != ERROR_INVALID)
        return false;
    return with_hint(&self->error,
                     "report %zu of that file, which begins at line %zu, may have been cut short; "
                     "delete it up to the '{' that opens the next report, or leave the file out",
                     file->documents, line);
}

static bool add_file_to_trend(struct ctrreport *self, struct trend *trend, const char *path)
{
    SCOPED_SAVED_FILE file;
    saved_open(&file, path);
    /* The rows of the runs are half of a file or more, and only new metrics are made from them. */
    file.skips_runs = !replay_is_asked_for(&self->request.metrics.request);
    do {
        SCOPED_ARENA scratch = {0};
        struct report report;
        const size_t line =
            json_walk_peek(&file.walker) == '{' ? json_walk_line_number(&file.walker) : 0;
        if (!read_whole(self, &file, &scratch, &report))
            return locate_damage(self, &file, line);
        trend_add(trend, latest_name(self, &file, path), &report, &scratch);
        if (!arena_ok(&self->arena, &self->error))
            return false;
    } while (saved_has_more(&file));
    return true;
}

static int show_trend(struct ctrreport *self)
{
    SCOPED_TREND trend = {.arena = &self->arena};
    EACH (path, self->request.paths)
        if (!add_file_to_trend(self, &trend, *path))
            return failure(self);
    trend_finish(&trend);
    if (!arena_ok(&self->arena, &self->error))
        return failure(self);
    print_warnings(self, &trend.warnings, (limit_result_list){0});
    return sink_write_trend(&self->sink, &self->arena, &trend) ? 0 : EXIT_ERROR;
}

static struct ctrreport program = {
    .request = {&program.arena, .destination = {.fd = STDOUT_FILENO, .whole = true}}};

/* A long report goes to a temporary file, which a signal or an early exit must not leave behind. */
static void remove_temporary_file(void)
{
    output_abandon(&program.sink.output);
}

static void end_by_signal(int number)
{
    remove_temporary_file();
    (void)raise(number);
}

static void install_cleanup_handlers(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND};
    struct sigaction inherited;
    (void)atexit(remove_temporary_file);
    for (size_t i = 0; i < LENGTH(signals); i++)
        if (sigaction(signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

static int run(struct ctrreport *self)
{
    static int (*const actions[])(struct ctrreport *) = {[ACTION_SHOW] = show,
                                                         [ACTION_DIFF] = diff,
                                                         [ACTION_MERGE] = merge,
                                                         [ACTION_TREND] = show_trend};
    const struct report_request *request = &self->request;
    if (!arena_ok(&self->arena, &self->error) || !check_output_is_no_input(self))
        return failure(self);
    if (!sink_open(&self->sink, &self->arena, request->format, request->style, request->destination,
                   &self->error))
        return failure(self);
    return actions[request->action](self);
}

int main(int argc, char **argv)
{
    argp_program_version = "ctrreport " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_ERROR;
    (void)signal(SIGXFSZ, SIG_IGN);
    install_cleanup_handlers();
    ctrreport_parse_options(argc, argv, &program.request);
    const int status = run(&program);
    output_close(&program.sink.output);
    arena_free(&program.arena);
    return status;
}
