/* The kernel's PMUs, as /sys/bus/event_source/devices shows them. */
#pragma once

#include "base/count.h"
#include "machine/machine.h"

struct pmu {
    const char *name;
    const char *directory;
    bool is_core; /* the CPU's own counters */

    /* Valid once machine_pmu() or pmu_load() has returned it. */
    bool loaded;
    uint32_t type;
    const struct cpuset *owners; /* uncore: one CPU for each instance; else NULL */
    /* Core: the CPUs that have it, or NULL for all. Uncore: those that it says it serves, or NULL.
     */
    const struct cpuset *cpus;

    bool knows_reach;
    unsigned reach; /* reach.c's enum reach */

    uint64_t common_events[2]; /* arm.c's, once it has read them */
};

struct pmu_list *machine_pmus(struct machine *machine);
/* False only when sysfs can be read and shows none. */
bool machine_has_core_pmu(struct machine *machine);
/* More than one on a hybrid CPU. */
size_t machine_core_types(struct machine *machine);
/* One kind of core of a hybrid CPU, by its PMU's name or the end of it: "atom" gives cpu_atom. */
const struct pmu *machine_core_type(struct machine *machine, const char *name, struct error *error);
/* The status of every hardware event on a machine that has no core PMU. */
extern const struct count_status no_core_pmu;

/* Forgets the real PMUs and the user's limits, to plan for a machine that is not at hand. */
void machine_imagine(struct machine *machine);
/* Adds a PMU to such a machine, which has one socket. Its type number is made up. */
void machine_imagine_pmu(struct machine *machine, const char *name, bool core);

/* These give NULL when there is no such PMU, or when it has no readable type. */
const struct pmu *pmu_load(struct machine *machine, struct pmu *pmu);
const struct pmu *machine_pmu(struct machine *machine, const char *name);
const struct pmu *machine_pmu_of_type(struct machine *machine, uint32_t type);

typedef ARRAY(const struct pmu *) pmu_family;

/*
 * The PMU with that name or, failing that, every box of that family in order: "uncore_imc" or "imc"
 * gives uncore_imc_0, uncore_imc_1... and not uncore_imc_free_running_0.
 */
pmu_family machine_family(struct machine *machine, const char *name);
/* A box's name without its number. */
const char *pmu_family_name(struct arena *arena, const char *name);
/* Whether that is the family, in any case. */
bool pmu_is_of_family(const char *name, const char *family);

/* The names in a PMU's "events" or "format" folder, without sidecars such as NAME.scale. */
string_list pmu_entries(const struct machine *machine, const struct pmu *pmu,
                        const char *directory);
/* The entry's own spelling, found in any case, or NULL. */
const char *pmu_find_entry(const struct machine *machine, const struct pmu *pmu,
                           const char *directory, const char *name);
/* The text of folder/name followed by suffix, or NULL. */
const char *pmu_read(const struct machine *machine, const struct pmu *pmu, const char *directory,
                     const char *name, const char *suffix);
