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

static bool may_hold_fibers(const struct sim_function *function,
                            const struct sim_function *switcher)
{
    return function->object && *function->object != '[' &&
           strcmp(function->object, switcher->object) != 0 &&
           !glob_matches("@(ld-linux*|ld64.so*|vgpreload_*|lib@(c|m|pthread|stdc++|gcc_s).so*)",
                         basename(function->object));
}

/*
 * A profile gives an instruction's offset in its object, but takes the object from Callgrind's
 * stack of calls. That is the wrong one if a fiber resumes in another object than the one that
 * switched to it, so it takes two objects other than the system's libraries.
 */
static struct count_status status_of_fibers(struct arena *arena, sim_function_list functions)
{
    const struct sim_function *switcher =
        FIND(function, functions,
             function->object && glob_matches("*(_)@(swap|set|jump_f)context", function->name));
    const struct sim_function *one =
        switcher ? FIND(function, functions, may_hold_fibers(function, switcher)) : NULL;
    if (!one || !FIND(other, functions,
                      may_hold_fibers(other, switcher) && strcmp(other->object, one->object) != 0))
        return (struct count_status){0};
    return status_new(
        STATUS_PARTIAL,
        arena_printf(arena,
                     "simulated, and perhaps wrong: the command switches stacks with %s. When a "
                     "fiber resumes in "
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
    struct reading *readings = snapshot + plan_collector_slot(job->plan, 0);
    sim_total_read(arena, &totals->total, readings);
    const struct count_status doubt = status_of_fibers(arena, functions);
    for (enum sim_count count = 0; count < SIM_COUNTS; count++)
        readings[count].status = status_weaker(readings[count].status, doubt);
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
}
