/* The events that want one PMU's counters at once, and whether the tables have room for them. */
#pragma once

#include "plan/pmu_counters.h"
#include "plan/match.h"
#include "plan/planner.h"

/* What takes counters beyond one for each event. */
enum contest_rule {
    RULE_PAIRS = 1,    /* an event that takes two */
    RULE_SMT = 2,      /* an event that leaves its thread half of them */
    RULE_WATCHDOG = 4, /* the NMI watchdog */
};

enum { EVERY_RULE = RULE_PAIRS | RULE_SMT | RULE_WATCHDOG };

struct contest {
    struct catalog *catalog;
    bool is_exact; /* as in bank_allows(): there is no kernel to ask about the number of counters */
    size_t count;
    const struct item *items[COUNTER_LIMIT];
    struct member *parts[COUNTER_LIMIT];
    struct member chosen[COUNTER_LIMIT]; /* the parts, with the alternative codes that fit */
};

/* The item's part that takes a counter of that encoding's PMU, or NULL. */
struct member *item_part_on(const struct item *item, const struct encoding *bank);

void contest_init(struct contest *contest, struct catalog *catalog, bool is_exact);
/* Adds the items' parts on that PMU. False if they are more than any PMU has counters. */
bool contest_add(struct contest *contest, const item_list *items, const struct encoding *bank);
/* The counters that an encoding can have, under its own code or an alternative. */
struct wish contest_wish(const struct contest *contest, const struct encoding *asked);

/* Whether each gets a counter under those rules. If so, chosen has the codes that allow it. */
bool contest_assign(struct contest *contest, unsigned rules);
/* The first event that POWER7 can't count beside the first of all, for its domain; or NULL. */
const struct item *contest_domain_clash(const struct contest *contest);

/* A kind of shared register that the events need more values in than there are registers. */
struct register_shortage {
    struct shared_register wanted;
    size_t loser; /* the index of the first event that finds none */
};

bool contest_lacks_register(const struct contest *contest, struct register_shortage *shortage);
/* Whether that event needs a register of that name, and its value if so. */
bool contest_uses_register(const struct contest *contest, size_t index, const char *name,
                           uint64_t *value);
