#include "run/valgrind/simulation.h"

#include "run/valgrind/command.h"

bool simulation_open(struct simulation *simulation, struct target *target, struct error *error)
{
    struct arena *scratch = &simulation->scratch;
    const int cause = valgrind_foresee_exec(scratch, target->argv[0]);
    if (cause)
        return target_explain(target->argv[0], cause, error);
    if (!folder_open(&simulation->folder, scratch, error))
        return false;
    char *const *argv = valgrind_command(&simulation->folder, target->argv, error);
    if (!argv)
        return false;
    target->argv = argv;
    target->environment = valgrind_environment(scratch);
    return arena_ok(scratch, error);
}

struct pollfd simulation_awaits(const struct simulation *simulation)
{
    return (struct pollfd){.fd = simulation->folder.path ? simulation->folder.watch : -1,
                           .events = POLLIN};
}

bool simulation_read(struct simulation *simulation, const struct job *job,
                     const struct target *target, struct reading *snapshot, struct error *error)
{
    struct arena *arena = job->machine.arena;
    struct sim_outcome *outcome = &simulation->outcome;
    simulation->has_survivor = target_survivor(target) != NULL;
    folder_update(&simulation->folder);
    if (!arena_ok(&simulation->scratch, error) ||
        !sim_outcome_gather(arena, &simulation->folder, simulation->has_survivor, outcome, error))
        return false;
    if (!outcome->version && !target->ending.signal && !target->ending.timed_out)
        return fail(error, target->ending.code == 126 ? ERROR_CANNOT_RUN : ERROR_SYSTEM,
                    "Valgrind could not start '%s', and exited with status %d",
                    job->request->command[0], target->ending.code);
    sim_share_read(arena, &outcome->total, snapshot + plan_simulated_slot(&job->plan, 0));
    return true;
}

void simulation_close(struct simulation *simulation)
{
    folder_close(&simulation->folder, simulation->has_survivor);
    arena_free(&simulation->scratch);
    simulation->has_survivor = false;
}

static void split_by_program(const struct sim_outcome *outcome, const struct job *job,
                             const struct tally *tally, struct report *report)
{
    struct arena *arena = job->machine.arena;
    const size_t events = tally->recipes.count;
    const size_t programs = outcome->programs.count;
    struct reading *snapshot = NEW(arena, struct reading, plan_snapshot_size(&job->plan));
    struct row *own = NEW(arena, struct row, events);
    struct metric *ratios = NEW(arena, struct metric, tally->ratios.count);
    struct row *rows = NEW(arena, struct row, events * programs);
    if (arena->failed)
        return;
    report->totals = report->counts;
    report->total_metrics = report->metrics;
    report->counts = (row_list){.items = rows, .count = events * programs};
    report->metrics = (metric_list){0};
    for (size_t i = 0; i < programs; i++) {
        const struct sim_share *share = &outcome->programs.items[i];
        sim_share_read(arena, share, snapshot + plan_simulated_slot(&job->plan, 0));
        tally_rows(tally, NULL, snapshot, own);
        for (size_t event = 0; event < events; event++) {
            scope_set_text(&own[event].scope, SCOPE_COMM, share->program);
            own[event].lineage =
                (struct lineage){.serial = (uint32_t)i + 1, .processes = share->processes};
        }
        tally_interleave(arena, tally, own, ratios, programs, i, report);
    }
}

void simulation_describe(const struct simulation *simulation, const struct job *job,
                         const struct tally *tally, struct report *report)
{
    const struct sim_outcome *outcome = &simulation->outcome;
    report->simulator = (struct simulator){
        SIMULATOR_NAME, outcome->version ? outcome->version : "unknown", SIMULATED_CACHES};
    EACH (warning, outcome->warnings)
        report_warn(job->machine.arena, report, *warning);
    if (job_splits(job, SCOPE_COMM) && outcome->programs.count)
        split_by_program(outcome, job, tally, report);
}
