/* ctrreport: shows, compares and merges saved reports. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "cmd/ctrreport_options.h"
#include "cmd/sink.h"
#include "format/parts/diff.h"
#include "format/saved/saved.h"
#include "print/message.h"
#include "result/merge.h"

struct program {
    struct arena arena;
    struct report_request request;
    struct sink sink;
    struct saved shown;
    struct error error;
};

static int failure(const struct program *self)
{
    message_error(program_invocation_short_name, &self->error);
    return EXIT_ERROR;
}

static bool spares_inputs(struct program *self)
{
    const char *path = self->request.destination.path;
    struct stat output;
    struct stat input;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    EACH (other, self->request.paths)
        if (stat(*other, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return fail(&self->error, ERROR_INVALID, "-o would replace %s, which is being read",
                        *other);
    return true;
}

/* Unless a table on standard output carries them itself. */
static void tell_aside(struct program *self, const string_list *warnings,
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

static bool can_compare(struct program *self)
{
    const struct format *format = self->request.format;
    return format->write_comparison ||
           fail(&self->error, ERROR_INVALID, "a comparison can't be written as %s", format->name) ||
           with_hint(&self->error, "use --format table or --json");
}

static bool can_show(struct program *self, const struct report *report)
{
    EACH (row, report->counts)
        if (self->request.format->is_perfs && scope_has(&row->scope, SCOPE_REGION))
            return fail(&self->error, ERROR_INVALID, "perf's formats have no place for regions") ||
                   with_hint(&self->error, "use --csv or --json");
    return true;
}

static int show_comparison(struct program *self, const struct saved *saved)
{
    struct comparison comparison;
    if (!can_compare(self))
        return failure(self);
    comparison_make(&self->arena, saved->reports, &comparison);
    comparison.limit_results = saved->limit_results;
    return sink_write_comparison(&self->sink, &self->arena, &comparison) ? 0 : EXIT_ERROR;
}

static int show(struct program *self)
{
    struct saved *saved = &self->shown;
    if (!saved_read(saved, &self->arena, self->request.paths.items[0], &self->error))
        return failure(self);
    if (saved->reports.count > 1)
        return show_comparison(self, saved);
    const struct report *report = saved->reports.items;
    if (!can_show(self, report))
        return failure(self);
    /* A launched tree's breakdown is known only at its end. */
    struct style *style = &self->sink.output.writer.style;
    style->names_summary = style->summary || saved->interval_count;
    style->summary |= report->totals.count && !report->attached.count;
    for (size_t i = 0; i < saved->interval_count; i++) {
        SCOPED_ARENA scratch = {0};
        struct interval interval;
        if (!saved_interval(saved, i, &scratch, &interval, &self->error))
            return failure(self);
        if (!sink_write_interval(&self->sink, &scratch, report, &interval))
            return EXIT_ERROR;
    }
    return sink_write_report(&self->sink, &self->arena, report) ? 0 : EXIT_ERROR;
}

/* A report without its intervals. */
static bool read_one(struct arena *arena, const char *path, struct report *report,
                     struct error *error)
{
    struct saved saved;
    const bool is_read = saved_read(&saved, arena, path, error);
    saved_close(&saved);
    if (!is_read)
        return false;
    *report = saved.reports.items[0];
    return saved.reports.count == 1 ||
           fail(error, ERROR_INVALID, "%s is a comparison, not a report; ctrreport show prints it",
                path);
}

static int diff(struct program *self)
{
    report_list reports = {0};
    struct comparison comparison;
    EACH (path, self->request.paths) {
        struct report report;
        if (!read_one(&self->arena, *path, &report, &self->error))
            return failure(self);
        report.interval_ns = 0;
        APPEND(&self->arena, reports, report);
    }
    if (!can_compare(self) || !arena_ok(&self->arena, &self->error))
        return failure(self);
    comparison_make(&self->arena, reports, &comparison);
    const enum outcome outcome = gate_apply(&self->arena, &comparison, &self->request.limits);
    tell_aside(self, &comparison.warnings, comparison.limit_results);
    return sink_write_comparison(&self->sink, &self->arena, &comparison) ? (int)outcome
                                                                         : EXIT_ERROR;
}

static int merge(struct program *self)
{
    rank_report_list members = {0};
    struct report report;
    EACH (path, self->request.paths) {
        SCOPED_ARENA scratch = {0};
        if (!read_one(&scratch, *path, &report, &self->error) ||
            !merge_add(&self->arena, &members, *path, &report, &self->error))
            return failure(self);
    }
    merge_make(&self->arena, members, &report);
    if (!can_show(self, &report))
        return failure(self);
    tell_aside(self, &report.warnings, (limit_result_list){0});
    return sink_write_report(&self->sink, &self->arena, &report) ? 0 : EXIT_ERROR;
}

static const struct output *unfinished;

static void end_by_signal(int number)
{
    output_abandon(unfinished);
    (void)raise(number);
}

/* A long report is written to a temporary file, which Ctrl-C must not leave behind. */
static void tidy_up_on_signals(const struct output *output)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND};
    struct sigaction present;
    unfinished = output;
    for (size_t i = 0; i < LENGTH(endings); i++)
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
}

int main(int argc, char **argv)
{
    static struct program self;
    const struct report_request *request = &self.request;
    (void)signal(SIGXFSZ, SIG_IGN);
    tidy_up_on_signals(&self.sink.output);
    ctrreport_options(&self.arena, argc, argv, &self.request);
    const bool is_ready = arena_ok(&self.arena, &self.error) && spares_inputs(&self) &&
                          sink_open(&self.sink, &self.arena, request->format, request->style,
                                    request->destination, &self.error);
    const int status = !is_ready                        ? failure(&self)
                       : request->action == ACTION_SHOW ? show(&self)
                       : request->action == ACTION_DIFF ? diff(&self)
                                                        : merge(&self);
    saved_close(&self.shown);
    output_close(&self.sink.output);
    arena_free(&self.arena);
    return status;
}
