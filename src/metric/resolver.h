/* What gives names their meaning: the machine, its catalog and the user's choices. */
#pragma once

#include "base/text.h"
#include "event/event.h"
#include "metric/builtin.h"

/* Answers in place of the machine, where metrics are worked out from the counts in a file. */
struct recorded_counts {
    void *context;
    /* Finds a count that has no encoding, such as a preset's, by its name. */
    bool (*find_name)(void *context, const char *name, struct evsel *evsel);
    bool (*has_count)(void *context, const struct evsel *evsel);
    struct count_value (*read_literal)(void *context, const char *lower_case_name);
    /* Gives the number of boxes that an uncore event was counted on. */
    struct count_value (*count_sources)(void *context, const struct evsel *evsel);
};

struct resolver {
    struct machine *machine; /* its arena holds the results */
    struct catalog *catalog;
    definition_list definitions; /* the user's own; of two with one name, the first holds */
    unsigned domain;             /* for events with no modifier, or 0 for all that is allowed */
    bool system_wide;
    bool takes_samples; /* for a split by function, so a stand-in must be able to take them */
    const struct pmu *core_type; /* for events that several kinds of core have; NULL for all */
    bool skip_unknown;
    string_list *warnings;

    /* The CPUs on which all tasks are counted together. NULL if tasks or cgroups are counted. */
    const struct cpuset *whole_cpus;
    const struct cgroup *tree_cgroup; /* the cgroup that a top-down tree counts in, or NULL */
    bool splits_boxes;                /* each uncore box gets a row of its own */
    bool no_thresholds;               /* no event is counted that only a threshold needs */
    bool prefers_imported; /* an imported metric replaces a built-in one of its name, as in perf */
    const struct recorded_counts *recorded; /* NULL if the events are yet to be counted */
};

/* Finds a name that has no definition. If suggests is set, an unknown one gets a suggestion. */
bool resolver_find(const struct resolver *resolver, const struct spec *spec, bool suggests,
                   evsel_list *evsels, struct error *error);
/* Finds the nearest name among the user's definitions and the built-in kinds from first_kind on. */
struct suggestion resolver_suggest(const struct resolver *resolver, const char *typed,
                                   enum builtin_kind first_kind);

/* Whether the spec has the form of a definition's name, with or without modifiers. */
bool spec_could_be_defined(const struct spec *spec);
/* Whether spec names a definition of the user's, a preset or a built-in metric. */
bool resolver_defines(const struct resolver *resolver, const struct spec *spec);
/* Returns the user's definition of the name that holds for this CPU, or NULL. */
const struct definition *resolver_user_definition(const struct resolver *resolver,
                                                  const char *name);
/* Finds a preset, a metric or a term, unless a generic event has the name. */
bool resolver_builtin(const struct resolver *resolver, const char *name, struct builtin *builtin);

/* The status of every hardware event if none can be counted at all; otherwise a zeroed one. */
struct count_status resolver_lack_of_counters(const struct resolver *resolver);
/*
 * Returns the PMU of a kind of core, or NULL if the machine has none. Where a hybrid model has only
 * its big cores, the kernel calls their PMU cpu and not cpu_core.
 */
const struct pmu *resolver_core_pmu(const struct resolver *resolver, const char *core_type);
/* Whether a definition for that kind of core, or for all if NULL, has a row on this machine. */
bool resolver_counts_on(const struct resolver *resolver, const char *core_type);
