/* Candidates are the events that compete for one PMU's counters. Tables decide whether they fit. */
#pragma once

#include "plan/match.h"
#include "plan/planner.h"
#include "plan/pmu_counters.h"

/* What takes counters beyond one for each event. */
enum candidates_rule {
    RULE_PAIRS = 1,    /* an event that takes two counters */
    RULE_SMT = 2,      /* an event that halves its thread's counters */
    RULE_WATCHDOG = 4, /* the NMI watchdog */
};

enum { EVERY_RULE = RULE_PAIRS | RULE_SMT | RULE_WATCHDOG };

struct candidates {
    struct catalog *catalog;
    bool is_exact;   /* passed to pmu_counters_allowed(); set if there is no kernel to ask */
    bool has_choice; /* some candidate names its counters, or has alternative codes */
    size_t count;
    const struct plan_item *items[COUNTER_LIMIT];
    struct group_member *parts[COUNTER_LIMIT];
    struct group_member chosen[COUNTER_LIMIT]; /* the parts, with the alternative codes that fit */
};

static inline struct demands candidates_demands(const struct candidates *candidates, size_t index)
{
    return pmu_counters_demands(candidates->catalog, candidates->parts[index]->asked);
}

/* The item's part that takes a counter of the same PMU as the encoding on, or NULL. */
struct group_member *item_part_on(const struct plan_item *item, const struct encoding *on);

/* Collects the items' parts on that PMU. Returns false if they outnumber any PMU's counters. */
bool candidates_init(struct candidates *candidates, struct catalog *catalog, bool is_exact,
                     const item_list *items, const struct encoding *on);
/* The counters that an encoding can have, under its own code or an alternative. */
struct counter_request counter_request_for(struct catalog *catalog, const struct encoding *asked,
                                           bool is_exact);

/* Whether every candidate gets a counter under the rules. If so, chosen has the codes to use. */
bool candidates_assign(struct candidates *candidates, unsigned rules);
/* The first candidate whose domain POWER7 can't count beside that of candidate 0, or NULL. */
const struct plan_item *candidates_domain_clash(const struct candidates *candidates);

/* The candidates need more different values in one kind of shared register than it has copies. */
struct register_shortage {
    struct shared_register wanted;
    size_t loser; /* the index of the first event that finds none */
};

bool candidates_lacks_register(const struct candidates *candidates,
                               struct register_shortage *shortage);

/* Asks the kernel about the group as it would be opened: with its selector first. */
enum fit fit_ask_kernel(const struct plan_request *request, const struct candidates *candidates);
