#include "run/regions/regions.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/rows.h"
#include "run/regions/contention.h"

static const struct verdict not_of_thread = {
    STATUS_UNSUPPORTED,
    "a region is a part of one thread's work, and this is known only for a whole "
    "socket or command. For CPU time, count task-clock"};
static const struct verdict not_entered = {
    STATUS_NOT_COUNTED, "the region was not entered in this event's pass, or the pass was not run"};
static const char none_entered[] =
    "--regions: the command entered no region. It must call ctr_region_begin(), and a wrapper must "
    "pass on the variable " BOARD_VARIABLE;

bool regions_open(struct regions *regions, const struct job *job, struct error *error)
{
    if (plan_rotates(&job->plan))
        return fail(
                   error, ERROR_INVALID,
                   "these events would take turns at ctrstat's word, which regions can't follow") ||
               with_hint(error, "use '--multiplex passes', or name fewer events");
    return posting_open(&regions->posting, error);
}

bool regions_begin(struct regions *regions, struct job *job, struct counters *counters, pid_t task,
                   struct error *error)
{
    struct arena *arena = job->machine.arena;
    const struct plan *plan = &job->plan;
    const size_t slots = plan_snapshot_size(plan);
    if (!regions->refusals && !layout_rows(job, &regions->tally, error))
        return false;
    if (!regions->refusals)
        regions->refusals = NEW(arena, struct verdict, slots);
    regions->yielded = NEW(arena, struct verdict, slots);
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
                regions->refusals[slot] = counters->slots[slot].verdict;
    return posting_fill(&regions->posting, arena, counters, &regions->tally, error) &&
           yield_to_regions(counters, &job->machine, task, regions->yielded, error);
}

void regions_end(struct regions *regions, const struct job *job, const struct target *target,
                 struct reading *snapshot)
{
    static const struct verdict outlived = {STATUS_PARTIAL,
                                            "calls may be missing: a descendant was still running "
                                            "when the command ended. " WAIT_ALL_ADVICE};
    struct arena *arena = job->machine.arena;
    for (size_t slot = 0; slot < job->plan.counter_slots; slot++)
        if (regions->yielded[slot].reason)
            snapshot[slot] = (struct reading){.verdict = regions->yielded[slot]};
    const bool is_outlived = target_survivor(target);
    struct harvest harvest = harvest_take(arena, &regions->posting);
    if (is_outlived)
        harvest.verdict = verdict_weaker(harvest.verdict, outlived);
    posting_close(&regions->posting);
    APPEND(arena, regions->passes, (struct region_pass){regions->posting, harvest});
}

void regions_close(struct regions *regions)
{
    posting_close(&regions->posting);
}

static string_list names_of(struct arena *arena, const struct regions *regions)
{
    string_list names = {0};
    EACH (pass, regions->passes)
        EACH (crop, pass->harvest.crops)
            APPEND(arena, names, crop->name);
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

_Static_assert(offsetof(struct crop, name) == 0, "crops are searched as if they were names");

static const struct crop *find_crop(const struct region_pass *pass, const char *name)
{
    const struct harvest *harvest = &pass->harvest;
    return harvest->crops.count ? bsearch(&name, harvest->crops.items, harvest->crops.count,
                                          sizeof *harvest->crops.items, list_natural_order)
                                : NULL;
}

static struct verdict judge_calls(struct arena *arena, const struct crop *crop)
{
    const enum status status = crop->calls ? STATUS_PARTIAL : STATUS_NOT_COUNTED;
    if (crop->open)
        return (struct verdict){status,
                                arena_printf(arena,
                                             "the region '%s' was left open in %" PRIu64
                                             " thread%s, and only finished calls are counted",
                                             crop->name, crop->open, crop->open == 1 ? "" : "s")};
    if (crop->was_refused)
        return (struct verdict){status, "calls that were nested too deep are not counted"};
    return crop->calls ? (struct verdict){0}
                       : (struct verdict){status, "no call of the region was finished"};
}

static struct verdict judge_counter(struct arena *arena, const struct crop *crop, size_t counter)
{
    if (!(crop->missing >> counter & 1))
        return (struct verdict){0};
    const bool has_some = crop->present >> counter & 1;
    const int cause = crop->cause;
    const bool is_denied = cause == EACCES || cause == EPERM;
    return (struct verdict){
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
                             : strerror(cause))};
}

static void fill_snapshot(struct arena *arena, const struct region_pass *pass,
                          const struct crop *crop, struct reading *snapshot)
{
    const struct verdict verdict = verdict_weaker(judge_calls(arena, crop), pass->harvest.verdict);
    for (size_t i = 0; i < pass->posting.counter_count; i++) {
        const struct board_column *column = &crop->columns[i];
        snapshot[pass->posting.slots[i]] =
            (struct reading){.value = column->value,
                             .enabled_ns = column->enabled_ns,
                             .running_ns = column->enabled_ns - column->waited_ns,
                             .verdict = verdict_weaker(verdict, judge_counter(arena, crop, i))};
    }
}

static struct calls calls_of(const struct crop *crop, struct source source)
{
    struct calls calls = {.finished = crop->calls, .open = crop->open};
    if (source.column == NOWHERE)
        return calls;
    const struct moments each = crop->columns[source.column].per_call;
    const double scale = source.scale;
    calls.each = (struct moments){each.count, each.mean * scale, each.squares * scale * scale,
                                  each.min * scale, each.max * scale};
    return calls;
}

static void make_rows(const struct regions *regions, const struct job *job, const char *name,
                      struct reading *snapshot, struct row *rows)
{
    struct arena *arena = job->machine.arena;
    const struct tally *tally = &regions->tally;
    for (size_t slot = 0; slot < plan_snapshot_size(&job->plan); slot++)
        snapshot[slot] = (struct reading){.verdict = regions->refusals[slot]};
    EACH (pass, regions->passes) {
        const struct crop *crop = find_crop(pass, name);
        if (crop)
            fill_snapshot(arena, pass, crop, snapshot);
    }
    tally_rows(tally, NULL, snapshot, rows);
    struct calls *calls = NEW(arena, struct calls, tally->recipes.count);
    for (size_t i = 0; calls && i < tally->recipes.count; i++) {
        const size_t index = (size_t)tally->recipes.items[i].pass;
        const struct region_pass *pass =
            index < regions->passes.count ? &regions->passes.items[index] : NULL;
        const struct crop *crop = pass ? find_crop(pass, name) : NULL;
        if (crop)
            calls[i] = calls_of(crop, pass->posting.sources[i]);
        scope_set_text(&rows[i].scope, SCOPE_REGION, name);
        rows[i].calls = &calls[i];
    }
}

static void add_rows(const struct regions *regions, const struct job *job, const string_list *names,
                     struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct arena *arena = job->machine.arena;
    const size_t events = regions->tally.recipes.count;
    const size_t stride = 1 + names->count;
    struct reading *snapshot = NEW(&scratch, struct reading, plan_snapshot_size(&job->plan));
    struct row *made = NEW(&scratch, struct row, events);
    struct metric *ratios = NEW(&scratch, struct metric, regions->tally.ratios.count);
    struct row *rows = NEW(arena, struct row, events * stride);
    arena->failed |= scratch.failed;
    if (!snapshot || !made || !ratios || !rows || arena->failed)
        return;
    metric_list metrics = {0};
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
        tally_interleave(arena, &regions->tally, made, ratios, stride, place, report);
        for (size_t i = 0; report->passes > 1 && i < events; i++) {
            const size_t pass = (size_t)regions->tally.recipes.items[i].pass;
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
        EACH (warning, pass->harvest.warnings)
            report_warn(arena, report, *warning);
        if (pass->harvest.verdict.reason)
            report_warn(arena, report, pass->harvest.verdict.reason);
        const size_t most = report->warnings.count + 10; /* the rows tell of the rest */
        EACH (crop, pass->harvest.crops)
            if (crop->open && report->warnings.count < most)
                report_warn(arena, report, judge_calls(arena, crop).reason);
    }
    regions->passes.count = 0;
}
