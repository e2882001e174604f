/* The collector of --simulate: runs the command under Callgrind, and takes its counts. */
#include "result/split.h"
#include "run/collector.h"
#include "run/valgrind/function_split.h"
#include "run/valgrind/totals.h"
#include "run/valgrind/valgrind.h"

struct simulation {
    struct collector collector;
    const char *program;  /* as the user named it */
    struct arena scratch; /* for one run */
    struct tmpdir tmpdir;
    struct sim_functions functions;
    struct sim_totals totals;
    bool has_survivor;
};

/* Makes the workload Valgrind, running the workload's command. */
static bool open_simulation(struct collector *collector, struct workload *workload,
                            struct error *error)
{
    struct simulation *self = (struct simulation *)collector;
    self->program = workload->argv[0];
    const int cause = valgrind_foresee_exec(&self->scratch, workload);
    if (cause)
        return workload_explain(self->program, cause, error);
    const struct job *job = collector->counting->job;
    self->functions = sim_functions_new(&self->scratch);
    if (!tmpdir_open(&self->tmpdir, &self->scratch, simulated_counts(&job->events),
                     job_splits(job, SCOPE_FUNCTION) ? &self->functions : NULL, error))
        return false;
    collector->fd = self->tmpdir.watch;
    char *const *argv = valgrind_command(&self->tmpdir, workload, error);
    if (!argv)
        return false;
    workload->argv = argv;
    workload->environment = valgrind_environment(&self->scratch, &workload->variables);
    return arena_ok(&self->scratch, error);
}

static void poll_simulation(struct collector *collector)
{
    tmpdir_update(&((struct simulation *)collector)->tmpdir);
}

static bool finish_simulation(struct collector *collector, const struct workload *workload,
                              struct error *error)
{
    struct simulation *self = (struct simulation *)collector;
    const struct job *job = collector->counting->job;
    struct arena *arena = job->machine.arena;
    const struct exit_status exit_status = workload->exit_status;
    self->has_survivor = workload_survivor(workload) != NULL;
    tmpdir_finish(&self->tmpdir);
    if (!arena_ok(&self->scratch, error) ||
        !sim_totals_gather(arena, &self->tmpdir, self->has_survivor, &self->totals, error))
        return false;
    if (!self->totals.version && !exit_status.signal && !exit_status.timed_out)
        return fail(error, exit_status.code == 126 ? ERROR_CANNOT_RUN : ERROR_SYSTEM,
                    "Valgrind could not start '%s', and exited with status %d", self->program,
                    exit_status.code);
    sim_total_read(arena, &self->totals.total,
                   collector->counting->snapshot + plan_collector_slot(job->plan, 0));
    return true;
}

static void close_simulation(struct collector *collector)
{
    struct simulation *self = (struct simulation *)collector;
    tmpdir_close(&self->tmpdir, self->has_survivor);
    sim_functions_close(&self->functions);
    arena_free(&self->scratch);
    self->has_survivor = false;
}

static void split_by_program(const struct simulation *self, struct report *report)
{
    const struct job *job = self->collector.counting->job;
    struct arena *arena = job->machine.arena;
    struct reading *snapshot = NEW(arena, struct reading, plan_snapshot_size(job->plan));
    struct split split;
    if (!split_init(&split, arena, self->collector.aggregation, report,
                    self->totals.programs.count))
        return;
    for (size_t i = 0; i < self->totals.programs.count; i++) {
        const struct sim_total *program = &self->totals.programs.items[i];
        struct part part = {
            .ancestry = {.serial = (uint32_t)i + 1, .processes = program->processes},
            .snapshot = snapshot};
        scope_set_text(&part.scope, SCOPE_COMM, program->program);
        sim_total_read(arena, program, snapshot + plan_collector_slot(job->plan, 0));
        split_set_part(&split, i, &part);
    }
    split_finish(&split, WHOLE_IN_TOTALS);
}

static void report_simulation(struct collector *collector, const struct reading *snapshot,
                              struct report *report)
{
    const struct simulation *self = (struct simulation *)collector;
    const struct job *job = collector->counting->job;
    const char *version = self->totals.version ? self->totals.version : "unknown";
    (void)snapshot;
    report->simulator = (struct simulator){"callgrind", version, SIMULATED_CACHES};
    EACH (warning, self->totals.warnings)
        report_warn(job->machine.arena, report, *warning);
    if (job_splits(job, SCOPE_COMM) && self->totals.programs.count)
        split_by_program(self, report);
    else if (self->totals.functions.count)
        sim_functions_split(collector, &self->totals, report);
}

const struct collector_ops valgrind_collector = {
    .size = sizeof(struct simulation),
    .open = open_simulation,
    .poll = poll_simulation,
    .finish = finish_simulation,
    .close = close_simulation,
    .report = report_simulation,
};
