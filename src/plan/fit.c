/* Whether items fit on the counters together, and on which. */
#include "base/text.h"
#include "event/domain.h"
#include "event/hardware.h"
#include "plan/bank.h"
#include "plan/match.h"
#include "plan/planner.h"

/* The parts that want one PMU's counters. */
struct contest {
    size_t count;
    const struct item *items[COUNTER_LIMIT];
    struct member *parts[COUNTER_LIMIT];
    struct member trial[COUNTER_LIMIT];
};

bool item_needs_counter(const struct item *item)
{
    return !item->verdict.reason && bank_is_limited(item->asked);
}

static struct member *part_on(const struct item *item, const struct encoding *bank)
{
    for (size_t i = 0; i < item->part_count && !item->verdict.reason; i++)
        if (&item->asked[i] != item->topdown && bank_is_shared(bank, &item->asked[i]))
            return &item->parts[i];
    return NULL;
}

bool items_compete(const struct item *a, const struct item *b)
{
    for (size_t i = 0; i < a->part_count && item_needs_counter(a); i++)
        if (part_on(b, &a->asked[i]))
            return true;
    return false;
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

static uint32_t allows(const struct planner *planner, const struct encoding *encoding)
{
    const struct plan_request *request = &planner->plan->request;
    return bank_allows(request->catalog, encoding, !request->try_group);
}

static struct wish wish_of(const struct planner *planner, const struct encoding *asked)
{
    struct wish wish = {.preferred = allows(planner, asked)};
    wish.allowed = wish.preferred;
    for (size_t i = 1; i <= asked->alternative_count; i++) {
        const struct encoding other = code_of(asked, i);
        wish.allowed |= allows(planner, &other);
    }
    return wish;
}

/* The counters that a code may have while that selector, or none, is in force. */
static uint32_t allows_under(const struct planner *planner, const struct encoding *code,
                             uint32_t selector)
{
    if (code->selector && code->selector != selector)
        return 0;
    return allows(planner, code) & ~(code->selector == selector ? 0U : SELECTOR_COUNTER);
}

static bool choose_under(const struct planner *planner, struct contest *contest, uint32_t selector,
                         bool as_typed)
{
    struct wish wishes[COUNTER_LIMIT];
    for (size_t i = 0; i < contest->count; i++) {
        const struct encoding *asked = contest->parts[i]->asked;
        const uint32_t own = allows_under(planner, asked, selector);
        wishes[i] = (struct wish){.allowed = own, .preferred = own};
        for (size_t k = 1; !as_typed && k <= asked->alternative_count; k++) {
            const struct encoding code = code_of(asked, k);
            wishes[i].allowed |= allows_under(planner, &code, selector);
        }
        if (contest->items[i]->reserved)
            wishes[i].allowed &= contest->items[i]->reserved;
    }
    if (!match_counters(wishes, contest->count, 1))
        return false;
    for (size_t i = 0; i < contest->count; i++) {
        struct encoding *code = &contest->trial[i].encoding;
        size_t k = 0;
        do
            *code = code_of(contest->parts[i]->asked, k);
        while (k++ < code->alternative_count &&
               !(allows_under(planner, code, selector) >> wishes[i].counter & 1));
    }
    return true;
}

static bool choose_among(const struct planner *planner, struct contest *contest, bool as_typed)
{
    if (choose_under(planner, contest, 0, as_typed))
        return true;
    for (size_t i = 0; i < contest->count; i++) {
        const struct encoding *asked = contest->parts[i]->asked;
        for (size_t k = 0; k <= (as_typed ? 0 : asked->alternative_count); k++) {
            const uint32_t selector = code_of(asked, k).selector;
            if (selector && choose_under(planner, contest, selector, as_typed))
                return true;
        }
    }
    return false;
}

/* POWER has one switch for each privilege level, which freezes all of a core's counters. */
static bool domains_clash(const struct planner *planner, const struct item *a, const struct item *b)
{
    return ((domain_excluded(a->term) ^ domain_excluded(b->term)) &
            (DOMAIN_USER | DOMAIN_KERNEL)) &&
           encoding_is_core(a->asked) &&
           same_word(catalog_cpu(planner->plan->request.catalog)->vendor, "power");
}

/* The codes as typed come first; an alternative is taken only when it is needed. */
static bool choose(const struct planner *planner, struct contest *contest)
{
    for (size_t i = 1; i < contest->count; i++)
        if (domains_clash(planner, contest->items[0], contest->items[i]))
            return false;
    return choose_among(planner, contest, true) || choose_among(planner, contest, false);
}

bool member_is_selector(const struct member *member)
{
    return member->encoding.selector && member->encoding.counters == SELECTOR_COUNTER;
}

struct member selector_for(const struct member *member)
{
    struct member selector = *member;
    selector.encoding.config[0] = member->encoding.selector;
    selector.encoding.counters = SELECTOR_COUNTER;
    return selector;
}

/* The kernel is asked about the group as it would be opened: with its selector first. */
static enum fit ask_kernel(const struct plan_request *request, const struct contest *contest)
{
    struct member members[COUNTER_LIMIT + 1];
    size_t count = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const struct member *member = &contest->trial[i];
        if (member_is_selector(member) || (member->encoding.selector && !count)) {
            members[0] = member_is_selector(member) ? *member : selector_for(member);
            count = 1;
        }
    }
    for (size_t i = 0; i < contest->count; i++)
        if (!member_is_selector(&contest->trial[i]))
            members[count++] = contest->trial[i];
    return request->try_group(members, count);
}

static bool fits_bank(const struct planner *planner, const item_list *items,
                      const struct encoding *bank, enum fit needed)
{
    const struct plan_request *request = &planner->plan->request;
    struct contest contest;
    bool constrained = false;
    bool selected = false;
    contest.count = 0;
    EACH (item, *items) {
        struct member *part = part_on(*item, bank);
        if (!part)
            continue;
        if (contest.count == COUNTER_LIMIT)
            return false;
        constrained |= part->asked->counters || part->asked->alternative_count;
        selected |= part->asked->selector != 0;
        contest.items[contest.count] = *item;
        contest.parts[contest.count] = part;
        contest.trial[contest.count++] = *part;
    }
    /*
     * The kernel has the last word on a user's group, unless a selector is needed: it refuses such
     * events alone too, so its answer would say nothing. And where it is there to ask and there is
     * nothing to choose, the tables are not even loaded.
     */
    const bool by_kernel = request->try_group && contest.count > 1;
    if ((constrained || (!request->try_group && contest.count > 1)) && !choose(planner, &contest) &&
        !(by_kernel && needed == FIT_OPENS && !selected))
        return false;
    if (by_kernel && ask_kernel(request, &contest) < needed)
        return false;
    for (size_t i = 0; i < contest.count; i++)
        contest.parts[i]->encoding = contest.trial[i].encoding;
    return true;
}

static bool is_first_on(const item_list *items, struct item *const *item,
                        const struct encoding *bank)
{
    for (struct item *const *other = items->items; other < item; other++)
        if (part_on(*other, bank))
            return false;
    return true;
}

bool fit_items(struct planner *planner, const item_list *items, enum fit needed)
{
    EACH (item, *items)
        for (size_t i = 0; i < (*item)->part_count && item_needs_counter(*item); i++)
            if (is_first_on(items, item, &(*item)->asked[i]) &&
                !fits_bank(planner, items, &(*item)->asked[i], needed))
                return false;
    return true;
}

size_t fit_reserve(struct planner *planner, const item_list *items, const item_list *riders)
{
    struct catalog *catalog = planner->plan->request.catalog;
    struct wish *wishes = NEW(planner->arena, struct wish, items->count);
    if (!wishes || !items->count)
        return 0;
    uint32_t taken = 0;
    EACH (rider, *riders)
        if (items_compete(*rider, items->items[0]) &&
            __builtin_popcount(bank_allows(catalog, (*rider)->asked, true)) == 1)
            taken |= bank_allows(catalog, (*rider)->asked, true);
    for (size_t i = 0; i < items->count; i++) {
        wishes[i] = wish_of(planner, items->items[i]->asked);
        if (items->items[i]->asked->selector)
            wishes[i].allowed = wishes[i].preferred;
        if (wishes[i].allowed & ~taken)
            wishes[i].allowed &= ~taken;
    }
    const size_t depth = match_evenly(wishes, items->count);
    for (size_t i = 0; i < items->count; i++)
        items->items[i]->reserved = 1U << wishes[i].counter;
    return depth;
}

static const char *wish_text(struct planner *planner, const struct item *item)
{
    const char *text = arena_printf(planner->arena, "%s wants %s", item->term->name,
                                    bank_describe(planner->plan->request.catalog, item->asked,
                                                  wish_of(planner, item->asked).allowed));
    return item->asked->selector
               ? arena_printf(planner->arena, "%s (with L2/L3 block 0x%02x selected on PMC4)", text,
                              item->asked->selector & 0xff)
               : text;
}

const char *fit_explain(struct planner *planner, const struct item *item, const item_list *others)
{
    enum { MOST_NAMED = 8 };
    struct arena *arena = planner->arena;
    string_list rivals = {0};
    size_t count = 0;
    const uint32_t wanted = wish_of(planner, item->asked).allowed;
    EACH (other, *others) {
        if (*other == item || !items_compete(item, *other) || count++ >= MOST_NAMED)
            continue;
        if (domains_clash(planner, item, *other))
            return arena_printf(arena,
                                "%s and %s differ in domain, and POWER's counters all share one",
                                item->term->name, (*other)->term->name);
        const bool is_plain = !item->asked->counters && __builtin_popcount(wanted) > 1 &&
                              wish_of(planner, (*other)->asked).allowed == wanted;
        APPEND(arena, rivals, is_plain ? (*other)->term->name : wish_text(planner, *other));
    }
    return arena_printf(arena, "%s, and none is left after %zu other%s: %s%s",
                        wish_text(planner, item), count, count == 1 ? "" : "s",
                        list_join(arena, rivals, ", "), count > MOST_NAMED ? "..." : "");
}
