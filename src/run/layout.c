#include "run/layout.h"

#include <stdlib.h>

#include "result/ratios.h"

struct keyed_slot {
    struct scope scope;
    size_t term, slot;
};

typedef ARRAY(struct keyed_slot) keyed_list;

static int by_scope(const void *a, const void *b)
{
    return scope_compare(&((const struct keyed_slot *)a)->scope,
                         &((const struct keyed_slot *)b)->scope);
}

static struct scope scope_of(const struct request *request, struct site site)
{
    struct scope scope = {0};
    if (request->per_cpu && site.cpu != ANY_CPU)
        scope_set_number(&scope, SCOPE_CPU, site.cpu);
    return scope;
}

static keyed_list slots_of(struct arena *scratch, const struct job *job, size_t event)
{
    const struct plan *plan = &job->plan;
    keyed_list keyed = {0};
    EACH (placement, plan->placements[event]) {
        const struct group *group = &plan->groups.items[placement->group];
        for (size_t i = 0; i < group->sites.count; i++)
            APPEND(scratch, keyed,
                   (struct keyed_slot){scope_of(job->request, group->sites.items[i]),
                                       placement->term, plan_slot(group, i, placement->member)});
    }
    if (keyed.count > 1)
        qsort(keyed.items, keyed.count, sizeof *keyed.items, by_scope);
    return keyed;
}

static struct row blank_row(const struct job *job, const struct event *event)
{
    const struct term *term = &event->term;
    struct row row = {.event = event->name,
                      .domain = term->modifiers.domain,
                      .verdict = term->verdict,
                      .unit = term->unit ? term->unit : "",
                      .note = term->note,
                      .stands_in_for = event->stands_in_for,
                      .formula = event->definition,
                      .is_metric = event->is_metric};
    const term_list terms = event_counted_terms(event);
    EACH (part, terms)
        if (part->parts.count && encoding_is_uncore(part->parts.items) &&
            !job->request->system_wide)
            row.note = "socket-wide: counts all that ran on the machine, not the command alone";
    return row;
}

/* The recipe for the slots from first up to end, which have one scope. */
static struct recipe make_recipe(struct job *job, const struct event *event,
                                 const struct keyed_slot *first, const struct keyed_slot *end)
{
    struct arena *arena = job->machine.arena;
    const term_list terms = event_counted_terms(event);
    struct recipe recipe = {.row = blank_row(job, event),
                            .formula = event->formula.count ? &event->formula : NULL};
    if (first != end)
        recipe.row.scope = first->scope;
    if (!status_has_value(event->term.verdict.status))
        return recipe;
    recipe.sums = NEW(arena, struct sum, terms.count);
    for (; recipe.sums && first != end; first++)
        APPEND(arena, recipe.sums[first->term].slots, first->slot);
    for (size_t i = 0; recipe.sums && i < terms.count; i++) {
        const struct term *term = &terms.items[i];
        struct sum *sum = &recipe.sums[i];
        sum->scale = term->scale;
        if (term->is_tool_clock)
            APPEND(arena, sum->slots, plan_clock_slot(&job->plan, term->clock));
        else if (!sum->slots.count)
            recipe.row.verdict = (struct verdict){
                STATUS_UNSUPPORTED,
                recipe.row.scope.keys
                    ? arena_printf(arena, "needs %s, which is not split in this way", term->name)
                    : "none of the chosen CPUs has this event's PMU"};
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
    if (!first_rows)
        return fail_memory(error);
    for (size_t i = 0; i < job->events.count; i++) {
        add_rows(job, i, tally);
        first_rows[i + 1] = tally->recipes.count;
    }
    ratios_add(arena, &job->events, first_rows, tally);
    return arena_ok(arena, error);
}
