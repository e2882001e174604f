/* Which terms to count together: a user's groups, and a formula's terms, each shared one once. */
#include <linux/perf_event.h>

#include "plan/planner.h"

static struct item *new_item(struct planner *planner, const struct term *term, size_t first,
                             size_t count, const char *owner)
{
    struct item *item = NEW(planner->arena, struct item, 1);
    struct member *parts = NEW(planner->arena, struct member, count);
    struct placement *placements = NEW(planner->arena, struct placement, count);
    if (!item || !parts || !placements)
        return NULL;
    const struct encoding *asked = &term->parts.items[first];
    for (size_t i = 0; i < count; i++)
        parts[i] =
            (struct member){.term = term, .encoding = asked[i], .asked = &asked[i], .owner = owner};
    *item = (struct item){term, asked, parts, count, .placements = placements};
    return item;
}

static void add_leader(struct planner *planner, const struct item *led, use_list *uses)
{
    const struct term *term = topdown_leader(planner, led->term, led->topdown);
    struct item *item = term ? new_item(planner, term, 0, 1, led->parts->owner) : NULL;
    if (item) {
        item->is_added = true;
        APPEND(planner->arena, *uses, (struct use){NOWHERE, item});
    }
}

/* New items for all that an event counts; the pieces of a range compete with each other. */
static use_list wanted_by(struct planner *planner, const struct event *event)
{
    use_list uses = {0};
    const term_list terms = event_counted_terms(event);
    EACH (term, terms) {
        const size_t parts = term->parts.count;
        const size_t step = parts && term->parts.items[0].type == PERF_TYPE_BREAKPOINT ? 1 : parts;
        for (size_t first = 0; first < parts; first += step) {
            struct item *item = new_item(planner, term, first, step, event->name);
            if (!item)
                return uses;
            item->topdown = topdown_part(planner, term);
            if (item->topdown) {
                item->parts[item->topdown - item->asked].refuses_sampling = true;
                add_leader(planner, item, &uses);
            }
            APPEND(planner->arena, uses, (struct use){(size_t)(term - terms.items), item});
        }
    }
    return uses;
}

/* Any slots event that counts the same will do for a leader, pinned or not. */
static bool may_serve_as(const struct term *term, const struct item *wanted)
{
    struct term same = *wanted->term;
    if (wanted->is_added) {
        same.modifiers.pinned = term->modifiers.pinned;
        same.modifiers.exclusive = term->modifiers.exclusive;
    }
    return terms_equal(term, &same);
}

static struct item *twin_in(const struct bundle *bundle, const struct item *wanted, bool unclaimed)
{
    EACH (item, bundle->items)
        if (!(unclaimed && (*item)->claimed) && !(*item)->verdict.reason &&
            (*item)->asked->config[0] == wanted->asked->config[0] &&
            (*item)->asked->config[1] == wanted->asked->config[1] &&
            may_serve_as((*item)->term, wanted))
            return *item;
    return NULL;
}

static struct bundle *new_bundle(struct planner *planner, struct bundle bundle)
{
    struct bundle *made = NEW(planner->arena, struct bundle, 1);
    if (!made || !APPEND(planner->arena, planner->bundles, made))
        return NULL;
    *made = bundle;
    made->set = EVERY_SET;
    return made;
}

/* An event typed twice is counted twice, so it shares a counter only with formulas. */
static void join(struct planner *planner, struct bundle *bundle, struct use *use, bool claims)
{
    struct item *twin = twin_in(bundle, use->item, claims);
    for (size_t i = 0; twin && claims && i < twin->part_count; i++)
        twin->parts[i].owner = use->item->parts[i].owner;
    if (twin)
        use->item = twin;
    else
        APPEND(planner->arena, bundle->items, use->item);
    use->item->claimed |= claims;
}

/* Adds those of the uses that the bundle lacks, if all then fit. */
static bool try_join(struct planner *planner, struct bundle *bundle, struct use *uses, size_t count,
                     enum fit needed)
{
    const size_t before = bundle->items.count;
    for (size_t i = 0; i < count; i++)
        if (!twin_in(bundle, uses[i].item, false))
            APPEND(planner->arena, bundle->items, uses[i].item);
    const bool fits = bundle->items.count == before ||
                      (bundle->is_ours && fit_items(planner, &bundle->items, needed));
    if (!fits)
        bundle->items.count = before;
    for (size_t i = 0; fits && i < count; i++)
        join(planner, bundle, &uses[i], false);
    return fits;
}

static bool overlaps(const struct bundle *bundle, const use_list *uses)
{
    EACH (use, *uses)
        if (twin_in(bundle, use->item, false))
            return true;
    return false;
}

static struct bundle *holder_of(const struct planner *planner, const struct item *item,
                                bool unclaimed)
{
    EACH (bundle, planner->bundles)
        if ((!unclaimed || (*bundle)->is_ours || *bundle == planner->reference) &&
            twin_in(*bundle, item, unclaimed))
            return *bundle;
    return NULL;
}

/* Part of a formula or range is no use, and would take counters from events that do fit. */
static void leave_out(struct planner *planner, const use_list *uses)
{
    item_list items = {0};
    size_t needed = 0;
    EACH (use, *uses) {
        if (!twin_in(&(struct bundle){.items = items}, use->item, false))
            APPEND(planner->arena, items, use->item);
        needed += item_needs_counter(use->item);
    }
    const char *reason =
        arena_printf(planner->arena,
                     "skipped for a conflict: its own %zu parts don't fit on the counters at once: "
                     "%s. '--multiplex passes' would count it",
                     needed, conflict_explain(planner, &items, &(item_list){0}));
    EACH (use, *uses)
        use->item->verdict = (struct verdict){STATUS_NOT_COUNTED, reason};
}

static void gather_formula(struct planner *planner, size_t index)
{
    const use_list *uses = &planner->uses[index];
    EACH (bundle, planner->bundles)
        if (overlaps(*bundle, uses) &&
            try_join(planner, *bundle, uses->items, uses->count, FIT_RUNS))
            return;
    const struct bundle blank = {.typed_group = NO_GROUP, .is_ours = true, .order = index};
    struct bundle *piece = new_bundle(planner, blank);
    if (!piece || try_join(planner, piece, uses->items, uses->count, FIT_RUNS))
        return;
    if (planner->plan->request.multiplex == MULTIPLEX_NONE) {
        leave_out(planner, uses);
        return;
    }

    planner_decide(planner, "%s needs more counters than there are, so its terms are counted apart",
                   planner->plan->request.events->items[index].name);
    EACH (use, *uses) {
        /* The use before a top-down event's is that of its leader. */
        struct bundle *holder = holder_of(planner, use[use->item->topdown ? -1 : 0].item, false);
        if (!holder && try_join(planner, piece, use, 1, FIT_RUNS))
            continue;
        if (!holder)
            holder = piece = new_bundle(planner, blank);
        if (!holder)
            return;
        join(planner, holder, use, false);
    }
}

static void gather_single(struct planner *planner, size_t index, bool may_share)
{
    struct use *use = planner->uses[index].items;
    struct bundle *bundle = may_share ? holder_of(planner, use->item, true) : NULL;
    if (!bundle)
        bundle = new_bundle(planner, (struct bundle){.typed_group = NO_GROUP, .order = index});
    if (bundle)
        join(planner, bundle, use, true);
}

/* A weak group is split when it would open and never run, too. */
static enum fit fit_needed(const struct item *item)
{
    return item->term->modifiers.weak ? FIT_RUNS : FIT_OPENS;
}

/* Keeps what fits, in the order typed. The rest is left out or, with :W, starts another group. */
static void check_typed(struct planner *planner, struct bundle *bundle)
{
    topdown_order(bundle);
    if (!bundle->items.count || fit_items(planner, &bundle->items,
                                          fit_needed(bundle->items.items[bundle->items.count - 1])))
        return;
    const item_list all = bundle->items;
    bundle->items = (item_list){0};
    EACH (item, all) {
        if (!APPEND(planner->arena, bundle->items, *item) ||
            fit_items(planner, &bundle->items, fit_needed(*item)))
            continue;
        bundle->items.count--;
        if (!(*item)->term->modifiers.weak) {
            (*item)->verdict = (struct verdict){
                STATUS_NOT_COUNTED,
                arena_printf(planner->arena,
                             "conflicts with the rest of its group: %s. Split the group, or add :W "
                             "to let it be split",
                             conflict_explain(planner, &(item_list){item, 1, 1}, &bundle->items))};
            continue;
        }
        planner_decide(planner, "a weak group is split before %s", (*item)->term->name);
        bundle =
            new_bundle(planner, (struct bundle){.typed_group = NO_GROUP, .order = bundle->order});
        if (!bundle || !APPEND(planner->arena, bundle->items, *item))
            return;
    }
}

/* A group's members are next to each other, but for stand-ins. */
static void gather_typed(struct planner *planner)
{
    const event_list *events = planner->plan->request.events;
    struct bundle *bundle = NULL;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (event->group == NO_GROUP)
            continue;
        if (bundle && bundle->typed_group != event->group)
            check_typed(planner, bundle);
        if (!bundle || bundle->typed_group != event->group)
            bundle = new_bundle(planner, (struct bundle){.typed_group = event->group, .order = i});
        if (!bundle)
            return;
        EACH (use, planner->uses[i])
            join(planner, bundle, use, !event->operands.count && !use->item->is_added);
    }
    if (bundle)
        check_typed(planner, bundle);
}

static void gather_reference(struct planner *planner, const struct term *term)
{
    struct item *item = new_item(planner, term, 0, term->parts.count, term->name);
    planner->reference = new_bundle(planner, (struct bundle){.typed_group = NO_GROUP});
    if (item && planner->reference)
        APPEND(planner->arena, planner->reference->items, item);
}

void gather_bundles(struct planner *planner)
{
    const struct plan_request *request = &planner->plan->request;
    const event_list *events = request->events;
    for (size_t i = 0; i < events->count; i++)
        planner->uses[i] = wanted_by(planner, &events->items[i]);
    if (planner->arena->failed)
        return;
    if (request->reference)
        gather_reference(planner, request->reference);
    gather_typed(planner);

    /* Formulas go first, so that an event that is also a term of one can share its counter. */
    bool may_share = request->reference != NULL;
    for (int formulas = 1; formulas >= 0; formulas--) {
        for (size_t i = 0; i < events->count && !planner->arena->failed; i++) {
            const struct event *event = &events->items[i];
            const bool is_formula = event->operands.count || planner->uses[i].count > 1;
            if (event->group != NO_GROUP || !planner->uses[i].count || is_formula != formulas)
                continue;
            may_share |= is_formula;
            if (is_formula)
                gather_formula(planner, i);
            else
                gather_single(planner, i, may_share);
        }
    }
}
