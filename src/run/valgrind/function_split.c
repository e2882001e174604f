#include "run/valgrind/function_split.h"

#include <string.h>

#include "base/text.h"
#include "result/split.h"

/* A function, and its value in the row that orders the functions. */
struct ranked_function {
    const struct sim_function *function;
    value_t value;
};

static int largest_first(const void *a, const void *b)
{
    const struct ranked_function *first = a;
    const struct ranked_function *second = b;
    const int by_value = ORDER(second->value, first->value);
    return by_value ? by_value : sim_function_order(first->function, second->function);
}

/* Makes a function's rows. They have the total's status, as any loss may be of any function. */
static void set_function(const struct job *job, const struct split *split, size_t index,
                         const struct sim_function *function, struct reading *snapshot)
{
    struct reading *readings = snapshot + plan_collector_slot(job->plan, 0);
    for (enum sim_count count = 0; count < SIM_COUNTS; count++)
        readings[count].value = function->counts.of[count];
    struct part part = {.snapshot = snapshot};
    scope_set_text(&part.scope, SCOPE_FUNCTION, function->name);
    if (function->object)
        scope_set_text(&part.scope, SCOPE_OBJECT, function->object);
    split_set_part(split, index, &part);
    for (size_t i = 0; function->note && i < split->report->counts.count; i++)
        row_add_note(job->machine.arena, split_row(split, i, index), function->note);
}

/*
 * A profile gives an instruction's offset in its object, but takes the object from Callgrind's
 * stack of calls. Only a switch of stacks can make that another object.
 */
static void warn_of_switched_stacks(struct arena *arena, sim_function_list functions,
                                    struct report *report)
{
    const struct sim_function *switcher =
        FIND(function, functions,
             function->object && glob_matches("*(_)@(swap|set|jump_f)context", function->name));
    if (switcher && FIND(other, functions,
                         other->object && *other->object != '[' &&
                             strcmp(other->object, switcher->object) != 0))
        report_warn(
            arena, report,
            arena_printf(arena,
                         "the command switches stacks with %s. When a fiber resumes in "
                         "another shared object, Callgrind may charge its function's counts "
                         "to a wrong one; a static link avoids that. The total is exact",
                         switcher->name));
}

void sim_functions_split(const struct collector *collector, const struct sim_totals *totals,
                         struct report *report)
{
    const struct job *job = collector->counting->job;
    struct arena *arena = job->machine.arena;
    const sim_function_list functions = totals->functions;
    const struct row *leader = FIND(row, report->counts, status_has_value(row->status.code));
    struct reading *snapshot = NEW(arena, struct reading, plan_snapshot_size(job->plan));
    struct ranked_function *ranked = NEW(arena, struct ranked_function, functions.count);
    struct split split;
    if (!leader || !split_init(&split, arena, collector->aggregation, report, functions.count))
        return;
    sim_total_read(arena, &totals->total, snapshot + plan_collector_slot(job->plan, 0));
    for (size_t i = 0; i < functions.count; i++) {
        set_function(job, &split, 0, &functions.items[i], snapshot);
        const struct row *row = split_row(&split, (size_t)(leader - report->counts.items), 0);
        ranked[i] = (struct ranked_function){&functions.items[i],
                                             status_has_value(row->status.code) ? row->value : 0};
    }
    qsort(ranked, functions.count, sizeof *ranked, largest_first);
    for (size_t i = 0; i < functions.count; i++)
        set_function(job, &split, i, ranked[i].function, snapshot);
    for (size_t i = 0; i < report->counts.count; i++)
        split.stays_whole[i] = !status_has_value(report->counts.items[i].status.code);
    split_finish(&split, WHOLE_IN_TOTALS);
    warn_of_switched_stacks(arena, functions, report);
}
