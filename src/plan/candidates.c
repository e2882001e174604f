#include "plan/candidates.h"

#include <fnmatch.h>

#include "event/domain.h"
#include "vendor/pmu_rules.h"

/* Each event may take a pair, the SMT erratum half of the counters, and the watchdog one. */
enum { MOST_WISHES = 3 * COUNTER_LIMIT };

struct member *item_part_on(const struct item *item, const struct encoding *bank)
{
    for (size_t i = 0; i < item->part_count && !item->verdict.reason; i++)
        if (&item->asked[i] != item->topdown && bank_is_shared(bank, &item->asked[i]))
            return &item->parts[i];
    return NULL;
}

void contest_init(struct contest *contest, struct catalog *catalog, bool is_exact)
{
    contest->catalog = catalog;
    contest->is_exact = is_exact;
    contest->count = 0;
}

bool contest_add(struct contest *contest, const item_list *items, const struct encoding *bank)
{
    EACH (item, *items) {
        struct member *part = item_part_on(*item, bank);
        if (!part || (contest->is_exact && bank_lacks(contest->catalog, part->asked)))
            continue;
        if (contest->count == COUNTER_LIMIT)
            return false;
        contest->items[contest->count] = *item;
        contest->parts[contest->count] = part;
        contest->chosen[contest->count++] = *part;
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

static uint32_t allows(const struct contest *contest, const struct encoding *encoding)
{
    return bank_allows(contest->catalog, encoding, contest->is_exact);
}

struct wish contest_wish(const struct contest *contest, const struct encoding *asked)
{
    struct wish wish = {.preferred = allows(contest, asked)};
    wish.allowed = wish.preferred;
    for (size_t i = 1; i <= asked->alternative_count; i++) {
        const struct encoding other = code_of(asked, i);
        wish.allowed |= allows(contest, &other);
    }
    return wish;
}

/* The counters that a code may have while that selector, or none, is in force. */
static uint32_t allows_under(const struct contest *contest, const struct encoding *code,
                             uint32_t selector)
{
    if (code->selector && code->selector != selector)
        return 0;
    return allows(contest, code) & ~(code->selector == selector ? 0U : SELECTOR_COUNTER);
}

/* Adds a wish for each counter that the rules take, and returns their number. */
static size_t wish_for_rules(const struct contest *contest, unsigned rules, struct wish *wishes)
{
    if (!rules || !contest->count)
        return 0;
    const struct encoding *bank = contest->parts[0]->asked;
    const uint32_t general = bank_general_counters(contest->catalog, bank);
    size_t taken = 0;
    bool is_halved = false;
    for (size_t i = 0; i < contest->count; i++) {
        const struct demands demands = bank_demands(contest->catalog, contest->parts[i]->asked);
        taken += rules & RULE_PAIRS && demands.takes_pair;
        is_halved |= rules & RULE_SMT && demands.halves_counters;
    }
    if (is_halved)
        taken += (size_t)__builtin_popcount(general) / 2;
    for (size_t i = 0; i < taken; i++)
        wishes[i] = (struct wish){.allowed = general};
    const uint32_t watchdog =
        rules & RULE_WATCHDOG ? bank_watchdog_counters(contest->catalog, bank) : 0;
    if (watchdog)
        wishes[taken++] = (struct wish){.allowed = watchdog};
    return taken;
}

struct attempt {
    unsigned rules;
    uint32_t selector;
    bool may_use_alternatives;
};

static bool try_assignment(struct contest *contest, struct attempt attempt)
{
    struct wish wishes[MOST_WISHES];
    for (size_t i = 0; i < contest->count; i++) {
        const struct encoding *asked = contest->parts[i]->asked;
        const uint32_t own = allows_under(contest, asked, attempt.selector);
        wishes[i] = (struct wish){.allowed = own, .preferred = own};
        for (size_t k = 1; attempt.may_use_alternatives && k <= asked->alternative_count; k++) {
            const struct encoding code = code_of(asked, k);
            wishes[i].allowed |= allows_under(contest, &code, attempt.selector);
        }
        if (contest->items[i]->reserved)
            wishes[i].allowed &= contest->items[i]->reserved;
    }
    const size_t others = wish_for_rules(contest, attempt.rules, wishes + contest->count);
    if (!match_counters(wishes, contest->count + others, 1))
        return false;
    for (size_t i = 0; i < contest->count; i++) {
        struct encoding *code = &contest->chosen[i].encoding;
        size_t k = 0;
        do
            *code = code_of(contest->parts[i]->asked, k);
        while (k++ < code->alternative_count &&
               !(allows_under(contest, code, attempt.selector) >> wishes[i].counter & 1));
    }
    return true;
}

static bool try_each_selector(struct contest *contest, struct attempt attempt)
{
    if (try_assignment(contest, attempt))
        return true;
    for (size_t i = 0; i < contest->count; i++) {
        const struct encoding *asked = contest->parts[i]->asked;
        const size_t alternatives = attempt.may_use_alternatives ? asked->alternative_count : 0;
        for (size_t k = 0; k <= alternatives; k++) {
            attempt.selector = code_of(asked, k).selector;
            if (attempt.selector && try_assignment(contest, attempt))
                return true;
        }
    }
    return false;
}

/* The codes as typed come first; an alternative is taken only when it is needed. */
bool contest_assign(struct contest *contest, unsigned rules)
{
    return try_each_selector(contest, (struct attempt){.rules = rules}) ||
           try_each_selector(contest,
                             (struct attempt){.rules = rules, .may_use_alternatives = true});
}

/* Before POWER8, one switch for each privilege level freezes all of a core's counters. */
const struct item *contest_domain_clash(const struct contest *contest)
{
    for (size_t i = 1; i < contest->count; i++) {
        const unsigned difference =
            domain_excluded(contest->items[0]->term) ^ domain_excluded(contest->items[i]->term);
        if (!(difference & (DOMAIN_USER | DOMAIN_KERNEL)) ||
            !encoding_is_core(contest->parts[i]->asked))
            continue;
        const char *cpu = catalog_cpu(contest->catalog)->table;
        if (cpu && fnmatch("@(power[4-7]?([p+])|ppc*)", cpu, FNM_EXTMATCH) == 0)
            return contest->items[i];
    }
    return NULL;
}

bool contest_uses_register(const struct contest *contest, size_t index, const char *name,
                           uint64_t *value)
{
    const struct demands demands = bank_demands(contest->catalog, contest->parts[index]->asked);
    for (size_t i = 0; i < demands.register_count; i++) {
        if (demands.registers[i].name == name) {
            *value = demands.registers[i].value;
            return true;
        }
    }
    return false;
}

bool contest_lacks_register(const struct contest *contest, struct register_shortage *shortage)
{
    struct shared_register filled[COUNTER_LIMIT * MOST_SHARED_REGISTERS];
    size_t filled_count = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const struct demands demands = bank_demands(contest->catalog, contest->parts[i]->asked);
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
