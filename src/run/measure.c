#include "run/measure.h"

#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "job/layout.h"
#include "result/spread.h"
#include "run/await.h"
#include "run/breakdown.h"

struct measurement {
    struct job *job;
    struct report *report;
    struct tally tally;
    struct series series;
    struct execution execution;
    struct reading *combined; /* each slot as its own pass left it */
};

bool is_exact(const char *event, struct verdict verdict, struct error *error)
{
    return verdict.status == STATUS_COUNTED ||
           fail(error, ERROR_SYSTEM, "--strict: '%s' is %s: %s", event, status_name(verdict.status),
                verdict.reason);
}

bool rows_are_exact(const row_list *rows, struct error *error)
{
    EACH (row, *rows)
        if (!row->stands_in_for && !is_exact(row->event, row->verdict, error))
            return false;
    return true;
}

static void copy_slots(const struct measurement *self, size_t to, size_t from, size_t count)
{
    memcpy(self->combined + to, self->execution.snapshot + from, count * sizeof *self->combined);
}

static void keep_pass(const struct measurement *self, int pass)
{
    const struct plan *plan = &self->job->plan;
    if (self->combined == self->execution.snapshot)
        return;
    EACH (group, plan->groups)
        if (plan_pass_of(plan, group) == pass)
            copy_slots(self, group->first_slot, group->first_slot,
                       plan_group_end(group) - group->first_slot);
    copy_slots(self, plan_clock_slot(plan, pass, 0), plan_clock_slot(plan, 0, 0), TOOL_CLOCKS);
}

static bool open_pass(struct measurement *self, int pass, struct error *error)
{
    if (!execution_open(&self->execution, pass, error))
        return false;
    if (!self->combined)
        self->combined = self->execution.snapshot;
    return true;
}

/* For --strict: what takes turns can only be estimated. */
static bool nothing_rotates(const struct job *job, struct error *error)
{
    static const struct verdict rotated = {
        STATUS_SCALED, "the events don't fit at once, so it would take turns with others. "
                       "'--multiplex passes' gives exact figures"};
    const struct plan *plan = &job->plan;
    for (size_t i = 0; plan_rotates(plan) && i < job->events.count; i++)
        EACH (placement, plan->events[i].placements)
            if (plan->groups.items[placement->group].set != EVERY_SET)
                return is_exact(job->events.items[i].name, rotated, error);
    return true;
}

/* For --strict: opens every pass for a moment, so that a refusal is known before any launch. */
static bool try_passes(struct measurement *self, struct error *error)
{
    for (int pass = 0; pass < plan_passes(&self->job->plan); pass++) {
        const bool opened = open_pass(self, pass, error);
        execution_close(&self->execution);
        if (!opened)
            return false;
        keep_pass(self, pass);
    }
    const row_list *rows = &self->report->counts;
    tally_rows(&self->tally, NULL, self->combined, rows->items);
    EACH (row, *rows) {
        /* A formula may well divide by zero before anything is counted. */
        const bool is_settled = row->verdict.status != STATUS_NOT_COUNTED ||
                                !self->tally.recipes.items[row - rows->items].formula;
        if (is_settled && !rows_are_exact(&(row_list){row, 1, 1}, error))
            return false;
    }
    return nothing_rotates(self->job, error);
}

static void note_reference(const struct measurement *self, struct run *run)
{
    const struct plan *plan = &self->job->plan;
    if (plan_passes(plan) == 1 || plan->reference == NOWHERE)
        return;
    const struct group *group = &plan->groups.items[plan->reference];
    run->has_reference = plan_opens_in(plan, group, run->pass);
    for (size_t site = 0; site < group->sites.count; site++) {
        const struct reading *reading = &self->execution.snapshot[plan_slot(group, site, 0)];
        run->has_reference &= status_has_value(reading->verdict.status) &&
                              (plan->request.by_task || reading->running_ns >= reading->enabled_ns);
        run->reference += reading->value;
    }
}

static bool ended_alike(struct ending a, struct ending b)
{
    return a.timed_out == b.timed_out &&
           (a.timed_out || (a.code == b.code && a.signal == b.signal));
}

/* A command that always fails in the same way, as diff may, can still be counted in passes. */
static bool may_go_on(struct measurement *self)
{
    struct report *report = self->report;
    const struct ending first = report->runs.items[0].ending;
    const struct ending last = self->execution.run.ending;
    if (!ended_alike(first, last) || (last.signal && !last.timed_out))
        return false;
    report->interruption = self->execution.interruption;
    if (!report->interruption)
        report->interruption = await_interruption(self->execution.surroundings);
    return !report->interruption;
}

static bool run_passes(struct measurement *self, struct error *error)
{
    static const struct verdict not_run = {
        STATUS_NOT_COUNTED, "its pass was not run: the passes stop at a signal, or when the "
                            "command ends differently than it did the first time"};
    const struct plan *plan = &self->job->plan;
    const struct observer *observer = self->execution.observer;
    const int passes = plan_passes(plan);
    bool counted = true;
    for (size_t slot = 0; passes > 1 && slot < plan_snapshot_size(plan); slot++)
        self->combined[slot] = (struct reading){.verdict = not_run};
    for (int pass = 0; counted && pass < passes && (pass == 0 || may_go_on(self)); pass++) {
        if (observer->progress)
            observer->progress(observer->context, pass, passes);
        counted = open_pass(self, pass, error) && execution_run(&self->execution, error);
        execution_close(&self->execution);
        struct run *run =
            counted ? APPEND(self->job->machine.arena, self->report->runs, self->execution.run)
                    : NULL;
        counted = counted && (run || fail_memory(error));
        if (counted) {
            keep_pass(self, pass);
            note_reference(self, run);
        }
    }
    return counted;
}

static void warn(struct arena *arena, struct report *report, const char *warning)
{
    if (!list_has(&report->warnings, warning))
        APPEND(arena, report->warnings, warning);
}

/* What bears on the whole run is said once more, for programs that look only there. */
static void gather_warnings(const struct job *job, struct report *report)
{
    struct arena *arena = job->machine.arena;
    EACH (warning, job->warnings)
        warn(arena, report, *warning);
    EACH (event, job->events) {
        const term_list terms = event_counted_terms(event);
        EACH (term, terms)
            if (term->narrowed)
                warn(arena, report, term->narrowed);
    }
    EACH (row, report->counts)
        if (row->verdict.reason == no_core_pmu_reason || row->verdict.status == STATUS_PARTIAL)
            warn(arena, report, row->verdict.reason);
}

/* Time varies far more than instructions do, and so does any count of a very short run. */
static void judge_spread(const struct job *job, struct report *report)
{
    struct spread spread;
    if (!spread_of_reference(report, &spread))
        return;
    const bool is_steady = same_word(report->reference, "instructions");
    if (spread.percent > (is_steady ? 2 : 20) &&
        spread.most - spread.least > (is_steady ? 1e5L : 2e7L))
        warn(job->machine.arena, report,
             arena_printf(job->machine.arena,
                          "%s varied by %.0Lf%% between the passes. %s were not alike, and counts "
                          "from different passes may not belong together",
                          report->reference, spread.percent,
                          plan_has_watchpoints(&job->plan)
                              ? "Either their watchpoints slowed them unequally, or they"
                              : "They"));
}

/* Only the last pass that ran can have ended differently. */
static void judge_ending(const struct measurement *self)
{
    struct report *report = self->report;
    struct arena *arena = self->job->machine.arena;
    const struct run *last = &report->runs.items[report->runs.count - 1];
    const bool differs = !ended_alike(report->runs.items[0].ending, last->ending);
    if (last->pass > 0 && (differs || self->execution.interruption))
        warn(arena, report,
             arena_printf(arena, "pass %d of %d %s, so its counts may be of different work",
                          last->pass + 1, report->passes,
                          differs ? "did not end as the first did" : "was interrupted"));
}

static void judge_timing(const struct measurement *self)
{
    struct arena *arena = self->job->machine.arena;
    const struct ticker *ticker = &self->execution.ticker;
    self->report->missed_ticks = ticker->missed;
    if (ticker->missed)
        warn(arena, self->report,
             arena_printf(arena,
                          "%" PRIu64 " of %" PRIu64
                          " ticks were missed, as the machine was busy or "
                          "the output slow; their counts are in the next interval",
                          ticker->missed, ticker->missed + ticker->ticks));
    if (*self->execution.control->unknown)
        warn(arena, self->report,
             arena_printf(arena, "--control ignored '%s'; it knows enable, disable and ping",
                          self->execution.control->unknown));
}

/* What is known before the run, and so can head a stream of intervals. */
static void begin_report(const struct job *job, struct report *report)
{
    struct arena *arena = job->machine.arena;
    *report = (struct report){.started = time(NULL),
                              .passes = plan_passes(&job->plan),
                              .sweep = job->sweep.family,
                              .interval_ns = job->request->interval_ms * NS_PER_MS};
    for (char *const *word = job->request->command; word && *word; word++)
        APPEND(arena, report->command, *word);
    attachment_describe(&job->attachment, arena, report);
    if (job->plan.request.cpus)
        report->cpus = cpuset_text(job->plan.request.cpus, arena);
    report->has_all_cpus = report->cpus && !job->request->cpu_list;
    EACH (cgroup, job->plan.request.cgroups)
        APPEND(arena, report->cgroups, cgroup->name);
    if (report->passes > 1 && job->plan.reference != NOWHERE)
        report->reference = job->plan.request.reference->name;
}

static bool make_report(const struct measurement *self, struct error *error)
{
    const struct job *job = self->job;
    struct report *report = self->report;
    struct arena *arena = job->machine.arena;
    tally_rows(&self->tally, NULL, self->combined, report->counts.items);
    if (!report->runs.items[0].elapsed_ns)
        tally_mark_off(&report->counts);
    for (size_t i = 0; report->passes > 1 && i < report->counts.count; i++) {
        const size_t pass = (size_t)self->tally.recipes.items[i].pass;
        if (pass < report->runs.count)
            APPEND(arena, report->runs.items[pass].counts, report->counts.items[i]);
    }
    report->metrics.items = NEW(arena, struct metric, self->tally.ratios.count);
    if (report->metrics.items)
        report->metrics.count =
            tally_metrics(&self->tally, report->counts.items, report->runs.items[0].elapsed_ns,
                          report->metrics.items);
    gather_warnings(job, report);
    if (job->plan.request.by_task)
        breakdown_apply(job, &self->execution.census, &self->tally, self->combined, report);
    if (job->attachment.scopes.count && !report->interval_ns &&
        !layout_attached_totals(job, self->combined, report, error))
        return false;
    if (report->passes == 1)
        report->runs.items[0].counts = report->counts;
    judge_ending(self);
    judge_spread(job, report);
    judge_timing(self);
    return arena_ok(arena, error);
}

static void detach(struct measurement *self)
{
    counters_close(&self->execution.counters);
    attachment_close(&self->job->attachment);
}

/* The rows depend on which threads there are, so this comes before they are laid out. */
static bool attach(struct measurement *self, struct error *error)
{
    struct job *job = self->job;
    if (!job->plan.request.attaches)
        return true;
    if (self->report->passes > 1)
        return fail(error, ERROR_INVALID,
                    "a running task can't be run again, and these events need %d passes",
                    self->report->passes) ||
               with_hint(error, "name fewer events, or choose another mode of --multiplex");
    return attachment_open(&job->attachment, &self->execution.counters, &job->machine, &job->plan,
                           job->splits, error);
}

bool measure(struct job *job, const struct surroundings *surroundings,
             const struct observer *observer, struct report *report, struct error *error)
{
    struct arena *arena = job->machine.arena;
    const struct request *request = job->request;
    struct input input = {0};
    struct control control = {0};
    struct measurement self = {.job = job,
                               .report = report,
                               .execution = {.job = job,
                                             .surroundings = surroundings,
                                             .observer = observer,
                                             .input = &input,
                                             .control = &control,
                                             .series = request->interval_ms ? &self.series : NULL}};
    begin_report(job, report);
    if (report->passes > 1 && !request->command && !request->timeout_ms &&
        !request_attaches(request))
        return fail(error, ERROR_INVALID, "these events need %d passes, and nothing would end one",
                    report->passes) ||
               with_hint(error, "name a command, or give --timeout");
    if (report->passes > 1 && request->interval_ms)
        return fail(error, ERROR_INVALID, "-I follows one run, and these events need %d passes",
                    report->passes) ||
               with_hint(error, "name fewer events, or choose another mode of --multiplex");
    if (!attach(&self, error) || !layout_rows(job, &self.tally, error)) {
        detach(&self);
        return false;
    }
    report->counts.count = self.tally.recipes.count;
    report->counts.items = NEW(arena, struct row, report->counts.count);
    if (report->passes > 1)
        self.combined = NEW(arena, struct reading, plan_snapshot_size(&job->plan));
    if (request->interval_ms)
        series_open(&self.series, arena, &self.tally, plan_snapshot_size(&job->plan));

    const bool counted = arena_ok(arena, error) &&
                         control_open(&control, arena, request->control, error) &&
                         (!request->strict || try_passes(&self, error)) &&
                         (report->passes == 1 || !request->command || input_open(&input, error)) &&
                         run_passes(&self, error);
    input_close(&input);
    control_close(&control);
    detach(&self);
    return report->runs.count && make_report(&self, error) && counted;
}

void measure_identify(const struct job *job, struct report *report)
{
    struct utsname names = {0};
    uname(&names);
    report->machine.host = arena_copy(job->machine.arena, names.nodename);
    report->machine.kernel = arena_copy(job->machine.arena, names.release);
    report->machine.cpu = machine_cpu_name(&job->machine);
}
