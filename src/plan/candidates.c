#include "plan/candidates.h"

#include <fnmatch.h>

#include "event/domain.h"
#include "vendor/pmu_rules.h"

/* Each event may take a pair, the SMT erratum half of the counters, and the watchdog one. */
enum { MAX_REQUESTS = 3 * COUNTER_LIMIT };

struct group_member *item_part_on(const struct plan_item *item, const struct encoding *on)
{
    for (size_t i = 0; i < item->part_count && !item->status.reason; i++)
        if (&item->asked[i] != item->topdown && pmu_counters_are_shared(on, &item->asked[i]))
            return &item->parts[i];
    return NULL;
}

bool candidates_init(struct candidates *candidates, struct catalog *catalog, bool is_exact,
                     const item_list *items, const struct encoding *on)
{
    candidates->catalog = catalog;
    candidates->is_exact = is_exact;
    candidates->has_choice = false;
    candidates->count = 0;
    const struct plan_item *witness = witness_among(items);
    EACH (item, *items) {
        struct group_member *part = item_part_on(*item, on);
        /* A top-down event takes no counter, but its witness does. */
        if (!part && witness && (*item)->witness == witness)
            part = item_part_on(witness, on);
        if (!part || (is_exact && pmu_lacks_event(catalog, part->asked)))
            continue;
        if (candidates->count == COUNTER_LIMIT)
            return false;
        candidates->has_choice |= part->asked->counters || part->asked->alternative_count;
        candidates->items[candidates->count] = *item;
        candidates->parts[candidates->count] = part;
        candidates->chosen[candidates->count++] = *part;
    }
    return true;
}

/* The codes of an event: its own is the first, and its alternatives follow. */
static struct encoding code_of(const struct encoding *asked, size_t index)
{
    struct encoding encoding = *asked;
    if (index > 0) {
        encoding.config[0] = asked->alternatives[index - 1].config;
        encoding.counters = asked->alternatives[index - 1].counters;
        encoding.selector = asked->alternatives[index - 1].selector;
    }
    return encoding;
}

struct counter_request counter_request_for(struct catalog *catalog, const struct encoding *asked,
                                           bool is_exact)
{
    struct counter_request request = {.preferred = pmu_counters_allowed(catalog, asked, is_exact)};
    request.allowed = request.preferred;
    for (size_t i = 1; i <= asked->alternative_count; i++) {
        const struct encoding other = code_of(asked, i);
        request.allowed |= pmu_counters_allowed(catalog, &other, is_exact);
    }
    return request;
}

/* The counters that a code may have while that selector, or none, is in force. */
static uint32_t allowed_with_selector(const struct candidates *candidates,
                                      const struct encoding *code, uint32_t selector)
{
    if (code->selector && code->selector != selector)
        return 0;
    return pmu_counters_allowed(candidates->catalog, code, candidates->is_exact) &
           ~(code->selector == selector ? 0U : SELECTOR_COUNTER);
}

/* Adds a request for each counter that the rules take, and returns their number. */
static size_t add_rule_requests(const struct candidates *candidates, unsigned rules,
                                struct counter_request *requests)
{
    if (!rules || !candidates->count)
        return 0;
    const struct encoding *on = candidates->parts[0]->asked;
    const uint32_t general = pmu_counters_general(candidates->catalog, on);
    size_t taken = 0;
    bool is_halved = false;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct demands demands = candidates_demands(candidates, i);
        taken += rules & RULE_PAIRS && demands.takes_pair;
        is_halved |= rules & RULE_SMT && demands.halves_counters;
    }
    if (is_halved)
        taken += (size_t)__builtin_popcount(general) / 2;
    for (size_t i = 0; i < taken; i++)
        requests[i] = (struct counter_request){.allowed = general};
    const uint32_t watchdog =
        rules & RULE_WATCHDOG ? pmu_counters_of_watchdog(candidates->catalog, on) : 0;
    if (watchdog)
        requests[taken++] = (struct counter_request){.allowed = watchdog};
    return taken;
}

struct attempt {
    unsigned rules;
    uint32_t selector;
    bool may_use_alternatives;
};

static bool try_assignment(struct candidates *candidates, struct attempt attempt)
{
    struct counter_request requests[MAX_REQUESTS];
    for (size_t i = 0; i < candidates->count; i++) {
        const struct encoding *asked = candidates->parts[i]->asked;
        const uint32_t own = allowed_with_selector(candidates, asked, attempt.selector);
        requests[i] = (struct counter_request){.allowed = own, .preferred = own};
        for (size_t k = 1; attempt.may_use_alternatives && k <= asked->alternative_count; k++) {
            const struct encoding code = code_of(asked, k);
            requests[i].allowed |= allowed_with_selector(candidates, &code, attempt.selector);
        }
        if (candidates->items[i]->reserved)
            requests[i].allowed &= candidates->items[i]->reserved;
    }
    const size_t others =
        add_rule_requests(candidates, attempt.rules, requests + candidates->count);
    if (!match_counters(requests, candidates->count + others))
        return false;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct encoding *asked = candidates->parts[i]->asked;
        struct encoding *code = &candidates->chosen[i].encoding;
        for (size_t k = 0; k <= asked->alternative_count; k++) {
            *code = code_of(asked, k);
            if (allowed_with_selector(candidates, code, attempt.selector) >> requests[i].counter &
                1)
                break;
        }
    }
    return true;
}

static bool try_each_selector(struct candidates *candidates, struct attempt attempt)
{
    if (try_assignment(candidates, attempt))
        return true;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct encoding *asked = candidates->parts[i]->asked;
        const size_t alternatives = attempt.may_use_alternatives ? asked->alternative_count : 0;
        for (size_t k = 0; k <= alternatives; k++) {
            attempt.selector = code_of(asked, k).selector;
            if (attempt.selector && try_assignment(candidates, attempt))
                return true;
        }
    }
    return false;
}

/* The codes as typed come first; an alternative is taken only when it is needed. */
bool candidates_assign(struct candidates *candidates, unsigned rules)
{
    return try_each_selector(candidates, (struct attempt){.rules = rules}) ||
           try_each_selector(candidates,
                             (struct attempt){.rules = rules, .may_use_alternatives = true});
}

/* Before POWER8, one switch for each privilege level freezes all of a core's counters. */
const struct plan_item *candidates_domain_clash(const struct candidates *candidates)
{
    for (size_t i = 1; i < candidates->count; i++) {
        const unsigned difference = domain_excluded(candidates->items[0]->evsel) ^
                                    domain_excluded(candidates->items[i]->evsel);
        if (!(difference & (DOMAIN_USER | DOMAIN_KERNEL)) ||
            !encoding_is_core(candidates->parts[i]->asked))
            continue;
        const char *cpu = catalog_cpu(candidates->catalog)->table;
        if (cpu && fnmatch("@(power[4-7]?([p+])|ppc*)", cpu, FNM_EXTMATCH) == 0)
            return candidates->items[i];
    }
    return NULL;
}

bool candidates_lacks_register(const struct candidates *candidates,
                               struct register_shortage *shortage)
{
    struct shared_register filled[COUNTER_LIMIT * MOST_SHARED_REGISTERS];
    size_t filled_count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct demands demands = candidates_demands(candidates, i);
        for (size_t k = 0; k < demands.register_count; k++) {
            const struct shared_register wanted = demands.registers[k];
            unsigned taken = 0;
            bool can_share = false;
            for (const struct shared_register *used = filled; used < filled + filled_count;
                 used++) {
                taken += used->name == wanted.name;
                can_share |= used->name == wanted.name && used->value == wanted.value;
            }
            if (can_share)
                continue;
            if (taken == wanted.copies) {
                *shortage = (struct register_shortage){wanted, i};
                return true;
            }
            filled[filled_count++] = wanted;
        }
    }
    return false;
}
