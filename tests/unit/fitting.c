/* The planner against brute force, on seeded random input. */
#include "unit.h"

#include <stdlib.h>

#include "metric/resolve.h"
#include "plan/match.h"
#include "plan/plan.h"

enum { MOST = 8, IMPOSSIBLE = 99 };

static unsigned roll(size_t sides)
{
    static uint64_t seed = 20240607;
    seed = seed * 48271 % 2147483647;
    return (unsigned)(seed % sides);
}

/* Hall's condition: no set of counters is all that more wishes allow than it has room for. */
static bool has_room(const struct counter_request *counter_requests, size_t count, size_t depth)
{
    for (uint32_t counters = 0; counters < 64; counters++) {
        size_t confined = 0;
        for (size_t i = 0; i < count; i++)
            confined += !(counter_requests[i].allowed & ~counters);
        if (confined > depth * (size_t)__builtin_popcount(counters))
            return false;
    }
    return true;
}

static void expect_assigned(const struct counter_request *counter_requests, size_t count,
                            size_t depth)
{
    size_t loads[COUNTER_LIMIT] = {0};
    for (size_t i = 0; i < count; i++) {
        assert_true(counter_requests[i].allowed >> counter_requests[i].counter & 1);
        assert_in_range(++loads[counter_requests[i].counter], 1, depth);
    }
}

TEST(matching_succeeds_whenever_there_is_room)
{
    int matched = 0;
    for (int round = 0; round < 5000; round++) {
        struct counter_request counter_requests[20];
        const size_t count = 1 + roll(round % 2 ? 6 : LENGTH(counter_requests));
        for (size_t i = 0; i < count; i++) {
            counter_requests[i].allowed = 1U << roll(6);
            counter_requests[i].allowed |= roll(2) ? 1U << roll(6) : 0;
            counter_requests[i].preferred = roll(64);
        }
        const bool found = match_counters(counter_requests, count);
        assert_int_equal(found, has_room(counter_requests, count, 1));
        if (found)
            expect_assigned(counter_requests, count, 1);
        matched += found;
        const size_t depth = match_evenly(counter_requests, count);
        expect_assigned(counter_requests, count, depth);
        assert_false(has_room(counter_requests, count, depth - 1));
    }
    assert_in_range(matched, 1000, 4000);
}

/* POWER9's rules, from the codes alone. The power9 guest holds plans to the kernel's own. */
struct codes {
    size_t count;
    uint64_t items[MOST + 2];
};

static bool is_cache_code(uint64_t code)
{
    return (code >> 12 & 0xf) >= 6 && (code >> 12 & 0xf) <= 9;
}

static bool is_legal(const struct codes *codes, bool may_add_selector)
{
    unsigned taken = 0;
    unsigned programmable = 0;
    uint64_t cache = 0;
    bool selected = false;
    EACH (code, *codes) {
        const unsigned pmc = *code >> 16 & 0xf;
        if (pmc && (taken >> pmc & 1))
            return false;
        taken |= 1U << pmc;
        programmable += pmc <= 4;
        if (!is_cache_code(*code))
            continue;
        if (cache && (cache & 0xff) != (*code & 0xff))
            return false;
        cache = *code;
        selected |= pmc == 4;
    }
    if (cache && !selected)
        return may_add_selector && !(taken >> 4 & 1) && programmable < 4;
    return programmable <= 4;
}

/* Tries every choice of codes for a subset of the events, beside the codes already chosen. */
static bool can_fit(const struct event *events, unsigned subset, struct codes codes)
{
    if (!is_legal(&codes, true))
        return false;
    if (!subset)
        return true;
    const struct encoding *asked = events[__builtin_ctz(subset)].evsel.parts.items;
    codes.count++;
    for (size_t i = 0; i <= asked->alternative_count; i++) {
        codes.items[codes.count - 1] = i ? asked->alternatives[i - 1].config : asked->config[0];
        if (can_fit(events, subset & (subset - 1), codes))
            return true;
    }
    return false;
}

/* The reference takes PMC5, if there is more than one pass. */
static int fewest_passes(const event_list *events)
{
    const unsigned all = (1U << events->count) - 1;
    bool fits[1 << MOST];
    int passes[1 << MOST] = {0};
    if (can_fit(events->items, all, (struct codes){0}))
        return 1;
    for (unsigned subset = 1; subset <= all; subset++) {
        fits[subset] = can_fit(events->items, subset, (struct codes){1, {0x500fa}});
        passes[subset] = IMPOSSIBLE;
        for (unsigned part = subset; part; part = (part - 1) & subset)
            if (fits[part] && passes[subset ^ part] + 1 < passes[subset])
                passes[subset] = passes[subset ^ part] + 1;
    }
    return passes[all];
}

static struct machine machine = {.arena = &memory, .root = ""};
static struct catalog catalog = {.machine = &machine, .pmu = "power9"};
static string_list every_name, hard_names;

static event_list resolved(const char *text)
{
    string_list warnings = {0};
    struct error error = {0};
    event_list events = {0};
    const struct resolver resolver = {&machine, &catalog, .warnings = &warnings};
    if (!resolve_text(&resolver, text, &events, &error))
        expect_text(text, error.message, "");
    return events;
}

static int load_power9(void **state __attribute__((unused)))
{
    const char *source = getenv("srcdir");
    struct error error = {0};
    table_list tables = {0};
    if (!catalog_read(&catalog, TEXT("%s/data/catalogs/power9.json", source ? source : "."),
                      &tables, &error) ||
        !catalog_choose(&catalog, &error))
        return 1;
    EACH (event, *table_events(tables.items[0])) {
        APPEND(&memory, every_name, event->name);
        if (pmu_event_load_details(tables.items[0], event)->alternates.count ||
            (is_cache_code(event->code) && (event->code & 0xfd) == 0x80))
            APPEND(&memory, hard_names, event->name);
    }
    return 0;
}

/* Most are hard to place: they have alternatives, or belong to one of two L2 blocks. */
static const char *random_list(size_t count)
{
    const char *names[MOST];
    for (size_t i = 0; i < count; i++) {
        const string_list *pool = roll(4) ? &hard_names : &every_name;
        names[i] = pool->items[roll(pool->count)];
    }
    return text_join(&memory, names, count, ",");
}

static struct plan planned(const event_list *events, enum multiplex_mode multiplex)
{
    struct plan_request request = {events, &catalog, .multiplex = multiplex};
    if (multiplex == MULTIPLEX_PASSES)
        request.reference = &resolved("r500fa/name=reference/").items->evsel;
    struct error error = {0};
    const struct plan *plan = plan_make(&memory, &request, &error);
    assert_non_null(plan);
    return *plan;
}

static bool is_code_of(const struct encoding *asked, uint64_t code)
{
    for (size_t i = 0; i < asked->alternative_count; i++)
        if (asked->alternatives[i].config == code)
            return true;
    return asked->config[0] == code;
}

/* The events that the plan counts, a bit for each. Each has one of its own codes. */
static unsigned counted_by(const struct plan *plan)
{
    unsigned counted = 0;
    for (size_t i = 0; i < plan->request.events->count; i++) {
        EACH (place, plan->events[i].placements) {
            const struct group_member *members = plan->groups.items[place->group].members.items;
            assert_true(is_code_of(plan->request.events->items[i].evsel.parts.items,
                                   members[place->member].encoding.config[0]));
            counted |= i < MOST ? 1U << i : 0;
        }
        assert_true(plan->events[i].placements.count || plan->events[i].status.reason);
    }
    return counted;
}

/* The kernel checks a group as each member joins, and a pass must fit as a whole. */
static bool has_legal_passes(const struct plan *plan)
{
    for (int pass = 0; pass < plan_passes(plan); pass++) {
        struct codes all = {0};
        EACH (group, plan->groups) {
            struct codes own = {0};
            for (size_t i = 0; plan_opens_in(plan, group, pass) && i < group->members.count; i++) {
                const uint64_t code = group->members.items[i].encoding.config[0];
                own.items[own.count++] = all.items[all.count++] = code;
                if (!is_legal(&own, false) || !is_legal(&all, false))
                    return false;
            }
        }
    }
    return true;
}

static const char *summary(const struct plan *plan)
{
    return TEXT("%#x in %d%s", counted_by(plan), plan->sets,
                has_legal_passes(plan) ? "" : ", illegally");
}

/* What is kept when events are taken in the order typed. */
static unsigned first_to_fit(const event_list *events)
{
    unsigned kept = 0;
    for (size_t i = 0; i < events->count; i++)
        if (can_fit(events->items, kept | 1U << i, (struct codes){0}))
            kept |= 1U << i;
    return kept;
}

TEST(events_count_together_whenever_brute_force_finds_a_way)
{
    int whole = 0;
    for (int round = 0; round < 1000; round++) {
        const char *list = random_list(2 + roll(5));
        const event_list loose = resolved(list);
        const event_list group = resolved(TEXT("{%s}", list));
        const unsigned kept = first_to_fit(&loose);
        struct plan plan = planned(&group, MULTIPLEX_KERNEL);
        expect_text(TEXT("{%s}", list), summary(&plan), TEXT("%#x in 1", kept));
        plan = planned(&loose, MULTIPLEX_NONE);
        expect_text(list, summary(&plan), TEXT("%#x in 1", kept));
        if (kept != (1U << loose.count) - 1)
            continue;
        whole++;
        plan = planned(&loose, MULTIPLEX_KERNEL);
        expect_text(list, summary(&plan), TEXT("%#x in 1", kept));
    }
    assert_in_range(whole, 200, 800);
}

TEST(passes_are_as_few_as_brute_force_finds)
{
    int several = 0;
    for (int round = 0; round < 1000; round++) {
        const char *list = random_list(2 + roll(MOST - 1));
        const event_list events = resolved(list);
        const struct plan plan = planned(&events, MULTIPLEX_PASSES);
        expect_text(list, summary(&plan),
                    TEXT("%#x in %d", (1U << events.count) - 1, fewest_passes(&events)));
        several += plan.sets > 2;
    }
    assert_in_range(several, 100, 900);
}

TEST(every_event_gets_into_a_pass_and_no_counter_is_wasted)
{
    const event_list events = resolved("PM_*");
    const struct plan plan = planned(&events, MULTIPLEX_PASSES);
    assert_int_equal(events.count, 958);
    for (size_t i = 0; i < events.count; i++)
        assert_int_equal(plan.events[i].placements.count, 1);
    size_t programmable = 0;
    EACH (group, plan.groups)
        EACH (member, group->members)
            programmable += member->encoding.config[0] >> 16 <= 4;
    expect_text("PM_*", summary(&plan), TEXT("0xff in %zu", (programmable + 3) / 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matching_succeeds_whenever_there_is_room),
        cmocka_unit_test(events_count_together_whenever_brute_force_finds_a_way),
        cmocka_unit_test(passes_are_as_few_as_brute_force_finds),
        cmocka_unit_test(every_event_gets_into_a_pass_and_no_counter_is_wasted),
    };
    return cmocka_run_group_tests(tests, load_power9, free_memory);
}
