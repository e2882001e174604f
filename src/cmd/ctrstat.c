/* ctrstat: counts a command or whole CPUs. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/secrets.h"
#include "cmd/append.h"
#include "cmd/ctrstat_files.h"
#include "cmd/ctrstat_options.h"
#include "cmd/sink.h"
#include "counter/sideband.h"
#include "event/program_symbols.h"
#include "explain/plan.h"
#include "job/identify.h"
#include "print/escape.h"
#include "print/message.h"
#include "result/box_imbalance.h"
#include "result/report.h"
#include "result/scaling.h"
#include "run/measurement.h"
#include "run/mpi_env.h"
#include "run/regions/markers.h"
#include "run/repeat.h"
#include "sys/process.h"

struct program {
    struct arena arena;
    struct options options;
    struct process_state process_state;
    struct counted_program counted;
    struct job job;
    struct run_request *requests; /* one for each command and combination of parameters */
    report_list reports;
    struct sink shown, saved;
    bool had_sigint;
    uint64_t progress_shown_ns;
    struct error error;
};

static int failure(const struct program *self)
{
    struct error error = self->error;
    if (error.code == ERROR_NOT_FOUND && self->options.stray_word_hint && !*error.hint)
        error_hint(&error, "%s", self->options.stray_word_hint);
    message_error(program_invocation_short_name, &error);
    if (self->error.code == ERROR_NOT_FOUND)
        return EXIT_NOT_FOUND;
    return self->error.code == ERROR_CANNOT_RUN ? EXIT_CANNOT_RUN : EXIT_OWN_FAILURE;
}

static int status_of(struct exit_status exit_status)
{
    if (exit_status.timed_out)
        return EXIT_TIMED_OUT;
    return exit_status.signal ? EXIT_SIGNAL_BASE + exit_status.signal : exit_status.code;
}

static int dry_run(struct program *self)
{
    const struct job *job = &self->job;
    if (self->options.format == &json_format)
        explain_plan_json(&self->shown.output.writer, job);
    else
        explain_plan_text(&self->shown.output.writer, job, NULL);
    if (!output_deliver(&self->shown.output, &self->error))
        return failure(self);
    for (size_t i = 0; self->options.how.strict && i < job->events.count; i++)
        if (!strict_check_status(job->events.items[i].name, job->plan->events[i].status,
                                 &self->error))
            return failure(self);
    return 0;
}

static void show_start(void *context, const struct counters *counters)
{
    const struct program *self = context;
    SCOPED_ARENA arena = {0};
    if (self->options.verbose)
        explain_plan_text(&(struct writer){.file = stderr, .arena = &arena}, &self->job, counters);
    /* A bare "ctrstat" would seem to hang. */
    if (run_awaits_signal(&self->options.how) && !self->options.how.interval_ms &&
        isatty(STDERR_FILENO))
        (void)fprintf(stderr, "%s: no command, so counting whole CPUs until Ctrl-C\n",
                      program_invocation_short_name);
}

/* Prints few, whole lines: one rewritten in place would mix with the command's output. */
static void show_progress(void *context, const struct progress *progress)
{
    struct program *self = context;
    const bool is_series = run_is_repeated(&self->options.how);
    const uint64_t now = sys_now_ns();
    const uint64_t seconds = (progress->left_ns + NS_PER_SECOND - 1) / NS_PER_SECOND;
    if (is_series && progress->done > 1 && now - self->progress_shown_ns < NS_PER_SECOND)
        return;
    self->progress_shown_ns = now;
    (void)fprintf(stderr, "%s: %s %" PRIu64, program_invocation_short_name,
                  is_series ? "run" : "pass", progress->done + 1);
    if (progress->total)
        (void)fprintf(stderr, " of %" PRIu64, progress->total);
    if (is_series && seconds)
        (void)fprintf(stderr, ", about %" PRIu64 " %s left", seconds < 120 ? seconds : seconds / 60,
                      seconds < 120 ? "s" : "min");
    (void)fputc('\n', stderr);
}

static void identify(struct program *self)
{
    EACH (report, self->reports) {
        report->topdown_options = self->options.topdown_options;
        if ((self->shown.format->shows_machine || self->saved.format) && !report->machine.host)
            job_identify(&self->job, report);
    }
}

/* If one file fails, the other is still written. */
static bool write_interval(void *context, const struct interval *interval)
{
    struct program *self = context;
    identify(self);
    const bool saved =
        sink_write_interval(&self->saved, &self->arena, self->reports.items, interval);
    const bool shown =
        sink_write_interval(&self->shown, &self->arena, self->reports.items, interval);
    /* With --quiet, only the saved report is a reason to go on counting. */
    return saved || (shown && !(self->saved.format && self->shown.format == &quiet_format));
}

static void write_reports(struct program *self)
{
    struct arena *arena = &self->arena;
    struct report *report = self->reports.items;
    identify(self);
    if (self->reports.count > 1) {
        struct comparison comparison;
        comparison_make(arena, self->reports, &comparison);
        sink_write_comparison(&self->saved, arena, &comparison);
        sink_write_comparison(&self->shown, arena, &comparison);
        return;
    }
    if (report->sweep)
        box_imbalance_add_metrics(arena, report);
    if (self->options.has_cutoff)
        cutoff_apply(arena, report, self->options.cutoff);
    sink_write_report(&self->saved, arena, report);
    sink_write_report(&self->shown, arena, report);
}

/* Explains that nothing is compared, as one command failed before another had its first run. */
static void tell_of_failed_runs(struct program *self)
{
    EACH (report, self->reports) {
        const struct run *run = report_failed_run(report);
        const char *parameters = parameters_text(&self->arena, report, NULL);
        if (run)
            message_warning(
                program_invocation_short_name,
                arena_printf(
                    &self->arena, "%s%s%s failed with status %d, so nothing is compared",
                    escape_command_line(&self->arena, &report->environment, &report->command),
                    *parameters ? " for " : "", parameters, status_of(run->exit_status)));
    }
}

/* The reports of each compared command are together, one for each combination of parameters. */
static void tell_of_missing_shell(struct program *self)
{
    const size_t each = parameters_count_combinations(&self->options.parameters);
    for (size_t i = 0; self->options.commands.count && i < self->reports.count; i++) {
        const char unexpanded = self->options.commands.items[i / each].unexpanded;
        const struct run *run = report_failed_run(&self->reports.items[i]);
        if (!unexpanded || !run || run->exit_status.signal)
            continue;
        message_warning(program_invocation_short_name,
                        arena_printf(&self->arena,
                                     "command #%zu got its '%c' as typed, since commands are run "
                                     "without a shell; to have it expanded, write \"sh -c '...'\"",
                                     i + 1, unexpanded));
        return;
    }
}

static bool runs_again(const struct program *self)
{
    return plan_passes(self->job.plan) > 1 || run_is_repeated(&self->options.how);
}

static int count(struct program *self)
{
    const struct options *options = &self->options;
    const struct observer observer = {
        self, show_start, runs_again(self) && isatty(STDERR_FILENO) ? show_progress : NULL,
        write_interval};
    int interruption = 0;
    const bool finished = repeat_run(&self->job, self->requests, self->reports,
                                     &self->process_state, &observer, &interruption, &self->error);
    self->had_sigint = interruption == SIGINT;
    int status = interruption ? EXIT_SIGNAL_BASE + interruption : 0;
    if (!finished)
        status = failure(self);
    bool all_exact = true;
    bool all_ran = true;
    EACH (report, self->reports) {
        all_ran &= report->runs.count > 0;
        self->had_sigint |= FIND(run, report->runs, run->interruption == SIGINT) != NULL;
        if (!status && report->runs.count && !options->how.ignores_failure)
            status = status_of(report->runs.items[report->runs.count - 1].exit_status);
        if (all_exact && options->how.strict)
            all_exact = strict_check_rows(&report->counts, &self->error) &&
                        strict_check_rows(&report->totals, &self->error);
    }
    if (all_ran)
        write_reports(self);
    else
        tell_of_failed_runs(self);
    tell_of_missing_shell(self);
    if (!all_ran)
        return status;
    if (self->shown.has_failed || self->saved.has_failed)
        return EXIT_OWN_FAILURE;
    return all_exact || !finished ? status : failure(self);
}

static bool splits_launched_tasks(const struct options *options)
{
    return options->where.splits & SCOPE_TASK_KEYS && !options->where.attaches;
}

/* Whether every command sees the same value of the variable. */
static bool is_shared_variable(const struct program *self, const char *name)
{
    const char *first = environment_value(&self->requests->environment, name);
    for (size_t i = 1; i < self->reports.count; i++) {
        const char *other = environment_value(&self->requests[i].environment, name);
        if (strcmp(first ? first : "", other ? other : "") != 0)
            return false;
    }
    return true;
}

static bool runs_one_program(const struct program *self)
{
    const char *program = *self->requests->command;
    for (size_t i = 1; i < self->reports.count; i++)
        if (strcmp(*self->requests[i].command, program) != 0)
            return false;
    return strchr(program, '/') || is_shared_variable(self, "PATH");
}

static struct counted_program counted_program_of(const struct program *self)
{
    const struct options *options = &self->options;
    const struct run_request *how = self->requests;
    const index_list *tasks = how->pids.count ? &how->pids : &how->tids;
    if (options->where.system_wide || options->where.attaches_to_all)
        return (struct counted_program){.obstacle = "whole CPUs run many programs"};
    if (how->pids.count + how->tids.count > 1 || options->where.attaches_children)
        return (struct counted_program){.obstacle = "each process has addresses of its own"};
    if (tasks->count)
        return (struct counted_program){.pid = (pid_t)tasks->items[0]};
    if (!how->command)
        return (struct counted_program){.obstacle = "there is no command to look it up in"};
    if (!runs_one_program(self))
        return (struct counted_program){.obstacle = "each program has addresses of its own"};
    return (struct counted_program){.command = *how->command, .environment = how->environment};
}

static bool prepare_markers(struct program *self)
{
    if (self->options.dry_run)
        return true;
    const char *library = markers_find_library(&self->arena, &self->error);
    for (size_t i = 0; library && i < self->reports.count; i++) {
        self->requests[i].markers_library = library;
        if (!markers_check_command(&self->requests[i], &self->error))
            return false;
    }
    return library != NULL;
}

static bool make_requests(struct program *self)
{
    const struct options *options = &self->options;
    struct arena *arena = &self->arena;
    const size_t commands = MAX(options->commands.count, 1);
    const size_t count = commands * parameters_count_combinations(&options->parameters);
    struct run_request *templates = NEW(arena, struct run_request, commands);
    if (!templates)
        return fail_memory(&self->error);
    for (size_t i = 0; i < commands; i++) {
        struct run_request *request = &templates[i];
        *request = options->how;
        if (!options->commands.count)
            continue;
        request->command = options->commands.items[i].words;
        EACH (variable, options->commands.items[i].environment)
            request->environment = environment_assign(arena, &request->environment, *variable);
    }
    if (!parameters_check_use(&options->parameters, templates, commands, &self->error))
        return false;
    self->requests = parameters_expand(arena, &options->parameters, templates, commands);
    self->reports = (report_list){NEW(arena, struct report, count), count, count};
    return (self->requests && self->reports.items) || fail_memory(&self->error);
}

static bool prepare(struct program *self)
{
    if (!make_requests(self))
        return false;
    if (self->options.how.markers && markers_heed_papi_events(&self->options.what) &&
        !is_shared_variable(self, "PAPI_EVENTS"))
        return fail(&self->error, ERROR_INVALID,
                    "the commands differ in PAPI_EVENTS, and a comparison counts the same events "
                    "for all") ||
               with_hint(&self->error, "name the events with -e");
    self->counted = counted_program_of(self);
    self->options.where.program = &self->counted;
    const struct options *options = &self->options;
    const struct counter_usage usage = {
        .is_dry_run = options->dry_run,
        .needs_samples = splits_launched_tasks(options) && !options->dry_run &&
                         !options->what.simulates && !sideband_gets_counts(),
        .starts_later = options->how.delay_ms,
        .reads_often = options->how.interval_ms || options->how.regions != REGIONS_OFF};
    const string_list warnings =
        options->how.markers
            ? markers_choose_events(&self->arena, &self->options.what, &self->requests->environment)
            : (string_list){0};
    if (!job_prepare(&self->job, &self->arena, &options->what, &options->where, usage,
                     &self->error))
        return false;
    EACH (warning, warnings)
        APPEND(&self->arena, self->job.warnings, *warning);
    const char *hint = options->where.attaches_children || options->where.no_inherit
                           ? NULL
                           : attachment_children_hint(&self->arena, &options->how.pids);
    if (hint)
        APPEND(&self->arena, self->job.warnings, hint);
    ctrstat_refuse_conflicts(options, self->job.plan);
    if (options->how.markers && !prepare_markers(self))
        return false;
    return !options->is_perf || options->what.skip_unknown ||
           perf_check_pmus(&self->job.events, &self->error);
}

static void note_replaced_report(struct program *self, struct timespec written_at)
{
    for (size_t i = 0; i < self->reports.count; i++)
        self->requests[i].replaced_at = written_at;
}

/* MPI ranks may share a file that is appended to or is not regular, since nothing replaces it. */
static bool open_sink(struct program *self, struct sink *sink, const struct format *format,
                      struct style style, struct destination destination)
{
    const struct source_location name = {sink == &self->saved ? "--save" : "-o", destination.path,
                                         0};
    /* perf stat takes a name as it stands. */
    if (name.text && !self->options.is_perf) {
        destination.path = mpi_env_expand_name(&self->arena, name, &self->error);
        if (!destination.path)
            return false;
    }
    destination = destination_sharing_stream(destination);
    destination.is_measuring = self->options.how.interval_ms && !self->options.dry_run;
    /* Nothing in an interval's rows tells whose they are, so each rank's report stays together. */
    if (destination.append) {
        const struct mpi_env mpi = mpi_env_read();
        destination.whole |= rank_is_parallel(&mpi.rank_info);
    }
    if (destination.append && destination.path &&
        !append_check_format(destination.path, format, &self->error))
        return false;
    if (!sink_open(sink, &self->arena, format, style, destination, &self->error))
        return false;
    if (destination.append && destination.path && format == &csv_format &&
        !csv_append_check(destination.path, self->options.compares,
                          self->options.where.splits >> SCOPE_FUNCTION & 1, &sink->csv_columns,
                          &self->error))
        return false;
    if (!sink->output.file.path && format == &json_format && !self->options.save_path)
        note_replaced_report(self, truncated_report_time(sink->output.fd));
    if (!destination.path || !sink->output.file.path || destination.append)
        return true;
    note_replaced_report(self, replaced_report_time(destination.path));
    return self->options.is_perf || mpi_env_check_name(name, &self->error);
}

static struct files_in_use files_of(const struct program *self)
{
    return (struct files_in_use){self->requests, self->reports.count, &self->options.what,
                                 &self->shown.output, &self->saved.output};
}

static bool open_command_output(struct program *self)
{
    if (!self->options.command_output || self->options.dry_run)
        return true;
    const int fd = command_output_open(&self->arena, self->options.command_output, files_of(self),
                                       &self->error);
    for (size_t i = 0; i < self->reports.count; i++)
        self->requests[i].output = fd;
    return fd >= 0;
}

static int run(struct program *self)
{
    const struct options *options = &self->options;
    const struct destination save = {.path = options->dry_run ? NULL : options->save_path,
                                     .whole = true};
    if (!prepare(self) || (runs_again(self) && !command_pipes_check(files_of(self), &self->error)))
        return failure(self);
    struct style style = options->style;
    style.summary |= splits_launched_tasks(options);
    /* Opening a FIFO waits for its reader, so that comes before signals are held back. */
    if (!open_sink(self, &self->shown, options->format, style, options->destination) ||
        (save.path && !open_sink(self, &self->saved, &json_format, style, save)) ||
        !report_files_check(&self->arena, files_of(self), options->quiet, &self->error) ||
        !open_command_output(self) || !process_state_enter(&self->process_state, &self->error) ||
        (options->no_aslr && !process_disable_aslr("--no-aslr", &self->error)) ||
        (program_needs_fixed_addresses(&self->counted) &&
         !process_disable_aslr("mem:SYMBOL", &self->error)))
        return failure(self);
    /* A report on standard error carries the warnings itself. */
    if (options->destination.path || options->destination.fd != STDERR_FILENO)
        EACH (warning, self->job.warnings)
            message_warning(program_invocation_short_name, *warning);
    return options->dry_run ? dry_run(self) : count(self);
}

int main(int argc, char **argv)
{
    struct program self = {0};
    reserve_standard_streams();
    ctrstat_options(&self.arena, argc, argv, &self.options);
    const int status = run(&self);
    output_close(&self.shown.output);
    output_close(&self.saved.output);
    arena_free(&self.arena);
    if (self.had_sigint && status == EXIT_SIGNAL_BASE + SIGINT)
        process_end_by_sigint();
    return status;
}
