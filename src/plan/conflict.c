/* Explains to the user why an event does not fit on the counters beside others. */
#include "base/text.h"
#include "plan/candidates.h"

enum { MOST_NAMED = 8 };

static struct arena *arena_of(const struct candidates *candidates)
{
    return candidates->catalog->machine->arena;
}

static const char *name_of(const struct candidates *candidates, size_t index)
{
    const struct plan_item *item = candidates->items[index];
    const struct evsel *evsel = candidates->parts[index]->evsel;
    if (evsel == item->evsel)
        return evsel->name;
    return arena_printf(arena_of(candidates), "%s (which checks %s)", evsel->name,
                        item->evsel->name);
}

static const char *join_names(struct arena *arena, string_list names)
{
    const bool is_cut = names.count > MOST_NAMED;
    if (is_cut)
        names.count = MOST_NAMED;
    return arena_printf(arena, "%s%s", list_join(arena, names, ", "), is_cut ? "..." : "");
}

static const char *explain_register(const struct candidates *candidates,
                                    struct register_shortage shortage)
{
    struct arena *arena = arena_of(candidates);
    string_list holders = {0};
    for (size_t i = 0; i < shortage.loser; i++) {
        const struct demands demands = candidates_demands(candidates, i);
        for (size_t k = 0; k < demands.register_count; k++) {
            if (demands.registers[k].name == shortage.wanted.name) {
                APPEND(arena, holders, name_of(candidates, i));
                break;
            }
        }
    }
    const char *loser = name_of(candidates, shortage.loser);
    if (shortage.wanted.copies == 1)
        return arena_printf(arena, "%s needs the %s, which is shared and has another value for %s",
                            loser, shortage.wanted.name, join_names(arena, holders));
    return arena_printf(arena, "%s needs an %s, and the %u that there are have other values for %s",
                        loser, shortage.wanted.name, shortage.wanted.copies,
                        join_names(arena, holders));
}

static uint32_t counters_for(const struct candidates *candidates, size_t index)
{
    const struct encoding *asked = candidates->parts[index]->asked;
    return counter_request_for(candidates->catalog, asked, candidates->is_exact).allowed;
}

static const char *describe_need(const struct candidates *candidates, size_t index)
{
    struct arena *arena = arena_of(candidates);
    const struct encoding *asked = candidates->parts[index]->asked;
    const char *text = arena_printf(
        arena, "%s wants %s", name_of(candidates, index),
        pmu_counters_describe(candidates->catalog, asked, counters_for(candidates, index)));
    if (!asked->selector)
        return text;
    return arena_printf(arena, "%s (with L2/L3 block 0x%02x selected on PMC4)", text,
                        asked->selector & 0xff);
}

/* "A wants PMC1, and none is left after 1 other: B wants PMC1", where A is the last event. */
static const char *explain_counters(const struct candidates *candidates)
{
    struct arena *arena = arena_of(candidates);
    const size_t last = candidates->count - 1;
    const uint32_t wanted = counters_for(candidates, last);

    /* If events with no other choice fill the last event's counters, only they are named. */
    int confined = 0;
    for (size_t i = 0; i < last; i++)
        confined += !(counters_for(candidates, i) & ~wanted);
    const bool blames_all = confined < __builtin_popcount(wanted);

    const bool is_power = text_equal_nocase(catalog_cpu(candidates->catalog)->vendor, "power");
    string_list rivals = {0};
    for (size_t i = 0; i < last; i++) {
        const uint32_t theirs = counters_for(candidates, i);
        const bool wants_the_same = theirs == wanted && __builtin_popcount(wanted) > 1 &&
                                    !(is_power && candidates->parts[last]->asked->counters);
        if (blames_all || !(theirs & ~wanted))
            APPEND(arena, rivals,
                   wants_the_same ? name_of(candidates, i) : describe_need(candidates, i));
    }
    return arena_printf(arena, "%s, and none is left after %zu other%s: %s",
                        describe_need(candidates, last), rivals.count, rivals.count == 1 ? "" : "s",
                        join_names(arena, rivals));
}

/* The sentence for a rule, with the events that bring it into force; "" if none does. */
static const char *explain_rule(const struct candidates *candidates, enum candidates_rule rule)
{
    struct arena *arena = arena_of(candidates);
    if (rule == RULE_WATCHDOG)
        return ". The NMI watchdog holds a counter, which 'sudo sysctl kernel.nmi_watchdog=0' "
               "would free";
    string_list names = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        const struct demands demands = candidates_demands(candidates, i);
        if (rule == RULE_PAIRS ? demands.takes_pair : demands.halves_counters)
            APPEND(arena, names, name_of(candidates, i));
    }
    const char *text =
        rule == RULE_PAIRS
            ? "On Zen, event 0x03 takes a pair of counters:"
            : "With SMT on, this CPU gives a thread only half of its counters while it counts";
    return names.count ? arena_printf(arena, ". %s %s", text, join_names(arena, names)) : "";
}

/* The cause that the tables know of, or NULL. */
static const char *explain_by_tables(struct candidates *candidates)
{
    struct arena *arena = arena_of(candidates);
    const struct plan_item *other_domain = candidates_domain_clash(candidates);
    if (other_domain)
        return arena_printf(arena,
                            "%s and %s differ in domain, and before POWER8 all counters share one",
                            other_domain->evsel->name, name_of(candidates, 0));
    struct register_shortage shortage;
    if (candidates_lacks_register(candidates, &shortage))
        return explain_register(candidates, shortage);

    /* The rules are added one by one, until the events no longer fit. */
    const char *rule_texts = "";
    unsigned rules = 0;
    for (unsigned next = RULE_PAIRS; candidates_assign(candidates, rules); next <<= 1) {
        if (rules == EVERY_RULE)
            return NULL;
        rules |= next;
        rule_texts = arena_printf(arena, "%s%s", rule_texts, explain_rule(candidates, next));
    }
    return arena_printf(arena, "%s%s", explain_counters(candidates), rule_texts);
}

static const char *explain_by_kernel(const struct plan_request *request,
                                     const struct candidates *candidates)
{
    const enum fit fit = request->try_group ? fit_ask_kernel(request, candidates) : FIT_RUNS;
    if (fit == FIT_RUNS)
        return NULL;
    return arena_printf(arena_of(candidates), "%s. %s", explain_counters(candidates),
                        fit == FIT_OPENS ? "Another program or a watchdog holds a counter"
                                         : "The kernel refuses these events together");
}

const char *conflict_explain(const struct planner *planner, const item_list *losers,
                             const item_list *others)
{
    const struct plan_request *request = &planner->plan->request;
    item_list placed = {0};
    EACH (other, *others)
        APPEND(planner->arena, placed, *other);
    EACH (loser, *losers) {
        APPEND(planner->arena, placed, *loser);
        for (size_t i = 0; i < (*loser)->part_count && item_needs_counter(*loser); i++) {
            const struct encoding *part = &(*loser)->asked[i];
            struct candidates candidates;
            if (!candidates_init(&candidates, request->catalog, true, &placed, part) ||
                candidates.count < 2 || candidates.items[candidates.count - 1] != *loser)
                continue;
            const char *cause = explain_by_tables(&candidates);
            if (!cause)
                cause = explain_by_kernel(request, &candidates);
            if (cause && part->on_one_core_type)
                return arena_printf(planner->arena, "on %s, %s", part->pmu_name, cause);
            if (cause)
                return cause;
        }
    }
    return "the events don't fit on the counters together";
}
