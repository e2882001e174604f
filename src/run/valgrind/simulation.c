#include "run/valgrind/simulation.h"

#include "run/valgrind/command.h"

bool simulation_open(struct simulation *simulation, struct workload *workload, struct error *error)
{
    struct arena *scratch = &simulation->scratch;
    const int cause = valgrind_foresee_exec(scratch, workload->argv[0]);
    if (cause)
        return workload_explain(workload->argv[0], cause, error);
    if (!tmpdir_open(&simulation->tmpdir, scratch, error))
        return false;
    char *const *argv = valgrind_command(&simulation->tmpdir, workload->argv, error);
    if (!argv)
        return false;
    workload->argv = argv;
    workload->environment = valgrind_environment(scratch);
    return arena_ok(scratch, error);
}

struct pollfd simulation_pollfd(const struct simulation *simulation)
{
    return (struct pollfd){.fd = simulation->tmpdir.path ? simulation->tmpdir.watch : -1,
                           .events = POLLIN};
}

bool simulation_read(struct simulation *simulation, const struct job *job,
                     const struct workload *workload, struct reading *snapshot, struct error *error)
{
    struct arena *arena = job->machine.arena;
    struct sim_totals *outcome = &simulation->outcome;
    simulation->has_survivor = workload_survivor(workload) != NULL;
    tmpdir_update(&simulation->tmpdir);
    if (!arena_ok(&simulation->scratch, error) ||
        !sim_totals_gather(arena, &simulation->tmpdir, simulation->has_survivor, outcome, error))
        return false;
    if (!outcome->version && !workload->exit_status.signal && !workload->exit_status.timed_out)
        return fail(error, workload->exit_status.code == 126 ? ERROR_CANNOT_RUN : ERROR_SYSTEM,
                    "Valgrind could not start '%s', and exited with status %d",
                    job->request->command[0], workload->exit_status.code);
    sim_total_read(arena, &outcome->total, snapshot + plan_simulated_slot(&job->plan, 0));
    return true;
}

void simulation_close(struct simulation *simulation)
{
    tmpdir_close(&simulation->tmpdir, simulation->has_survivor);
    arena_free(&simulation->scratch);
    simulation->has_survivor = false;
}

static void split_by_program(const struct sim_totals *outcome, const struct job *job,
                             const struct aggregation *aggregation, struct report *report)
{
    struct arena *arena = job->machine.arena;
    const size_t events = aggregation->row_specs.count;
    const size_t programs = outcome->programs.count;
    struct reading *snapshot = NEW(arena, struct reading, plan_snapshot_size(&job->plan));
    struct row *own = NEW(arena, struct row, events);
    struct shadow_metric *ratios = NEW(arena, struct shadow_metric, aggregation->ratios.count);
    struct row *rows = NEW(arena, struct row, events * programs);
    if (arena->failed)
        return;
    report->totals = report->counts;
    report->total_metrics = report->metrics;
    report->counts = (row_list){.items = rows, .count = events * programs};
    report->metrics = (shadow_metric_list){0};
    for (size_t i = 0; i < programs; i++) {
        const struct sim_total *share = &outcome->programs.items[i];
        sim_total_read(arena, share, snapshot + plan_simulated_slot(&job->plan, 0));
        aggregate_rows(aggregation, NULL, snapshot, own);
        for (size_t event = 0; event < events; event++) {
            scope_set_text(&own[event].scope, SCOPE_COMM, share->program);
            own[event].ancestry =
                (struct ancestry){.serial = (uint32_t)i + 1, .processes = share->processes};
        }
        aggregate_interleave(arena, aggregation, own, ratios, programs, i, report);
    }
}

void simulation_describe(const struct simulation *simulation, const struct job *job,
                         const struct aggregation *aggregation, struct report *report)
{
    const struct sim_totals *outcome = &simulation->outcome;
    report->simulator = (struct simulator){
        SIMULATOR_NAME, outcome->version ? outcome->version : "unknown", SIMULATED_CACHES};
    EACH (warning, outcome->warnings)
        report_warn(job->machine.arena, report, *warning);
    if (job_splits(job, SCOPE_COMM) && outcome->programs.count)
        split_by_program(outcome, job, aggregation, report);
}
