#include "run/regions/regions.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/rows.h"
#include "run/regions/contention.h"

static const struct count_status not_of_thread = {
    .code = STATUS_UNSUPPORTED,
    .reason = "a region is a part of one thread's work, and this is known only for a whole "
              "socket or command. For CPU time, count task-clock"};
static const struct count_status not_entered = {
    .code = STATUS_NOT_COUNTED,
    .reason = "the region was not entered in this event's pass, or the pass was not run"};
static const char none_entered[] =
    "--regions: the command entered no region. It must call ctr_region_begin(), and a wrapper must "
    "pass on the variable " REGIONS_VARIABLE;

bool regions_open(struct regions *regions, const struct job *job, struct error *error)
{
    if (plan_is_time_sliced(&job->plan))
        return fail(
                   error, ERROR_INVALID,
                   "these events would take turns at ctrstat's word, which regions can't follow") ||
               with_hint(error, "use '--multiplex passes', or name fewer events");
    return shm_server_open(&regions->server, error);
}

bool regions_begin(struct regions *regions, struct job *job, struct counters *counters, pid_t task,
                   struct error *error)
{
    struct arena *arena = job->machine.arena;
    const struct plan *plan = &job->plan;
    const size_t slots = plan_snapshot_size(plan);
    if (!regions->refusals && !rows_specify(job, &regions->aggregation, error))
        return false;
    if (!regions->refusals)
        regions->refusals = NEW(arena, struct count_status, slots);
    regions->yielded = NEW(arena, struct count_status, slots);
    if (!regions->refusals || !regions->yielded)
        return fail_memory(error);
    for (size_t slot = 0; counters->set == 0 && slot < slots; slot++)
        regions->refusals[slot] =
            slot < plan->counter_slots || (slot - plan->counter_slots) % TOOL_CLOCKS == TOOL_ELAPSED
                ? not_entered
                : not_of_thread;
    EACH (group, plan->groups)
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
            if (!plan_counts_tasks(group))
                regions->refusals[slot] = not_of_thread;
            else if (plan_pass_of(plan, group) == counters->set && counters->slots[slot].fd < 0)
                regions->refusals[slot] = counters->slots[slot].status;
    return shm_server_fill(&regions->server, arena, counters, &regions->aggregation, error) &&
           yield_to_regions(counters, &job->machine, task, regions->yielded, error);
}

void regions_end(struct regions *regions, const struct job *job, const struct workload *workload,
                 struct reading *snapshot)
{
    static const struct count_status outlived = {
        .code = STATUS_PARTIAL,
        .reason = "calls may be missing: a descendant was still running "
                  "when the command ended. " WAIT_ALL_ADVICE};
    struct arena *arena = job->machine.arena;
    for (size_t slot = 0; slot < job->plan.counter_slots; slot++)
        if (regions->yielded[slot].reason)
            snapshot[slot] = (struct reading){.status = regions->yielded[slot]};
    const bool is_outlived = workload_survivor(workload);
    struct region_totals collected = shm_collect(arena, &regions->server);
    if (is_outlived)
        collected.status = status_weaker(collected.status, outlived);
    shm_server_close(&regions->server);
    APPEND(arena, regions->passes, (struct region_pass){regions->server, collected});
}

void regions_close(struct regions *regions)
{
    shm_server_close(&regions->server);
}

static string_list names_of(struct arena *arena, const struct regions *regions)
{
    string_list names = {0};
    EACH (pass, regions->passes)
        EACH (total, pass->collected.totals)
            APPEND(arena, names, total->name);
    if (!names.count)
        return names;
    SORT(names, list_natural_order);
    size_t count = 1;
    EACH (name, names)
        if (strcmp(*name, names.items[count - 1]) != 0)
            names.items[count++] = *name;
    names.count = count;
    return names;
}

_Static_assert(offsetof(struct region_total, name) == 0,
               "crops are searched as if they were names");

static const struct region_total *find_total(const struct region_pass *pass, const char *name)
{
    const struct region_totals *collected = &pass->collected;
    return collected->totals.count
               ? bsearch(&name, collected->totals.items, collected->totals.count,
                         sizeof *collected->totals.items, list_natural_order)
               : NULL;
}

static struct count_status judge_calls(struct arena *arena, const struct region_total *total)
{
    const enum status status = total->calls ? STATUS_PARTIAL : STATUS_NOT_COUNTED;
    if (total->open)
        return status_new(status,
                          arena_printf(arena,
                                       "the region '%s' was left open in %" PRIu64
                                       " thread%s, and only finished calls are counted",
                                       total->name, total->open, total->open == 1 ? "" : "s"));
    if (total->was_refused)
        return status_new(status, "calls that were nested too deep are not counted");
    return total->calls ? (struct count_status){0}
                        : status_new(status, "no call of the region was finished");
}

static struct count_status judge_counter(struct arena *arena, const struct region_total *total,
                                         size_t counter)
{
    if (!(total->missing >> counter & 1))
        return (struct count_status){0};
    const bool has_some = total->present >> counter & 1;
    const int cause = total->cause;
    const bool is_denied = cause == EACCES || cause == EPERM;
    return status_new(
        has_some    ? STATUS_PARTIAL
        : is_denied ? STATUS_DENIED
                    : STATUS_NOT_COUNTED,
        arena_printf(
            arena, "%s could not open or read %s own counter: %s",
            has_some ? "a lower bound: some threads" : "the thread", has_some ? "their" : "its",
            cause == EMFILE ? "each thread needs a descriptor for each event. Raise 'ulimit -n'"
            : cause == ENOSPC || cause == EBUSY ? "the hardware's were all in use"
            : is_denied      ? "it has less privilege than ctrstat. Try --all-user"
            : cause == EBADF ? "the program closed its descriptor"
                             : strerror(cause)));
}

static void fill_snapshot(struct arena *arena, const struct region_pass *pass,
                          const struct region_total *total, struct reading *snapshot)
{
    const struct count_status status =
        status_weaker(judge_calls(arena, total), pass->collected.status);
    for (size_t i = 0; i < pass->server.counter_count; i++) {
        const struct shm_column *column = &total->columns[i];
        snapshot[pass->server.slots[i]] =
            (struct reading){.value = column->value,
                             .enabled_ns = column->enabled_ns,
                             .running_ns = column->enabled_ns - column->waited_ns,
                             .status = status_weaker(status, judge_counter(arena, total, i))};
    }
}

static struct calls calls_of(const struct region_total *total, struct per_call_source source)
{
    struct calls calls = {.finished = total->calls, .open = total->open};
    if (source.column == NOWHERE)
        return calls;
    const struct running_stats each = total->columns[source.column].per_call;
    const double scale = source.scale;
    calls.each = (struct running_stats){each.count, each.mean * scale, each.squares * scale * scale,
                                        each.min * scale, each.max * scale};
    return calls;
}

static void make_rows(const struct regions *regions, const struct job *job, const char *name,
                      struct reading *snapshot, struct row *rows)
{
    struct arena *arena = job->machine.arena;
    const struct aggregation *aggregation = &regions->aggregation;
    for (size_t slot = 0; slot < plan_snapshot_size(&job->plan); slot++)
        snapshot[slot] = (struct reading){.status = regions->refusals[slot]};
    EACH (pass, regions->passes) {
        const struct region_total *total = find_total(pass, name);
        if (total)
            fill_snapshot(arena, pass, total, snapshot);
    }
    aggregate_rows(aggregation, NULL, snapshot, rows);
    struct calls *calls = NEW(arena, struct calls, aggregation->row_specs.count);
    for (size_t i = 0; calls && i < aggregation->row_specs.count; i++) {
        const size_t index = (size_t)aggregation->row_specs.items[i].pass;
        const struct region_pass *pass =
            index < regions->passes.count ? &regions->passes.items[index] : NULL;
        const struct region_total *total = pass ? find_total(pass, name) : NULL;
        if (total)
            calls[i] = calls_of(total, pass->server.sources[i]);
        scope_set_text(&rows[i].scope, SCOPE_REGION, name);
        rows[i].calls = &calls[i];
    }
}

static void add_rows(const struct regions *regions, const struct job *job, const string_list *names,
                     struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct arena *arena = job->machine.arena;
    const size_t events = regions->aggregation.row_specs.count;
    const size_t stride = 1 + names->count;
    struct reading *snapshot = NEW(&scratch, struct reading, plan_snapshot_size(&job->plan));
    struct row *made = NEW(&scratch, struct row, events);
    struct shadow_metric *ratios =
        NEW(&scratch, struct shadow_metric, regions->aggregation.ratios.count);
    struct row *rows = NEW(arena, struct row, events * stride);
    arena->failed |= scratch.failed;
    if (!snapshot || !made || !ratios || !rows || arena->failed)
        return;
    shadow_metric_list metrics = {0};
    for (size_t i = 0; i < events; i++)
        rows[i * stride] = report->counts.items[i];
    EACH (metric, report->metrics) {
        metric->row *= stride;
        APPEND(arena, metrics, *metric);
    }
    report->counts = (row_list){rows, events * stride, events * stride};
    report->metrics = metrics;
    for (size_t place = 1; place < stride; place++) {
        make_rows(regions, job, names->items[place - 1], snapshot, made);
        aggregate_interleave(arena, &regions->aggregation, made, ratios, stride, place, report);
        for (size_t i = 0; report->passes > 1 && i < events; i++) {
            const size_t pass = (size_t)regions->aggregation.row_specs.items[i].pass;
            if (pass < report->runs.count)
                APPEND(arena, report->runs.items[pass].counts, made[i]);
        }
    }
}

void regions_report(struct regions *regions, const struct job *job, struct report *report)
{
    struct arena *arena = job->machine.arena;
    const string_list names = names_of(arena, regions);
    if (names.count)
        add_rows(regions, job, &names, report);
    else
        report_warn(arena, report, none_entered);
    EACH (pass, regions->passes) {
        EACH (warning, pass->collected.warnings)
            report_warn(arena, report, *warning);
        if (pass->collected.status.reason)
            report_warn(arena, report, pass->collected.status.reason);
        const size_t most = report->warnings.count + 10; /* the rows tell of the rest */
        EACH (total, pass->collected.totals)
            if (total->open && report->warnings.count < most)
                report_warn(arena, report, judge_calls(arena, total).reason);
    }
    regions->passes.count = 0;
}
