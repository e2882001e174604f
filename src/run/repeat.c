#include "run/repeat.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/secrets.h"
#include "counter/software_hooks.h"
#include "run/measurement.h"
#include "run/parameters.h"
#include "run/wait.h"
#include "sys/process.h"

struct subject {
    struct measurement measurement;
    report_list repeats;
    size_t whole;          /* how many of the repeats ran to a good end, or one that is ignored */
    size_t failed_warmups; /* with --ignore-failure */
};

struct experiment {
    struct arena *arena;
    const struct run_request *request; /* the first, for what all of them share */
    const struct run_request *current; /* that of the command which is being run */
    struct run_context context;
    struct subject *subjects;
    size_t count;
    struct progress progress;
    uint64_t start_ns;
    int interruption;
    bool has_stopped;
    const char *why; /* why the series stopped early, for a warning; or NULL */
};

/* Runs the shell command of --pre or --post, uncounted. It fails unless that exits with 0. */
static bool run_hook(struct experiment *self, const char *option, const char *command,
                     struct error *error)
{
    SCOPED_ARENA arena = {0};
    if (!command)
        return true;
    char shell[] = "/bin/sh";
    char flag[] = "-c";
    const char *text = parameters_in_script(&arena, &self->current->parameters, command);
    char *script = NEW(&arena, char, strlen(text) + 1);
    if (!script || arena.failed)
        return fail_memory(error);
    char *const argv[] = {shell, flag, memcpy(script, text, strlen(text) + 1), NULL};
    struct workload hook = workload_new(&arena, self->context.process_state, argv);
    struct waiter waiter = {.process_state = self->context.process_state, .workload = &hook};
    struct pollfd signals;

    /* A process that the hook leaves running must not be adopted and taken for the command's. */
    process_adopt_orphans(false);
    const bool started = workload_start(&hook, error);
    while (started && waiter_wait(&waiter, 0, &signals, 1) != WAKE_END)
        continue;
    process_adopt_orphans(true);
    workload_close(&hook);
    self->interruption = self->interruption ? self->interruption : waiter.interruption;
    const char *shown = secrets_mask_script(&arena, command);
    if (hook.exit_status.signal)
        return fail(error, ERROR_SYSTEM, "%s '%s' was ended by signal %d", option, shown,
                    hook.exit_status.signal);
    if (hook.exit_status.code)
        return fail(error, ERROR_SYSTEM, "%s '%s' exited with status %d", option, shown,
                    hook.exit_status.code);
    return started && !waiter.interruption;
}

static bool before_run(void *context, struct error *error)
{
    struct experiment *self = context;
    const struct observer *observer = self->context.observer;
    struct progress *progress = &self->progress;
    if (observer->progress && progress->total != 1) {
        const uint64_t now = sys_now_ns();
        self->start_ns = progress->done ? self->start_ns : now;
        if (progress->done && progress->total)
            progress->left_ns =
                (now - self->start_ns) / progress->done * (progress->total - progress->done);
        observer->progress(observer->context, progress);
    }
    progress->done++;
    if (self->request->syncs)
        sync();
    return run_hook(self, "--pre", self->request->pre, error);
}

static bool after_run(void *context, struct error *error)
{
    struct experiment *self = context;
    return run_hook(self, "--post", self->request->post, error);
}

static const char *name_of_round(const struct experiment *self, uint64_t round)
{
    const uint64_t warmups = self->request->warmups;
    return round < warmups ? arena_printf(self->arena, "warm-up %" PRIu64, round + 1)
                           : arena_printf(self->arena, "run %" PRIu64, round - warmups + 1);
}

/* Each compared command's report says why the series stopped, so the name says whose run it was. */
static const char *name_of_repeat(const struct experiment *self, const struct subject *subject,
                                  uint64_t round)
{
    const char *name = name_of_round(self, round);
    return self->count == 1
               ? name
               : arena_printf(self->arena, "%s of #%td", name, subject - self->subjects + 1);
}

/* A repeat that was cut short is kept only if it failed by itself, or if there is no other. */
static bool run_repeat(struct experiment *self, struct subject *subject, uint64_t round,
                       struct error *error)
{
    struct report report;
    const struct measurement *measurement = &subject->measurement;
    self->current = &self->request[subject - self->subjects];
    const bool measured = measurement_run(&subject->measurement, &report, error);
    if (!self->interruption)
        self->interruption =
            report.interruption ? report.interruption : measurement->execution.interruption;
    const bool is_cut = self->interruption || measurement->has_lost_attached_tasks ||
                        report.runs.count < (size_t)report.passes;
    const bool is_failure = !self->interruption && report_failed_run(&report);
    const bool has_failed = is_failure && !self->request->ignores_failure;
    subject->failed_warmups += is_failure && !has_failed && round < self->request->warmups;
    self->has_stopped = !measured || is_cut || has_failed;
    if (self->has_stopped) {
        const char *outcome = "could not be completed";
        if (self->interruption)
            outcome = "was interrupted";
        else if (has_failed)
            outcome = "failed";
        else if (measurement->has_lost_attached_tasks)
            outcome = "outlasted the attached tasks";
        self->why =
            arena_printf(self->arena, "%s %s", name_of_repeat(self, subject, round), outcome);
    }
    const bool is_whole = !is_cut && !has_failed && round >= self->request->warmups;
    if (report.runs.count && (is_whole || has_failed || (is_cut && !subject->whole)))
        APPEND(self->arena, subject->repeats, report);
    subject->whole += is_whole && !self->arena->failed;
    return (measured || self->interruption) && arena_ok(self->arena, error);
}

/* In a round, each command is measured once. */
static uint64_t count_rounds(const struct run_request *request)
{
    if (request->repeats == ENDLESS)
        return UINT64_MAX;
    return request->warmups + (request->repeats ? request->repeats : 1);
}

static bool run_rounds(struct experiment *self, struct error *error)
{
    const uint64_t rounds = count_rounds(self->request);
    for (uint64_t round = 0; round < rounds && !self->has_stopped; round++) {
        /* Every other round goes backwards, so that a drift favours no command. */
        for (size_t i = 0; i < self->count && !self->has_stopped; i++) {
            if (self->progress.done)
                self->interruption = pending_interruption(self->context.process_state);
            if (self->interruption) {
                self->why = arena_printf(self->arena, "a signal came before %s",
                                         name_of_round(self, round));
                return true;
            }
            if (!run_repeat(self, &self->subjects[round % 2 ? self->count - 1 - i : i], round,
                            error))
                return false;
        }
    }
    return true;
}

static void warn_of_ignored_failures(const struct experiment *self, const struct subject *subject,
                                     struct report *report)
{
    struct arena *arena = self->arena;
    size_t failed = 0;
    for (size_t i = 0; i < subject->whole; i++)
        failed += report_failed_run(&subject->repeats.items[i]) != NULL;
    if (failed)
        report_warn(arena, report,
                    arena_printf(arena, "%zu of %zu run%s failed, and the figures include %s",
                                 failed, subject->whole, subject->whole == 1 ? "" : "s",
                                 failed == 1 ? "it" : "them"));
    if (subject->failed_warmups)
        report_warn(arena, report,
                    arena_printf(arena, "%zu warm-up%s failed", subject->failed_warmups,
                                 subject->failed_warmups == 1 ? "" : "s"));
}

static void conclude(const struct experiment *self, const struct subject *subject,
                     struct report *report)
{
    if (!subject->repeats.count)
        return;
    if (self->request->repeats)
        repeats_combine(self->arena, &subject->repeats, subject->whole ? subject->whole : 1,
                        report);
    else
        *report = subject->repeats.items[0];
    warn_of_ignored_failures(self, subject, report);
    if (!self->why)
        return;
    const char *figures = "the figures are of no whole run";
    if (subject->whole)
        figures = arena_printf(self->arena,
                               "the series stopped; the figures are of the %zu whole run%s before",
                               subject->whole, subject->whole == 1 ? "" : "s");
    report_warn(self->arena, report, arena_printf(self->arena, "%s, so %s", self->why, figures));
}

static bool add_subjects(struct experiment *self, struct job *job, struct error *error)
{
    const struct run_request *requests = self->request;
    const struct run_hooks hooks = {self, before_run, after_run};
    self->subjects = NEW(self->arena, struct subject, self->count);
    if (!self->subjects)
        return fail_memory(error);
    for (size_t i = 0; i < self->count; i++)
        if (!measurement_init(&self->subjects[i].measurement, job, &requests[i], &self->context,
                              hooks, error))
            return false;
    if (requests->repeats != ENDLESS)
        self->progress.total =
            self->count * (uint64_t)plan_passes(job->plan) * count_rounds(requests);
    return true;
}

bool repeat_run(struct job *job, const struct run_request *requests, report_list reports,
                const struct process_state *process_state, const struct observer *observer,
                int *interruption, struct error *error)
{
    struct arena *arena = job->machine.arena;
    struct experiment self = {arena,
                              requests,
                              requests,
                              {.process_state = process_state, .observer = observer},
                              .count = reports.count};
    struct run_context *context = &self.context;
    if (!add_subjects(&self, job, error))
        return false;

    context->is_plain_series = run_is_repeated(requests) && self.count == 1 &&
                               plan_passes(job->plan) == 1 && !requests->pre && !requests->post;
    bool finished = control_open(&context->control, arena, requests->control, error);
    if (finished && requests->command && self.progress.total != 1)
        finished =
            stdin_replay_open(&context->input, context->control.orders == STDIN_FILENO, error);
    if (finished && run_is_repeated(requests)) {
        struct software_hooks hooks = software_hooks_hold(job->plan);
        finished = run_rounds(&self, error);
        software_hooks_release(&hooks);
    } else if (finished) {
        /* This fills the caller's report directly, as intervals are written under its heading. */
        finished = measurement_run(&self.subjects->measurement, reports.items, error);
        self.interruption = self.interruption ? self.interruption : reports.items->interruption;
        finished |= self.interruption != 0;
    }
    execution_end(&self.subjects->measurement.execution);
    stdin_replay_close(&context->input);
    control_close(&context->control);

    for (size_t i = 0; run_is_repeated(requests) && i < reports.count; i++)
        conclude(&self, &self.subjects[i], &reports.items[i]);
    *interruption = self.interruption;
    return finished && arena_ok(arena, error);
}
