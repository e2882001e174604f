#include "job/rows.h"

#include "job/core_type_sums.h"
#include "job/scopes.h"
#include "metric/shadow.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct keyed_slot {
    struct scope scope;
    size_t evsel, slot;
    size_t target; /* the index of its target in its group */
    const struct group_member *member;
    int pass, cpu;
    bool is_rotated_watchpoint;
};

typedef ARRAY(struct keyed_slot) keyed_list;

static int by_scope_and_slot(const void *a, const void *b)
{
    const struct keyed_slot *first = a;
    const struct keyed_slot *second = b;
    const int order = scope_compare(&first->scope, &second->scope);
    return order ? order : ORDER(first->slot, second->slot);
}

static bool is_split_by_pmu(const struct job *job, const struct encoding *encoding)
{
    if (encoding_is_uncore(encoding))
        return job->where.no_merge || job_splits(job, SCOPE_BOX);
    return encoding->on_one_core_type && job->where.no_merge && !job->where.hybrid_merge;
}

/* Adds to scope the keys that the target and the PMU give a count. */
static struct scope scope_of(struct job *job, const struct event *event,
                             const struct group_member *member, struct counter_target target,
                             struct scope scope)
{
    const struct encoding *encoding = &member->encoding;
    if (target.cgroup)
        scope_set_text(&scope, SCOPE_CGROUP, target.cgroup->name);
    if (target.cpu != ANY_CPU)
        scope_set_cpu(job, event, member, target.cpu, &scope);
    if (event->core_type && !(encoding_is_uncore(encoding) && is_split_by_pmu(job, encoding)))
        scope_set_text(&scope, SCOPE_BOX, event->core_type);
    else if (is_split_by_pmu(job, encoding))
        scope_set_text(&scope, SCOPE_BOX, encoding->pmu_name);
    return scope;
}

static keyed_list slots_of(struct arena *scratch, struct job *job, size_t event,
                           const struct scope *task_scopes)
{
    const struct plan *plan = job->plan;
    keyed_list keyed = {0};
    EACH (placement, plan->events[event].placements) {
        const struct group *group = &plan->groups.items[placement->group];
        const struct group_member *member = &group->members.items[placement->member];
        for (size_t i = 0; i < group->targets.count; i++) {
            const struct counter_target target = group->targets.items[i];
            const struct scope task = task_scopes && target.task != NO_TASK
                                          ? task_scopes[target.task]
                                          : (struct scope){0};
            APPEND(scratch, keyed,
                   (struct keyed_slot){
                       .scope = scope_of(job, &job->events.items[event], member, target, task),
                       .evsel = placement->evsel,
                       .slot = plan_slot(group, i, placement->member),
                       .target = i,
                       .member = member,
                       .pass = plan_pass_of(plan, group),
                       .cpu = target.cpu,
                       .is_rotated_watchpoint = plan_time_slices_watchpoint(plan, group)});
        }
    }
    SORT(keyed, by_scope_and_slot);
    return keyed;
}

/* Whether any of the slots may wait for a counter, or for its slice of user-space multiplexing. */
static bool may_wait(const struct plan *plan, const struct slot_sum *sum)
{
    const struct group *group = NULL;
    EACH (slot, sum->slots) {
        if (!group || *slot < group->first_slot || *slot >= plan_group_end(group))
            group = plan_group_of(plan, *slot);
        if (plan_group_has_hardware(group) ||
            (plan_is_time_sliced(plan) && group->set != EVERY_SET))
            return true;
    }
    return false;
}

static void add_uncore_notes(struct job *job, const struct evsel *evsel, struct row *row)
{
    struct arena *arena = job->machine.arena;
    if (evsel->cgroup || job->plan->request.cgroups.count) {
        row_add_note(arena, row,
                     "socket-wide: counts all that ran on the machine, not a cgroup alone");
    } else if (!job->where.system_wide) {
        row_add_note(arena, row,
                     "socket-wide: counts all that ran on the machine, not the command alone");
    } else if (job->where.cpu_list || (job_splits(job, SCOPE_CPU) && !job->sweep.family)) {
        const char *noun = reach_noun(evsel_reach(&job->machine, evsel, evsel->parts.items->pmu));
        row_add_note(arena, row,
                     arena_printf(arena, "%s-wide: counts all that ran on %s %s%s", noun,
                                  job->where.cpu_list ? "the chosen CPUs'" : "that CPU's", noun,
                                  job->where.cpu_list ? "s" : ""));
    }
    if (job_splits(job, SCOPE_NODE) && !scope_has(&row->scope, SCOPE_NODE))
        row_add_note(arena, row, "not split by node, as several NUMA nodes share its counters");
}

static void add_notes(struct job *job, const struct evsel *evsel, size_t slots, struct row *row)
{
    struct arena *arena = job->machine.arena;
    if (evsel_is_uncore(evsel))
        add_uncore_notes(job, evsel, row);
    if (evsel->is_level && !evsel_is_max_rss(evsel))
        row_add_note(arena, row, "a level, as read at the end, and not a count over the run");
    if (evsel->is_averaged && slots > 1)
        row_add_note(arena, row,
                     evsel->is_level
                         ? "the mean of its readings, and not their sum"
                         : "a clock, so the average of the boxes in which it ticks, and "
                           "not their sum");
}

/* Says which of an evsel's slots share the time of a task or a cgroup; see struct slot_sum. */
static void pool_slots(struct job *job, const struct evsel *evsel, struct slot_sum *sum)
{
    const struct plan *plan = job->plan;
    if (!evsel->parts.count || evsel_is_uncore(evsel) || evsel->is_level)
        return;
    if (evsel->parts.items->on_one_core_type && !job->where.system_wide) {
        sum->pool = evsel->parts.count;
        sum->pools_core_types = !plan->request.by_task;
        sum->misses_cores = sum->pool < machine_core_types(&job->machine);
    }
    const bool by_cgroup = evsel->cgroup || plan->request.cgroups.count;
    if (plan->request.by_task) {
        sum->pool = (sum->slots.count + sum->other_core_types.count) / plan->tasks;
        sum->never_waits = !may_wait(plan, sum);
    } else if (!sum->pool && (by_cgroup || plan->request.attaches)) {
        sum->pool = 1;
        sum->is_of_cgroup = by_cgroup;
        sum->never_waits = by_cgroup && !may_wait(plan, sum);
    }
}

static void describe_sum(struct job *job, const struct evsel *evsel, struct slot_sum *sum,
                         struct row *row)
{
    const enum multiplex_mode mode = job->what.multiplex;
    sum->scale = evsel->scale;
    sum->is_level = evsel->is_level;
    sum->is_unscaled = job->what.no_scale;
    sum->is_averaged = evsel->is_averaged;
    sum->is_tally = evsel->is_tally;
    sum->should_fit = mode == MULTIPLEX_PASSES || mode == MULTIPLEX_NONE;
    if (!sum->slots.count) {
        const char *why = "none of the chosen CPUs has this event's PMU";
        if (row->scope.keys)
            why = arena_printf(job->machine.arena, "needs %s, which is not split in this way",
                               evsel->name);
        else if (evsel->cpus)
            why = "its cpu term names none of the chosen CPUs that have its PMU";
        row->status = status_new(STATUS_UNSUPPORTED, why);
        return;
    }
    pool_slots(job, evsel, sum);
    add_notes(job, evsel, sum->slots.count, row);
}

/* For a task's row of one kind of core: adds the slots that count the task on the other kinds. */
static void add_other_core_types(struct job *job, const struct event *event,
                                 const struct keyed_slot *own, struct slot_sum *sum)
{
    const struct plan *plan = job->plan;
    if (!own->member->encoding.on_one_core_type || job->where.system_wide ||
        !scope_has(&own->scope, SCOPE_BOX) || (plan->request.by_task && own->target > 0))
        return;
    EACH (placement, plan->events[event - job->events.items].placements) {
        const struct group *group = &plan->groups.items[placement->group];
        if (placement->evsel != own->evsel ||
            &group->members.items[placement->member] == own->member)
            continue;
        const size_t end = plan->request.by_task ? group->targets.count : own->target + 1;
        for (size_t target = own->target; target < end; target++)
            APPEND(job->machine.arena, sum->other_core_types,
                   plan_slot(group, target, placement->member));
    }
}

/* Lets the sum check a slot of a top-down event against its group's witness, if there is one. */
static void add_witness(struct job *job, const struct keyed_slot *own, struct slot_sum *sum)
{
    const struct group *group =
        own->member->is_topdown ? plan_group_of(job->plan, own->slot) : NULL;
    if (!group || !group->witness)
        return;
    APPEND(job->machine.arena, sum->witnessed, own->slot);
    APPEND(job->machine.arena, sum->leaders, plan_slot(group, own->target, 0));
    APPEND(job->machine.arena, sum->witnesses, plan_slot(group, own->target, group->witness));
}

/* Whether a count from that CPU, were there one, would be in the same row as the slot's. */
static bool would_share_row(struct job *job, const struct event *event,
                            const struct keyed_slot *slot, int cpu)
{
    struct counter_target target =
        plan_group_of(job->plan, slot->slot)->targets.items[slot->target];
    target.cpu = cpu;
    const struct scope scope = scope_of(job, event, slot->member, target, (struct scope){0});
    return scope_compare(&scope, &slot->scope) == 0;
}

/* Whether the row is of chosen CPUs of which some are of a kind that lacks the slot's event. */
static bool lacks_core_type(struct job *job, const struct event *event,
                            const struct keyed_slot *slot)
{
    const struct evsel *evsel = slot->member->evsel;
    if (!job->where.system_wide || !slot->member->encoding.on_one_core_type ||
        evsel->names_core_type || scope_has(&slot->scope, SCOPE_BOX) ||
        evsel->parts.count == machine_core_types(&job->machine))
        return false;
    EACH_CPU (cpu, job->plan->request.cpus) {
        bool is_counted = evsel->cpus && !cpuset_has(evsel->cpus, cpu);
        EACH (part, evsel->parts)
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
    if (!job->where.cpu_list || !encoding_is_uncore(&slot->member->encoding) ||
        !scope_has(&slot->scope, SCOPE_SOCKET) ||
        evsel_reach(&job->machine, slot->member->evsel, pmu) == REACH_SOCKET)
        return false;
    struct cpuset opened = {0};
    EACH (target, plan_group_of(job->plan, slot->slot)->targets)
        cpuset_add(&opened, target->cpu);
    EACH_CPU (owner, pmu->owners)
        if (!cpuset_has(&opened, owner) && would_share_row(job, event, slot, owner))
            return true;
    return false;
}

/* Marks a row that covers less than its scope says. slot is the first of its evsel. */
static void judge_coverage(struct job *job, const struct event *event,
                           const struct keyed_slot *slot, struct row *row)
{
    static const struct count_status one_kind = {
        .code = STATUS_PARTIAL,
        .reason = "a lower bound: only one kind of core has this event, so the other CPUs are "
                  "left out. --cputype or --no-merge counts one kind alone"};
    if (lacks_core_type(job, event, slot))
        row->status = status_weaker(row->status, one_kind);
    row->is_part_of_socket |= lacks_instance(job, event, slot);
}

/*
 * Whether an event has a mean over uncore boxes, and no sum. Rates add up, as boxes share a time.
 */
static bool has_no_sum_over_boxes(struct arena *arena, const struct event *event)
{
    bool *is_time = NEW(arena, bool, event->operands.count);
    for (size_t i = 0; is_time && i < event->operands.count; i++)
        is_time[i] = event->operands.items[i].is_tool_clock;
    return event->evsel.is_averaged || formula_is_ratio(&event->formula, is_time);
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

struct row rows_describe_event(const struct event *event)
{
    const evsel_list evsels = event_evsels(event);
    const bool has_peak = FIND(evsel, evsels, evsel_is_max_rss(evsel)) != NULL;
    const bool has_other = FIND(evsel, evsels, !evsel_is_max_rss(evsel)) != NULL;
    return (struct row){.event = event->name,
                        .domain = event->evsel.modifiers.domain,
                        .status = event->evsel.status,
                        .unit = event->evsel.unit ? event->evsel.unit : "",
                        .note = event->evsel.note,
                        .stands_in_for = event->stands_in_for,
                        .spec = event->evsel.spec,
                        .formula = event->definition,
                        .is_metric = event->is_metric,
                        .subtracts = !event->is_metric && formula_subtracts(&event->formula),
                        .is_ratio = !event->is_metric && formula_is_ratio(&event->formula, NULL),
                        .is_level = event->evsel.is_level || has_peak,
                        .is_peak = has_peak && !has_other,
                        .is_user_defined = event->is_user_defined,
                        .is_operand = event->is_operand,
                        .tree = event->tree,
                        .threshold_limit = event->threshold_limit};
}

/* Specifies the row of the slots from first up to end, which all have one scope. */
static struct row_spec make_row_spec(struct job *job, const struct event *event,
                                     const struct keyed_slot *first, const struct keyed_slot *end)
{
    struct arena *arena = job->machine.arena;
    const evsel_list evsels = event_evsels(event);
    const bool has_slots = first != end;
    struct row_spec row_spec = {.row = rows_describe_event(event),
                                .formula = event->formula.count ? &event->formula : NULL,
                                .threshold = event->threshold.count ? &event->threshold : NULL};
    row_spec.row.status = job->plan->events[event - job->events.items].status;
    if (first != end)
        row_spec.row.scope = first->scope;
    else if (event->evsel.cgroup && !event->evsel.is_tool_clock)
        scope_set_text(&row_spec.row.scope, SCOPE_CGROUP, event->evsel.cgroup->name);
    if (first == end && event->core_type)
        scope_set_text(&row_spec.row.scope, SCOPE_BOX, event->core_type);
    row_spec.row.cpus = cpus_among(first, end);
    row_spec.row.is_cpu_time =
        !event->is_metric && !row_spec.formula && evsel_is_cpu_time(&event->evsel);
    row_spec.row.filter = event->evsel.filter;
    string_list operands = {0};
    EACH (evsel, evsels) {
        row_spec.row.is_narrowed |= evsel->narrowed != NULL;
        row_spec.row.is_socket_wide |= evsel_is_uncore(evsel);
        if (event->is_user_defined)
            APPEND(arena, operands, evsel->spec ? evsel->spec : evsel->name);
    }
    row_spec.row.operands = operands.count ? list_join(arena, operands, " ") : NULL;
    row_spec.row.is_averaged =
        scope_has(&row_spec.row.scope, SCOPE_BOX)
            ? has_no_sum_over_boxes(arena, event)
            : event->evsel.is_averaged ||
                  (event->evsel.is_tool_clock && event->evsel.clock == TOOL_ELAPSED);
    if (!status_has_value(row_spec.row.status.code))
        return row_spec;
    row_spec.sums = NEW(arena, struct slot_sum, evsels.count);
    row_spec.sum_count = row_spec.sums ? evsels.count - event->threshold_operands : 0;
    for (; row_spec.sums && first != end; first++) {
        struct slot_sum *sum = &row_spec.sums[first->evsel];
        if (!sum->slots.count)
            judge_coverage(job, event, first, &row_spec.row);
        APPEND(arena, sum->slots, first->slot);
        add_other_core_types(job, event, first, sum);
        add_witness(job, first, sum);
        row_spec.pass = MAX(row_spec.pass, first->pass);
        if (first->is_rotated_watchpoint)
            row_add_note(
                arena, &row_spec.row,
                "a watchpoint slows each access that it sees a thousandfold, so an estimate made "
                "from time slices can be far off, however long the run. Use '--multiplex passes'");
    }
    for (size_t i = 0; row_spec.sums && i < evsels.count; i++) {
        const struct evsel *evsel = &evsels.items[i];
        if (evsel->is_tool_clock)
            APPEND(arena, row_spec.sums[i].slots,
                   plan_clock_slot(job->plan, row_spec.pass, evsel->clock));
        for (size_t bit = 0; evsel->collector_slots >> bit; bit++)
            if (evsel->collector_slots >> bit & 1)
                APPEND(arena, row_spec.sums[i].slots, plan_collector_slot(job->plan, bit));
        /* The row's CPUs are all of other kinds, so this kind's share is 0. */
        if (evsel->is_core_type_share && has_slots && !row_spec.sums[i].slots.count)
            continue;
        if (i < row_spec.sum_count)
            describe_sum(job, evsel, &row_spec.sums[i], &row_spec.row);
        else if (row_spec.sums[i].slots.count)
            describe_sum(job, evsel, &row_spec.sums[i], &(struct row){0});
        else
            row_spec.threshold = NULL;
        if (evsel->is_core_type_share && has_slots && !job->where.system_wide)
            core_type_share_describe(job, event, &row_spec.sums[i]);
    }
    if (row_spec.sums && event->core_type && !job->where.system_wide)
        core_type_sums_describe(job, event, &row_spec);
    return row_spec;
}

/* Gives each CPU of a core a copy of the core's row, whose slots run from slot up to end. */
static void repeat_for_threads(struct job *job, struct row_spec row_spec,
                               const struct keyed_slot *slot, const struct keyed_slot *end,
                               struct aggregation *aggregation)
{
    struct cpuset cpus = {0};
    for (; slot != end; slot++)
        cpuset_add(&cpus, slot->cpu);
    row_spec.row.scope.keys &= ~(1U << SCOPE_SOCKET | 1U << SCOPE_DIE | 1U << SCOPE_CORE);
    row_spec.row.cpus = 0;
    EACH_CPU (cpu, &cpus) {
        scope_set_number(&row_spec.row.scope, SCOPE_CPU, cpu);
        APPEND(job->machine.arena, aggregation->row_specs, row_spec);
    }
}

static int by_row_scope(const void *a, const void *b)
{
    return scope_compare(&((const struct row_spec *)a)->row.scope,
                         &((const struct row_spec *)b)->row.scope);
}

static void add_rows(struct job *job, size_t index, const struct scope *task_scopes,
                     struct aggregation *aggregation)
{
    struct arena *arena = job->machine.arena;
    const struct event *event = &job->events.items[index];
    SCOPED_ARENA scratch = {0};
    const keyed_list keyed = slots_of(&scratch, job, index, task_scopes);
    const bool repeats_core_sums = job->where.repeats_core_sums && job_splits(job, SCOPE_CPU);
    const size_t first_row = aggregation->row_specs.count;
    if (!keyed.count)
        APPEND(arena, aggregation->row_specs, make_row_spec(job, event, NULL, NULL));
    for (size_t first = 0, end = 0; first < keyed.count; first = end) {
        while (end < keyed.count &&
               scope_compare(&keyed.items[first].scope, &keyed.items[end].scope) == 0)
            end++;
        const struct row_spec row_spec =
            make_row_spec(job, event, keyed.items + first, keyed.items + end);
        if (repeats_core_sums && !scope_has(&row_spec.row.scope, SCOPE_CPU))
            repeat_for_threads(job, row_spec, keyed.items + first, keyed.items + end, aggregation);
        else
            APPEND(arena, aggregation->row_specs, row_spec);
    }
    if (repeats_core_sums && !arena->failed)
        qsort(aggregation->row_specs.items + first_row, aggregation->row_specs.count - first_row,
              sizeof(struct row_spec), by_row_scope);
    arena->failed |= scratch.failed;
}

/* The rows of event i are those from first_rows[i] up to first_rows[i + 1]. */
static void add_shadows(struct job *job, size_t index, const size_t *first_rows,
                        struct aggregation *aggregation)
{
    struct row_spec *specs = aggregation->row_specs.items;
    const size_t first = first_rows[index];
    struct shadow shadow;
    if (!shadow_find(&job->catalog, &job->events, &job->events.items[index],
                     scope_has(&specs[first].row.scope, SCOPE_CGROUP), &shadow))
        return;
    const size_t other = shadow.partner ? (size_t)(shadow.partner - job->events.items) : index;
    for (size_t row = first; row < first_rows[index + 1]; row++) {
        const size_t partner = first_rows[other] + (row - first);
        if (partner < first_rows[other + 1] &&
            scope_compare(&specs[row].row.scope, &specs[partner].row.scope) == 0)
            specs[row].shadow =
                (struct shadow_spec){shadow.name, shadow.unit, shadow.formula, partner};
    }
}

bool rows_specify(struct job *job, const struct scope *task_scopes, bool with_shadows,
                  struct aggregation *aggregation, struct error *error)
{
    struct arena *arena = job->machine.arena;
    size_t *first_rows = NEW(arena, size_t, job->events.count + 1);
    *aggregation = (struct aggregation){0};
    if (!first_rows)
        return fail_memory(error);
    for (size_t i = 0; i < job->events.count; i++) {
        add_rows(job, i, task_scopes, aggregation);
        first_rows[i + 1] = aggregation->row_specs.count;
    }
    for (size_t i = 0; with_shadows && !arena->failed && i < job->events.count; i++)
        add_shadows(job, i, first_rows, aggregation);
    return arena_ok(arena, error);
}
