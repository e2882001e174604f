#include "job/rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "job/cpu_scope.h"
#include "job/shadow_metrics.h"

struct keyed_slot {
    struct scope scope;
    size_t term, slot;
    size_t site; /* its index among its group's */
    const struct member *member;
    int pass, cpu;
    bool is_rotated_watchpoint;
};

typedef ARRAY(struct keyed_slot) keyed_list;

static int by_scope(const void *a, const void *b)
{
    return scope_compare(&((const struct keyed_slot *)a)->scope,
                         &((const struct keyed_slot *)b)->scope);
}

static int by_scope_and_slot(const void *a, const void *b)
{
    const int order = by_scope(a, b);
    return order
               ? order
               : ORDER(((const struct keyed_slot *)a)->slot, ((const struct keyed_slot *)b)->slot);
}

static bool is_split_by_pmu(const struct job *job, const struct encoding *encoding)
{
    const struct request *request = job->request;
    if (encoding_is_uncore(encoding))
        return request->no_merge || job_splits(job, SCOPE_BOX);
    return encoding->on_one_core_type && request->no_merge && !request->hybrid_merge;
}

static struct scope scope_of(struct job *job, const struct event *event,
                             const struct member *member, struct site site)
{
    const struct encoding *encoding = &member->encoding;
    struct scope scope = {0};
    if (site.task != NO_TASK && job->attachment.scopes.count)
        scope = job->attachment.scopes.items[site.task];
    if (site.cgroup)
        scope_set_text(&scope, SCOPE_CGROUP, site.cgroup->name);
    if (site.cpu != ANY_CPU)
        places_locate(job, event, member, site.cpu, &scope);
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
        const struct member *member = &group->members.items[placement->member];
        for (size_t i = 0; i < group->sites.count; i++)
            APPEND(
                scratch, keyed,
                (struct keyed_slot){.scope = scope_of(job, &job->events.items[event], member,
                                                      group->sites.items[i]),
                                    .term = placement->term,
                                    .slot = plan_slot(group, i, placement->member),
                                    .site = i,
                                    .member = member,
                                    .pass = plan_pass_of(plan, group),
                                    .cpu = group->sites.items[i].cpu,
                                    .is_rotated_watchpoint = plan_rotates_watchpoint(plan, group)});
    }
    SORT(keyed, by_scope_and_slot);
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

static void add_uncore_notes(struct job *job, const struct term *term, struct row *row)
{
    struct arena *arena = job->machine.arena;
    const struct request *request = job->request;
    if (term->cgroup || job->plan.request.cgroups.count) {
        row_add_note(arena, row,
                     "socket-wide: counts all that ran on the machine, not a cgroup alone");
    } else if (!request->system_wide) {
        row_add_note(arena, row,
                     "socket-wide: counts all that ran on the machine, not the command alone");
    } else if (request->cpu_list || (job_splits(job, SCOPE_CPU) && !job->sweep.family)) {
        const char *noun = reach_noun(term_reach(&job->machine, term, term->parts.items->pmu));
        row_add_note(arena, row,
                     arena_printf(arena, "%s-wide: counts all that ran on %s %s%s", noun,
                                  request->cpu_list ? "the chosen CPUs'" : "that CPU's", noun,
                                  request->cpu_list ? "s" : ""));
    }
    if (job_splits(job, SCOPE_NODE) && !scope_has(&row->scope, SCOPE_NODE))
        row_add_note(arena, row, "not split by node, as several NUMA nodes share its counters");
}

static void add_notes(struct job *job, const struct term *term, size_t slots, struct row *row)
{
    struct arena *arena = job->machine.arena;
    if (term_is_uncore(term))
        add_uncore_notes(job, term, row);
    if (term->is_level)
        row_add_note(arena, row, "a level, as read at the end, and not a count over the run");
    if (term->is_averaged && slots > 1)
        row_add_note(arena, row,
                     term->is_level ? "the mean of its readings, and not their sum"
                                    : "a clock, so the average of the boxes in which it ticks, and "
                                      "not their sum");
}

/* Says which of a term's slots share a task's or a cgroup's time: see struct sum. */
static void pool_slots(struct job *job, const struct term *term, struct sum *sum)
{
    const struct plan *plan = &job->plan;
    if (!term->parts.count || term_is_uncore(term) || term->is_level)
        return;
    if (term->parts.items->on_one_core_type && !job->request->system_wide) {
        sum->pool = term->parts.count;
        sum->pools_core_types = !plan->request.by_task;
        sum->misses_cores = sum->pool < machine_core_types(&job->machine);
    }
    const bool by_cgroup = term->cgroup || plan->request.cgroups.count;
    if (plan->request.by_task) {
        sum->pool = sum->slots.count + sum->other_core_types.count;
        sum->never_waits = !may_wait(plan, sum);
    } else if (!sum->pool && (by_cgroup || plan->request.attaches)) {
        sum->pool = 1;
        sum->is_of_cgroup = by_cgroup;
        sum->never_waits = by_cgroup && !may_wait(plan, sum);
    }
}

static void describe_sum(struct job *job, const struct term *term, struct sum *sum, struct row *row)
{
    const enum multiplex mode = job->request->multiplex;
    sum->scale = term->scale;
    sum->is_level = term->is_level;
    sum->is_unscaled = job->request->no_scale;
    sum->is_averaged = term->is_averaged;
    sum->should_fit = mode == MULTIPLEX_PASSES || mode == MULTIPLEX_NONE;
    if (!sum->slots.count) {
        row->verdict = (struct verdict){
            STATUS_UNSUPPORTED,
            row->scope.keys ? arena_printf(job->machine.arena,
                                           "needs %s, which is not split in this way", term->name)
            : term->cpus    ? "its cpu term names none of the chosen CPUs that have its PMU"
                            : "none of the chosen CPUs has this event's PMU"};
        return;
    }
    pool_slots(job, term, sum);
    add_notes(job, term, sum->slots.count, row);
}

/* For a task's row of one kind of core: adds the slots that count the task on the other kinds. */
static void add_other_core_types(struct job *job, const struct event *event,
                                 const struct keyed_slot *own, struct sum *sum)
{
    const struct plan *plan = &job->plan;
    if (!own->member->encoding.on_one_core_type || job->request->system_wide ||
        !scope_has(&own->scope, SCOPE_BOX) || (plan->request.by_task && own->site > 0))
        return;
    EACH (placement, plan->events[event - job->events.items].placements) {
        const struct group *group = &plan->groups.items[placement->group];
        if (placement->term != own->term || &group->members.items[placement->member] == own->member)
            continue;
        const size_t end = plan->request.by_task ? group->sites.count : own->site + 1;
        for (size_t site = own->site; site < end; site++)
            APPEND(job->machine.arena, sum->other_core_types,
                   plan_slot(group, site, placement->member));
    }
}

/* Whether a count from that CPU, were there one, would be in the same row as the slot's. */
static bool would_share_row(struct job *job, const struct event *event,
                            const struct keyed_slot *slot, int cpu)
{
    struct site site = plan_group_of(&job->plan, slot->slot)->sites.items[slot->site];
    site.cpu = cpu;
    const struct scope scope = scope_of(job, event, slot->member, site);
    return scope_compare(&scope, &slot->scope) == 0;
}

/* Whether the row is of chosen CPUs of which some are of a kind that lacks the slot's event. */
static bool lacks_core_type(struct job *job, const struct event *event,
                            const struct keyed_slot *slot)
{
    const struct term *term = slot->member->term;
    if (!job->request->system_wide || !slot->member->encoding.on_one_core_type ||
        term->names_core_type || scope_has(&slot->scope, SCOPE_BOX) ||
        term->parts.count == machine_core_types(&job->machine))
        return false;
    EACH_CPU (cpu, job->plan.request.cpus) {
        bool is_counted = term->cpus && !cpuset_has(term->cpus, cpu);
        EACH (part, term->parts)
            is_counted |= !part->pmu->cpus || cpuset_has(part->pmu->cpus, cpu);
        if (!is_counted && would_share_row(job, event, slot, cpu))
            return true;
    }
    return false;
}

/* Whether the row's socket has instances of the slot's uncore PMU that -C has left out. */
static bool lacks_instance(struct job *job, const struct event *event,
                           const struct keyed_slot *slot)
{
    const struct pmu *pmu = slot->member->encoding.pmu;
    if (!job->request->cpu_list || !encoding_is_uncore(&slot->member->encoding) ||
        !scope_has(&slot->scope, SCOPE_SOCKET) ||
        term_reach(&job->machine, slot->member->term, pmu) == REACH_SOCKET)
        return false;
    struct cpuset opened = {0};
    EACH (site, plan_group_of(&job->plan, slot->slot)->sites)
        cpuset_add(&opened, site->cpu);
    EACH_CPU (owner, pmu->owners)
        if (!cpuset_has(&opened, owner) && would_share_row(job, event, slot, owner))
            return true;
    return false;
}

/* Marks a row whose slot, the first of its term, stands for less than its scope does. */
static void judge_coverage(struct job *job, const struct event *event,
                           const struct keyed_slot *slot, struct row *row)
{
    static const struct verdict one_kind = {
        STATUS_PARTIAL,
        "a lower bound: only one kind of core has this event, so the other CPUs are "
        "left out. --cputype or --no-merge counts one kind alone"};
    if (lacks_core_type(job, event, slot))
        row->verdict = verdict_weaker(row->verdict, one_kind);
    row->is_part_of_socket |= lacks_instance(job, event, slot);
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
        struct sum *sum = &recipe.sums[first->term];
        if (!sum->slots.count)
            judge_coverage(job, event, first, &recipe.row);
        APPEND(arena, sum->slots, first->slot);
        add_other_core_types(job, event, first, sum);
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
    ratios_add(&job->catalog, &job->events, first_rows, tally);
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
