#include "run/layout.h"

#include <stdlib.h>

#include "result/ratios.h"

struct keyed_slot {
    struct scope scope;
    size_t slot;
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
    const struct term *term = &job->events.items[event].term;
    keyed_list keyed = {0};
    if (term->is_tool_clock)
        APPEND(scratch, keyed, (struct keyed_slot){.slot = plan_clock_slot(plan, term->clock)});
    EACH (placement, plan->placements[event]) {
        const struct group *group = &plan->groups.items[placement->group];
        for (size_t i = 0; i < group->sites.count; i++)
            APPEND(scratch, keyed,
                   (struct keyed_slot){scope_of(job->request, group->sites.items[i]),
                                       plan_slot(group, i, placement->member)});
    }
    if (keyed.count > 1)
        qsort(keyed.items, keyed.count, sizeof *keyed.items, by_scope);
    return keyed;
}

static struct recipe blank_recipe(const struct job *job, const struct event *event)
{
    const struct term *term = &event->term;
    struct recipe recipe = {.row = {.event = event->name,
                                    .domain = term->modifiers.domain,
                                    .verdict = term->verdict,
                                    .unit = term->unit ? term->unit : "",
                                    .note = term->note,
                                    .stands_in_for = event->stands_in_for},
                            .scale = term->scale};
    if (term->parts.count && encoding_is_uncore(term->parts.items) && !job->request->system_wide)
        recipe.row.note = "socket-wide: counts all that ran on the machine, not the command alone";
    return recipe;
}

static void add_rows(struct job *job, size_t event, struct tally *tally)
{
    struct arena *arena = job->machine.arena;
    SCOPED_ARENA scratch = {0};
    const keyed_list keyed = slots_of(&scratch, job, event);
    struct recipe blank = blank_recipe(job, &job->events.items[event]);
    if (!keyed.count) {
        if (!blank.row.verdict.reason)
            blank.row.verdict = (struct verdict){STATUS_UNSUPPORTED,
                                                 "none of the chosen CPUs has this event's PMU"};
        APPEND(arena, tally->recipes, blank);
    }
    struct recipe *recipe = NULL;
    EACH (item, keyed) {
        if (!recipe || scope_compare(&recipe->row.scope, &item->scope) != 0) {
            blank.row.scope = item->scope;
            recipe = APPEND(arena, tally->recipes, blank);
        }
        if (recipe)
            APPEND(arena, recipe->slots, item->slot);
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
