/* ctrstat: counts a command or whole CPUs. */
#include <errno.h>
#include <unistd.h>

#include "cmd/ctrstat_options.h"
#include "counter/journal.h"
#include "explain/plan.h"
#include "format/message.h"
#include "result/balance.h"
#include "result/cutoff.h"
#include "run/measure.h"

/* One of the places that the report goes to. */
struct sheet {
    const struct format *format; /* NULL when it is not wanted */
    struct output output;
    bool has_failed;
};

struct program {
    struct arena arena;
    struct options options;
    struct surroundings surroundings;
    struct job job;
    struct sheet shown, saved;
    struct report report;
    struct error error;
};

static int failure(const struct program *self)
{
    const enum error_code code = self->error.code;
    message_error(program_invocation_short_name, &self->error);
    return code == ERROR_NOT_FOUND    ? EXIT_NOT_FOUND
           : code == ERROR_CANNOT_RUN ? EXIT_CANNOT_RUN
                                      : EXIT_OWN_FAILURE;
}

static int status_of(struct ending ending)
{
    return ending.timed_out ? EXIT_TIMED_OUT
           : ending.signal  ? EXIT_SIGNAL_BASE + ending.signal
                            : ending.code;
}

static int dry_run(struct program *self)
{
    if (self->options.format == &json_format)
        explain_plan_json(&self->shown.output.page, &self->job);
    else
        explain_plan_text(&self->shown.output.page, &self->job, NULL);
    if (!output_deliver(&self->shown.output, &self->error))
        return failure(self);
    if (self->options.request.strict)
        EACH (event, self->job.events)
            if (!is_exact(event->name,
                          self->job.plan.events[event - self->job.events.items].verdict,
                          &self->error))
                return failure(self);
    return 0;
}

static void show_opens(void *context, const struct counters *counters)
{
    const struct program *self = context;
    SCOPED_ARENA arena = {0};
    explain_plan_text(&(struct page){.file = stderr, .arena = &arena}, &self->job, counters);
}

/* A line each: one that was rewritten in place would be mixed up with the command's output. */
static void show_progress(void *context, int done, int total)
{
    (void)context;
    (void)fprintf(stderr, "%s: pass %d of %d\n", program_invocation_short_name, done + 1, total);
    (void)fflush(stderr);
}

/* Writes one interval or, given none, the rest. If one file fails, the other is still written. */
static bool write_to(struct program *self, struct sheet *sheet, const struct interval *interval)
{
    struct error error;
    if (!sheet->format || sheet->has_failed)
        return false;
    if (sheet->format->names_machine && !self->report.machine.host)
        measure_identify(&self->job, &self->report);
    if (interval)
        format_interval(sheet->format, &sheet->output.page, &self->report, interval);
    else
        sheet->format->write(&sheet->output.page, &self->report);
    sheet->has_failed = !arena_ok(&self->arena, &error) ||
                        !(interval ? output_flush : output_deliver)(&sheet->output, &error);
    if (sheet->has_failed)
        message_error(program_invocation_short_name, &error);
    return !sheet->has_failed;
}

static bool write_sheets(void *context, const struct interval *interval)
{
    struct program *self = context;
    const bool saved = write_to(self, &self->saved, interval);
    return write_to(self, &self->shown, interval) || saved;
}

static int count(struct program *self)
{
    const struct options *options = &self->options;
    const struct observer observer = {
        self, options->verbose ? show_opens : NULL,
        plan_passes(&self->job.plan) > 1 && isatty(STDERR_FILENO) ? show_progress : NULL,
        write_sheets};
    const bool finished =
        measure(&self->job, &self->surroundings, &observer, &self->report, &self->error);
    const int failed = finished ? 0 : failure(self);
    if (!self->report.runs.count)
        return failed;

    struct error inexact;
    const bool exact = !options->request.strict || rows_are_exact(&self->report.counts, &inexact);
    if (self->report.sweep)
        balance_add_metrics(&self->arena, &self->report);
    if (options->request.has_cutoff)
        cutoff_apply(&self->arena, &self->report, options->request.cutoff);
    write_sheets(self, NULL);
    if (self->shown.has_failed || self->saved.has_failed)
        return EXIT_OWN_FAILURE;
    if (failed)
        return failed;
    if (!exact) {
        self->error = inexact;
        return failure(self);
    }
    return self->report.interruption
               ? EXIT_SIGNAL_BASE + self->report.interruption
               : status_of(self->report.runs.items[self->report.runs.count - 1].ending);
}

static int run(struct program *self)
{
    const struct options *options = &self->options;
    const struct destination save = {.path = options->request.dry_run ? NULL : options->save_path,
                                     .whole = true};
    self->options.request.kernel_records_counts =
        options->request.dry_run ? NULL : journal_gets_counts;
    /* Opening a FIFO waits for its reader, so that comes before signals are held back. */
    if (!job_prepare(&self->job, &self->arena, &options->request, &self->error) ||
        !output_open(&self->shown.output, &self->arena, options->destination, &self->error) ||
        (save.path && !output_open(&self->saved.output, &self->arena, save, &self->error)) ||
        !surroundings_enter(&self->surroundings, &self->error))
        return failure(self);
    self->shown.format = options->format;
    self->shown.output.page.style = options->style;
    self->shown.output.page.style.summary |= self->job.plan.request.by_task != NULL;
    self->saved.format = save.path ? &json_format : NULL;
    /* A report on standard error carries the warnings itself. */
    if (options->destination.path || options->destination.fd != STDERR_FILENO)
        EACH (warning, self->job.warnings)
            message_warning(program_invocation_short_name, *warning);
    return options->request.dry_run ? dry_run(self) : count(self);
}

int main(int argc, char **argv)
{
    struct program self = {0};
    surroundings_hold_streams();
    ctrstat_options(&self.arena, argc, argv, &self.options);
    const int status = run(&self);
    output_close(&self.shown.output);
    output_close(&self.saved.output);
    arena_free(&self.arena);
    return status;
}
