#include "job/layout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "job/places.h"
#include "job/ratios.h"

struct keyed_slot {
    struct scope scope;
    size_t term, slot;
    int pass, cpu;
    bool is_rotated_watchpoint;
};

typedef ARRAY(struct keyed_slot) keyed_list;

static int by_scope(const void *a, const void *b)
{
    return scope_compare(&((const struct keyed_slot *)a)->scope,
                         &((const struct keyed_slot *)b)->scope);
}

static bool is_split_by_pmu(const struct job *job, const struct encoding *encoding)
{
    const struct request *request = job->request;
    if (encoding_is_uncore(encoding))
        return request->no_merge || job_splits(job, SCOPE_BOX);
    return encoding->on_one_core_type && request->no_merge && !request->hybrid_merge;
}

static struct scope scope_of(struct job *job, const struct event *event,
                             const struct encoding *encoding, struct site site)
{
    struct scope scope = {0};
    if (site.task != NO_TASK && job->attachment.scopes.count)
        scope = job->attachment.scopes.items[site.task];
    if (site.cgroup)
        scope_set_text(&scope, SCOPE_CGROUP, site.cgroup->name);
    if (site.cpu != ANY_CPU)
        places_locate(job, event, encoding, site.cpu, &scope);
    if (is_split_by_pmu(job, encoding))
        scope_set_text(&scope, SCOPE_BOX, encoding->pmu_name);
    return scope;
}

static keyed_list slots_of(struct arena *scratch, struct job *job, size_t event)
{
    const struct plan *plan = &job->plan;
    keyed_list keyed = {0};
    EACH (placement, plan->events[event].placements) {
        const struct group *group = &plan->groups.items[placement->group];
        const struct encoding *encoding = &group->members.items[placement->member].encoding;
        for (size_t i = 0; i < group->sites.count; i++)
            APPEND(scratch, keyed,
                   (struct keyed_slot){
                       scope_of(job, &job->events.items[event], encoding, group->sites.items[i]),
                       placement->term, plan_slot(group, i, placement->member),
                       plan_pass_of(plan, group), group->sites.items[i].cpu,
                       plan_rotates_watchpoint(plan, group)});
    }
    SORT(keyed, by_scope);
    return keyed;
}

/* For a counter, or for its turn in a rotation of ours. */
static bool may_wait(const struct plan *plan, const struct sum *sum)
{
    const struct group *group = NULL;
    EACH (slot, sum->slots) {
        if (!group || *slot < group->first_slot || *slot >= plan_group_end(group))
            group = plan_group_of(plan, *slot);
        if (plan_group_has_hardware(group) || (plan_rotates(plan) && group->set != EVERY_SET))
            return true;
    }
    return false;
}

static void describe_sum(struct job *job, const struct term *term, struct sum *sum, struct row *row)
{
    struct arena *arena = job->machine.arena;
    const struct encoding *first = term->parts.items;
    sum->scale = term->scale;
    sum->is_level = term->is_level;
    sum->is_unscaled = job->request->no_scale;
    sum->is_averaged = term->is_averaged;
    if (!sum->slots.count) {
        row->verdict = (struct verdict){
            STATUS_UNSUPPORTED,
            row->scope.keys
                ? arena_printf(arena, "needs %s, which is not split in this way", term->name)
            : term->cpus ? "its cpu term names none of the chosen CPUs that have its PMU"
                         : "none of the chosen CPUs has this event's PMU"};
        return;
    }
    if (first && first->on_one_core_type && !job->request->system_wide) {
        sum->pool = is_split_by_pmu(job, first) ? 1 : term->parts.count;
        sum->misses_cores = sum->pool < machine_core_types(&job->machine);
    }
    if (first && !encoding_is_uncore(first) && job->plan.request.by_task) {
        sum->pool = sum->slots.count;
        sum->never_waits = !may_wait(&job->plan, sum);
    }
    const bool by_cgroup = term->cgroup || job->plan.request.cgroups.count;
    if (first && !encoding_is_uncore(first) && !sum->pool && !sum->is_level &&
        (by_cgroup || job->plan.request.attaches)) {
        sum->pool = 1;
        sum->is_of_cgroup = by_cgroup;
        sum->never_waits = by_cgroup && !may_wait(&job->plan, sum);
    }
    if (term_is_uncore(term) && by_cgroup)
        row_add_note(arena, row,
                     "socket-wide: counts all that ran on the machine, not a cgroup alone");
    else if (term_is_uncore(term) && !job->request->system_wide)
        row_add_note(arena, row,
                     "socket-wide: counts all that ran on the machine, not the command alone");
    else if (term_is_uncore(term) && job->request->cpu_list)
        row_add_note(arena, row, "socket-wide: counts all that ran on the chosen CPUs' sockets");
    if (term->is_level)
        row_add_note(arena, row, "a level, as read at the end, and not a count over the run");
    if (term->is_averaged && sum->slots.count > 1)
        row_add_note(arena, row,
                     arena_printf(arena,
                                  "a clock, so the average of its %zu boxes and not their sum",
                                  sum->slots.count));
}

/* A rate adds up over boxes, and a ratio of counts does not. step[-1] ends the divisor. */
static bool has_no_sum(const struct event *event)
{
    EACH (step, event->formula) {
        if (step->operation != OP_DIVIDE || step[-1].operation == OP_NUMBER)
            continue;
        if (step[-1].operation != OP_EVENT ||
            !event->operands.items[step[-1].operand].is_tool_clock)
            return true;
    }
    return event->term.is_averaged;
}

static uint32_t cpus_among(const struct keyed_slot *slot, const struct keyed_slot *end)
{
    const uint32_t shared_keys = (1U << SCOPE_CPU) - (1U << SCOPE_NODE);
    if (slot == end || !(slot->scope.keys & shared_keys))
        return 0;
    struct cpuset seen = {0};
    uint32_t count = 0;
    for (; slot != end; slot++) {
        count += !cpuset_has(&seen, slot->cpu);
        cpuset_add(&seen, slot->cpu);
    }
    return count;
}

/* The recipe for the slots from first up to end, which have one scope. */
static struct recipe make_recipe(struct job *job, const struct event *event,
                                 const struct keyed_slot *first, const struct keyed_slot *end)
{
    struct arena *arena = job->machine.arena;
    const term_list terms = event_terms(event);
    struct recipe recipe = {
        .row = {.event = event->name,
                .domain = event->term.modifiers.domain,
                .verdict = job->plan.events[event - job->events.items].verdict,
                .unit = event->term.unit ? event->term.unit : "",
                .note = event->term.note,
                .stands_in_for = event->stands_in_for,
                .formula = event->definition,
                .is_metric = event->is_metric,
                .subtracts = !event->is_metric && tally_subtracts(&event->formula),
                .is_ratio = !event->is_metric && tally_is_ratio(&event->formula),
                .is_level = event->term.is_level},
        .formula = event->formula.count ? &event->formula : NULL};
    if (first != end)
        recipe.row.scope = first->scope;
    else if (event->term.cgroup && !event->term.is_tool_clock)
        scope_set_text(&recipe.row.scope, SCOPE_CGROUP, event->term.cgroup->name);
    recipe.row.cpus = cpus_among(first, end);
    recipe.row.is_cpu_time = !event->is_metric && !recipe.formula && term_is_cpu_time(&event->term);
    EACH (term, terms) {
        recipe.row.is_narrowed |= term->narrowed != NULL;
        recipe.row.is_socket_wide |= term_is_uncore(term);
    }
    recipe.row.is_averaged = scope_has(&recipe.row.scope, SCOPE_BOX)
                                 ? has_no_sum(event)
                                 : event->term.is_averaged || (event->term.is_tool_clock &&
                                                               event->term.clock == TOOL_ELAPSED);
    if (!status_has_value(recipe.row.verdict.status))
        return recipe;
    recipe.sums = NEW(arena, struct sum, terms.count);
    recipe.sum_count = recipe.sums ? terms.count : 0;
    for (; recipe.sums && first != end; first++) {
        APPEND(arena, recipe.sums[first->term].slots, first->slot);
        recipe.pass = MAX(recipe.pass, first->pass);
        if (first->is_rotated_watchpoint)
            row_add_note(
                arena, &recipe.row,
                "a watchpoint slows each access that it sees a thousandfold, so an estimate made "
                "from turns can be far off, however long the run. Use '--multiplex passes'");
    }
    for (size_t i = 0; recipe.sums && i < terms.count; i++) {
        const struct term *term = &terms.items[i];
        if (term->is_tool_clock)
            APPEND(arena, recipe.sums[i].slots,
                   plan_clock_slot(&job->plan, recipe.pass, term->clock));
        for (enum sim_count count = 0; term->simulated >> count; count++)
            if (term->simulated >> count & 1)
                APPEND(arena, recipe.sums[i].slots, plan_simulated_slot(&job->plan, count));
        describe_sum(job, term, &recipe.sums[i], &recipe.row);
    }
    return recipe;
}

static void add_rows(struct job *job, size_t index, struct tally *tally)
{
    struct arena *arena = job->machine.arena;
    const struct event *event = &job->events.items[index];
    SCOPED_ARENA scratch = {0};
    const keyed_list keyed = slots_of(&scratch, job, index);
    if (!keyed.count)
        APPEND(arena, tally->recipes, make_recipe(job, event, NULL, NULL));
    for (size_t first = 0, end = 0; first < keyed.count; first = end) {
        while (end < keyed.count && by_scope(&keyed.items[first], &keyed.items[end]) == 0)
            end++;
        APPEND(arena, tally->recipes,
               make_recipe(job, event, keyed.items + first, keyed.items + end));
    }
    arena->failed |= scratch.failed;
}

bool layout_rows(struct job *job, struct tally *tally, struct error *error)
{
    struct arena *arena = job->machine.arena;
    size_t *first_rows = NEW(arena, size_t, job->events.count + 1);
    *tally = (struct tally){0};
    if (!places_check(job, error))
        return false;
    if (!first_rows)
        return fail_memory(error);
    for (size_t i = 0; i < job->events.count; i++) {
        add_rows(job, i, tally);
        first_rows[i + 1] = tally->recipes.count;
    }
    ratios_add(arena, &job->events, first_rows, tally);
    return arena_ok(arena, error);
}

static void number_tasks(const struct job *job, const row_list *rows)
{
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        EACH (row, event) {
            if (!scope_has(&row->scope, SCOPE_COMM))
                continue;
            row->lineage.serial = (uint32_t)(row - event.items) + 1;
            if (!scope_has(&row->scope, SCOPE_PID))
                row->lineage.processes = attachment_count_processes(&job->attachment, &row->scope);
        }
    }
}

bool layout_attached_totals(const struct job *job, const struct reading *snapshot,
                            struct report *report, struct error *error)
{
    struct arena *arena = job->machine.arena;
    struct job whole = *job;
    struct tally tally;
    whole.attachment.scopes.count = 0;
    if (!layout_rows(&whole, &tally, error))
        return false;
    struct row *rows = NEW(arena, struct row, tally.recipes.count);
    struct metric *metrics = NEW(arena, struct metric, tally.ratios.count);
    if (!arena_ok(arena, error))
        return false;
    const uint64_t elapsed_ns = report->runs.items[0].elapsed_ns;
    tally_rows(&tally, NULL, snapshot, rows);
    report->totals = (row_list){.items = rows, .count = tally.recipes.count};
    if (!elapsed_ns)
        tally_mark_off(&report->totals);
    report->total_metrics =
        (metric_list){.items = metrics, .count = tally_metrics(&tally, rows, elapsed_ns, metrics)};
    number_tasks(job, &report->counts);
    return true;
}
