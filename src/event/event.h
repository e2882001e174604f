/* Events resolved against a machine: what to ask the kernel for, and what the answer means. */
#pragma once

#include "base/count.h"
#include "event/spec.h"
#include "expr/formula.h"
#include "machine/cgroup.h"
#include "machine/format.h"
#include "machine/reach.h"

/* Another code that counts the same event, usually on another counter. */
struct alternative {
    uint64_t config;
    uint32_t counters;
    uint32_t selector;
};

/* What selects one kernel counter. */
struct encoding {
    const char *pmu_name;
    const struct pmu *pmu; /* NULL for the kernel's generic types */
    bool on_one_core_type; /* counts only on the CPUs of pmu, one core type of a hybrid CPU */
    uint32_t type;
    uint32_t watch_access;         /* HW_BREAKPOINT_* */
    uint64_t config[CONFIG_WORDS]; /* a watchpoint's address is in [1] and its length in [2] */
    uint32_t counters; /* a bit for each usable counter (bit 0 is POWER's PMC1); 0 for any */
    uint32_t selector; /* see pmu_rules_selector() */
    const struct alternative *alternatives; /* for config[0], counters and selector */
    size_t alternative_count;
};

/* What ctrstat measures itself, with no counter. All but the first are in a command's rusage. */
enum tool_clock { TOOL_ELAPSED, TOOL_USER, TOOL_SYSTEM, TOOL_MAX_RSS, TOOL_CLOCKS };

/* One counted quantity: the sum of the counters of its parts, or a tool clock. */
struct evsel {
    const char *name;
    const char *spec;             /* the event as typed, if a name= term has renamed it; or NULL */
    ARRAY(struct encoding) parts; /* empty for a tool clock, or if status has no value */
    bool is_tool_clock;
    enum tool_clock clock;
    unsigned collector_slots; /* without parts: a bit for each collector count that it sums */

    struct modifiers modifiers;  /* once resolved, domain is the one that will be counted */
    const struct cgroup *cgroup; /* NULL unless it counts in one cgroup */
    bool kernel_only;            /* never happens in user mode */
    const char *narrowed;        /* why it counts user mode alone, for lack of privilege; or NULL */
    bool open_as_user;           /* counts every level even when opened for user mode alone */
    struct count_status status;  /* what is known before anything is opened */

    const char *filter;      /* of a tracepoint, in the kernel's language; or NULL */
    const char *format_file; /* of a tracepoint: where tracefs lists its fields; or NULL */
    struct cpuset *cpus;     /* from its cpu= terms, or NULL for all CPUs */
    bool watches_symbol;     /* its parts are watchpoints on addresses of the counted program */
    uint64_t sample_period;  /* from its period= term, or 0 */
    bool per_core;           /* -A adds up the threads of each core */
    bool names_absent_pmu;   /* it was typed as PMU/TERMS/, and this machine has no such PMU */
    bool names_core_type; /* the user chose a kind of core, and so expects no count from others */
    bool is_core_type_share; /* it counts on one kind of core, in a formula that adds the other
                                kinds */

    bool per_package; /* each socket has one counter, however many CPUs can read it */
    bool is_level;    /* a reading, such as a temperature, and not a running total */
    bool is_averaged; /* a clock or a level, which is averaged over boxes or CPUs, not summed */
    bool is_tally;    /* as an operand, it gives how many counters a row sums and not their sum */
    double scale;     /* 0 for none */
    const char *unit;
    const char *meaning; /* the generic event that it equals, or NULL */
    const char *note;    /* a caveat to show beside the count, or NULL */
};

typedef ARRAY(struct evsel) evsel_list;

/* One event that the user asked for: a single evsel, or a formula over several. */
struct event {
    const char *name;
    int group;
    struct evsel evsel; /* for a formula: its domain, unit, note and status, with no parts */
    const char *stands_in_for;

    const char *definition; /* the formula that its name stands for, as written; else NULL */
    formula formula;        /* empty if the event is a single evsel */
    evsel_list operands;
    bool is_metric;
    bool is_user_defined; /* by --define */
    bool is_operand;      /* counted only for a top-down tree */
    struct tree_place tree;
    const char
        *core_type; /* on a hybrid CPU, the PMU of the cores that its rows are for; or NULL */

    formula threshold;         /* over the operands; true when the metric deserves attention */
    size_t threshold_operands; /* how many operands, at the end, only the threshold needs */
    double threshold_limit;    /* the number that it compares the metric with; 0 if unknown */
};

typedef ARRAY(struct event) event_list;

static inline bool evsel_is_max_rss(const struct evsel *evsel)
{
    return evsel->is_tool_clock && evsel->clock == TOOL_MAX_RSS;
}

/* Returns the formula's operands, or else the event's single evsel. */
evsel_list event_evsels(const struct event *event);
/* Like event_evsels(), but returns none if the event is known to have no value. */
evsel_list event_counted_evsels(const struct event *event);
bool evsels_share_cpus(const struct evsel *a, const struct evsel *b);
/* Whether one set of counters would serve both. */
bool evsels_equal(const struct evsel *a, const struct evsel *b);

/* Whether the encoding needs a counter of a core PMU. */
bool encoding_is_core(const struct encoding *encoding);
/* Whether the encoding is a generic hardware or cache event, such as cycles or LLC-loads. */
bool encoding_is_generic(const struct encoding *encoding);
/* Whether the encoding is for an uncore PMU, which cannot attribute its counts to tasks. */
bool encoding_is_uncore(const struct encoding *encoding);
/* The encoding for a type number, with its PMU's name and sysfs entry filled in. */
struct encoding encoding_of_type(struct machine *machine, uint32_t type, uint64_t config);
struct encoding encoding_on_pmu(const struct pmu *pmu);

bool evsel_is_uncore(const struct evsel *evsel);
/* Returns how much of the machine one counter of the evsel covers on that uncore PMU. */
enum reach evsel_reach(struct machine *machine, const struct evsel *evsel, const struct pmu *pmu);
void evsel_add_note(struct arena *arena, struct evsel *evsel, const char *note);
bool evsel_means(const struct evsel *evsel, const char *generic_name);
/* Whether the evsel is task-clock or cpu-clock. */
bool evsel_is_cpu_time(const struct evsel *evsel);
