#include "run/measure.h"

#include <sys/utsname.h>

#include "base/text.h"
#include "run/await.h"
#include "run/layout.h"
#include "run/losses.h"
#include "sys/process.h"

struct measurement {
    struct job *job;
    const struct surroundings *surroundings;
    const struct observer *observer;
    struct tally tally;
    struct counters counters;
    struct target *target; /* NULL with no command */
    struct reading *snapshot;
    struct run run;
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

/*
 * Inherited counters can be opened on ourselves, stopped, and start in the target at its exec. A
 * pinned one can't: its failure to find a counter shows only in the task it was opened on.
 */
static bool needs_pid(const struct job *job)
{
    EACH (group, job->plan.groups)
        EACH (member, group->members)
            if (member->term->modifiers.pinned)
                return true;
    return job->request->no_inherit;
}

static void read_clocks(const struct measurement *self)
{
    const uint64_t times[TOOL_CLOCKS] = {
        [TOOL_ELAPSED] = self->run.elapsed_ns,
        [TOOL_USER] = self->run.user_ns,
        [TOOL_SYSTEM] = self->run.system_ns,
    };
    for (enum tool_clock clock = 0; clock < TOOL_CLOCKS; clock++) {
        struct reading *reading = &self->snapshot[plan_clock_slot(&self->job->plan, clock)];
        *reading = (struct reading){times[clock], times[TOOL_ELAPSED], times[TOOL_ELAPSED], {0}};
        if (clock != TOOL_ELAPSED && !self->target)
            reading->verdict = (struct verdict){
                STATUS_UNSUPPORTED, "it is the CPU time of a launched command; name one"};
    }
}

static void take_snapshot(const struct measurement *self)
{
    counters_read(&self->counters, self->snapshot);
    read_clocks(self);
}

static bool open_counters(struct measurement *self, struct error *error)
{
    struct job *job = self->job;
    if (self->target && needs_pid(job) && !target_hold(self->target, error))
        return false;
    const pid_t task = self->target ? self->target->pid : 0;
    if (!counters_open(&self->counters, &job->machine, &job->plan, &task, error))
        return false;
    if (self->observer->opened)
        self->observer->opened(self->observer->context, &self->counters);
    if (!job->request->strict)
        return true;
    take_snapshot(self);
    tally_rows(&self->tally, NULL, self->snapshot, self->run.counts.items);
    return rows_are_exact(&self->run.counts, error);
}

static bool count(struct measurement *self, struct error *error)
{
    const uint64_t timeout_ns = self->job->request->timeout_ms * NS_PER_MS;
    struct target *target = self->target;
    const uint64_t start = sys_now_ns();
    counters_start(&self->counters);
    if (target && !target_start(target, error))
        return false;
    await_end(self->surroundings, target, timeout_ns ? sys_now_ns() + timeout_ns : 0);
    counters_stop(&self->counters);
    self->run.elapsed_ns = sys_now_ns() - start;

    if (target) {
        self->run.user_ns = target->user_ns;
        self->run.system_ns = target->system_ns;
        self->run.ending = target->ending;
    }
    take_snapshot(self);
    if (target)
        losses_mark(&self->job->plan, target, self->snapshot);
    tally_rows(&self->tally, NULL, self->snapshot, self->run.counts.items);
    return true;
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

static bool make_report(const struct measurement *self, struct report *report, struct error *error)
{
    const struct job *job = self->job;
    struct arena *arena = job->machine.arena;
    for (char *const *word = job->request->command; word && *word; word++)
        APPEND(arena, report->command, *word);
    if (job->plan.request.cpus)
        report->cpus = cpuset_text(job->plan.request.cpus, arena);
    report->counts = self->run.counts;
    APPEND(arena, report->runs, self->run);
    report->metrics.items = NEW(arena, struct metric, self->tally.ratios.count);
    if (report->metrics.items)
        report->metrics.count = tally_metrics(&self->tally, report->counts.items,
                                              self->run.elapsed_ns, report->metrics.items);
    gather_warnings(job, report);
    return arena_ok(arena, error);
}

bool measure(struct job *job, const struct surroundings *surroundings,
             const struct observer *observer, struct report *report, struct error *error)
{
    struct arena *arena = job->machine.arena;
    struct target target = {
        .arena = arena, .surroundings = surroundings, .argv = job->request->command};
    struct measurement self = {.job = job,
                               .surroundings = surroundings,
                               .observer = observer,
                               .target = target.argv ? &target : NULL};
    if (!layout_rows(job, &self.tally, error))
        return false;
    self.snapshot = NEW(arena, struct reading, plan_snapshot_size(&job->plan));
    self.run.counts.count = self.tally.recipes.count;
    self.run.counts.items = NEW(arena, struct row, self.run.counts.count);
    *report = (struct report){.started = time(NULL)};

    const bool counted =
        arena_ok(arena, error) && open_counters(&self, error) && count(&self, error);
    counters_close(&self.counters);
    target_close(&target);
    return counted && make_report(&self, report, error);
}

void measure_identify(const struct job *job, struct report *report)
{
    struct utsname names = {0};
    uname(&names);
    report->machine.host = arena_copy(job->machine.arena, names.nodename);
    report->machine.kernel = arena_copy(job->machine.arena, names.release);
    report->machine.cpu = machine_cpu_name(&job->machine);
}
