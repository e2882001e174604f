/* The events that want one PMU's counters at once, and whether the tables have room for them. */
#pragma once

#include "plan/match.h"
#include "plan/planner.h"
#include "plan/pmu_counters.h"

/* What takes counters beyond one for each event. */
enum candidates_rule {
    RULE_PAIRS = 1,    /* an event that takes two */
    RULE_SMT = 2,      /* an event that leaves its thread half of them */
    RULE_WATCHDOG = 4, /* the NMI watchdog */
};

enum { EVERY_RULE = RULE_PAIRS | RULE_SMT | RULE_WATCHDOG };

struct candidates {
    struct catalog *catalog;
    bool is_exact; /* as in pmu_counters_allowed(): there is no kernel to ask about the number of
                      counters */
    size_t count;
    const struct plan_item *items[COUNTER_LIMIT];
    struct group_member *parts[COUNTER_LIMIT];
    struct group_member chosen[COUNTER_LIMIT]; /* the parts, with the alternative codes that fit */
};

/* The item's part that takes a counter of that encoding's PMU, or NULL. */
struct group_member *item_part_on(const struct plan_item *item, const struct encoding *bank);

void candidates_init(struct candidates *candidates, struct catalog *catalog, bool is_exact);
/* Adds the items' parts on that PMU. False if they are more than any PMU has counters. */
bool candidates_add(struct candidates *candidates, const item_list *items,
                    const struct encoding *bank);
/* The counters that an encoding can have, under its own code or an alternative. */
struct counter_request candidates_counter_request(const struct candidates *candidates,
                                                  const struct encoding *asked);

/* Whether each gets a counter under those rules. If so, chosen has the codes that allow it. */
bool candidates_assign(struct candidates *candidates, unsigned rules);
/* The first event that POWER7 can't count beside the first of all, for its domain; or NULL. */
const struct plan_item *candidates_domain_clash(const struct candidates *candidates);

/* A kind of shared register that the events need more values in than there are registers. */
struct register_shortage {
    struct shared_register wanted;
    size_t loser; /* the index of the first event that finds none */
};

bool candidates_lacks_register(const struct candidates *candidates,
                               struct register_shortage *shortage);
/* Whether that event needs a register of that name, and its value if so. */
bool candidates_uses_register(const struct candidates *candidates, size_t index, const char *name,
                              uint64_t *value);
